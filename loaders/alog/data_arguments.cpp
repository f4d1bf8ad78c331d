#include "loaders/alog/data_arguments.h"

#include <fmt/format.h>
#include <tbb/parallel_for.h>

namespace wideshot::alog {

DataArguments::DataArguments(TraceBuilder &builder) : m_builder(builder)
{
    for (Page &page : m_pages)
        page.first = builder.reserveArguments(pageSize);
}

void DataArguments::finish()
{
    tbb::parallel_for(std::int64_t{0}, pageCount, [this](std::int64_t number) {
        const Page &page = m_pages[static_cast<std::size_t>(number)];
        if (!page.isUsed)
            return;
        ArgumentBlockWriter block;
        for (std::int64_t data = number * pageSize; data < (number + 1) * pageSize; ++data)
            block.add(fmt::format(R"({{"{}":{}}})", dataKey, data));
        m_builder.addArguments(page.first, block.seal());
    });
}

} // namespace wideshot::alog
