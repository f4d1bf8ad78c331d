#include "model/analysis/fact_table.h"

#include "model/analysis/lazy_table.h"

namespace wideshot {

std::shared_ptr<const Table> factTable(std::shared_ptr<const Trace> trace, std::span<const LaneId> lanes)
{
    std::vector<const Fact *> facts;
    for (const Fact &fact : trace->facts) {
        if (!fact.lane || std::ranges::binary_search(lanes, *fact.lane))
            facts.push_back(&fact);
    }
    std::ranges::stable_sort(facts, {}, &Fact::lane);
    std::vector<TableColumn> columns{{"name", "Name", "What the file calls it.", CellType::Name},
                                     laneColumn("The lane that it holds for; none if it holds for the whole run."),
                                     rankColumn(*trace),
                                     {"value", "Value", "As the file gives it.", CellType::Name}};
    const std::size_t rowCount = facts.size();
    return lazyTable(std::move(columns), rowCount,
                     [trace = std::move(trace), facts = std::move(facts)](auto first, auto last, RowWriter &writer) {
                         for (const Fact *fact : std::span(facts).subspan(first, last - first)) {
                             writer.text(fact->name);
                             if (fact->lane) {
                                 writer.lane(*trace, *fact->lane);
                             } else {
                                 writer.text(std::nullopt);
                                 writer.integer(std::nullopt);
                             }
                             writer.text(fact->value);
                             writer.finish({.lane = fact->lane});
                         }
                     });
}

} // namespace wideshot
