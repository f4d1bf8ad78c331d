#pragma once

#include "model/build/trace_builder.h"

#include <array>
#include <atomic>
#include <cstdint>
#include <string_view>

namespace wideshot::alog {

constexpr std::string_view dataKey = "data";

// MPE gives every record a running count as its data. So each small number has one list of arguments, whose id is
// known without a look-up, and which is written at the end if it was used. Safe from any thread.
class DataArguments
{
public:
    explicit DataArguments(TraceBuilder &builder);

    [[nodiscard]] static bool covers(std::int64_t data) { return data >= 0 && data < pageCount * pageSize; }

    [[nodiscard]] ArgumentsId idOf(std::int64_t data)
    {
        Page &page = m_pages[static_cast<std::size_t>(data / pageSize)];
        if (!page.isUsed.load(std::memory_order_relaxed)) [[unlikely]]
            page.isUsed = true;
        return page.first + static_cast<ArgumentsId>(data % pageSize);
    }

    // Call after the last idOf().
    void finish();

private:
    static constexpr std::int64_t pageSize = 1024;
    static constexpr std::int64_t pageCount = 1024;

    struct Page
    {
        ArgumentsId first = noArguments;
        std::atomic<bool> isUsed = false;
    };

    TraceBuilder &m_builder;
    std::array<Page, pageCount> m_pages;
};

} // namespace wideshot::alog
