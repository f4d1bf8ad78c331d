#include "views/counters/counters_panel.h"

#include "model/analysis/counter_table.h"
#include "views/common/viewport.h"

namespace wideshot {

TablePanel::Query CountersPanel::query(const Scope &scope)
{
    return [trace = viewport().state().trace, scope](const std::stop_token &) {
        if (trace->storedProfile)
            return TableContent{storedCounterTable(trace, scope.lanes)};
        return TableContent{counterTable(trace, countersOfLanes(*trace, scope.lanes), scope.range)};
    };
}

QString CountersPanel::emptyReason() const
{
    return viewport().trace().counters.empty() ? tr("This run has no counters.") : tr("These lanes have no counters.");
}

void CountersPanel::lead(const TableRow &row, Lead how)
{
    if (how != Lead::Reveal || !row.subject.counter)
        return;
    if (const std::optional<CounterId> counter = sinceShown().counter(*row.subject.counter))
        viewport().showGraphOf(*counter);
}

} // namespace wideshot
