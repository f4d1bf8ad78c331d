#include "model/analysis/message_table.h"

#include "model/analysis/lazy_table.h"
#include "model/messages.h"

#include <oneapi/tbb/parallel_sort.h>

namespace wideshot {

std::shared_ptr<const Table> messageTable(std::shared_ptr<const Trace> trace, const Scope &scope, const NameSet *names,
                                          const std::stop_token &stop)
{
    std::vector<Traffic> pairs = traffic(*trace, scope, names, stop);
    tbb::parallel_sort(pairs, [](const Traffic &a, const Traffic &b) {
        return std::tie(b.bytes, b.count, a.from, a.to) < std::tie(a.bytes, a.count, b.from, b.to);
    });
    const bool labelsHaveRanks = rankColumn(*trace).isForScripts;
    std::vector<TableColumn> columns{
        {"from", "From", "The lane that sent the messages.", CellType::Name},
        {"from_rank", "From rank", "The rank of the sender.", CellType::Id, labelsHaveRanks},
        {"to", "To", "The lane that received them.", CellType::Name},
        {"to_rank", "To rank", "The rank of the receiver.", CellType::Id, labelsHaveRanks},
        {"count", "Messages", "The messages that were sent in the range.", CellType::Count},
        {"bytes", "Size", "Their sizes together; unknown if that of any is.", CellType::Bytes},
        {"time_s", "Time", "From send to receive, together. Messages that arrive before they are sent are left out.",
         CellType::Seconds},
        {"longest_s", "Slowest", "The longest that one took from send to receive.", CellType::Seconds}};
    const std::size_t rowCount = pairs.size();
    return lazyTable(std::move(columns), rowCount,
                     [trace = std::move(trace), pairs = std::move(pairs)](auto first, auto last, RowWriter &writer) {
                         for (const Traffic &pair : std::span(pairs).subspan(first, last - first)) {
                             writer.lane(*trace, pair.from);
                             writer.lane(*trace, pair.to);
                             writer.count(pair.count);
                             writer.integer(pair.bytes);
                             writer.integer(pair.time);
                             writer.integer(pair.longest);
                             writer.finish({.lane = pair.from, .peer = pair.to});
                         }
                     });
}

} // namespace wideshot
