#include "model/analysis/profile_cells.h"

#include "model/stored_profile.h"

#include <fmt/format.h>

namespace wideshot {

TableColumn amountColumn(const Metric &metric, std::string key, std::string title, std::string help)
{
    if (metric.isTime)
        return {std::move(key) + "_s", std::move(title), std::move(help), CellType::Seconds};
    return {std::move(key), std::move(title), std::move(help),
            metric.decimals == 0 ? CellType::Count : CellType::Number};
}

void writeAmount(RowWriter &writer, const Metric &metric, std::optional<std::int64_t> amount)
{
    if (amount && metric.decimals != 0)
        writer.number(valueOfAmount(metric, *amount));
    else
        writer.integer(amount);
}

std::vector<std::string> profileNotes(const Trace &trace, MetricId id)
{
    if (trace.storedBreakdown)
        return {"These are only the calls that DVM stamps, without the time inside starts. The breakdown has all of "
                "the time."};
    if (!trace.storedProfile)
        return {};
    std::vector<std::string> notes;
    const Metric &metric = metricsOf(trace)[id];
    if (metric.decimals != 0)
        notes.push_back(
            fmt::format("{} is a ratio: only its figures by lane mean anything, not their sums.", metric.name));
    else if (!hasTimes(trace))
        notes.push_back(fmt::format("The figures are counts of {}. The run has no metric of time.", metric.name));
    else if (id != 0)
        notes.push_back(fmt::format("The figures are {} {}.", metric.isTime ? "those of" : "counts of", metric.name));
    std::ranges::copy(trace.storedProfile->notes, std::back_inserter(notes));
    return notes;
}

} // namespace wideshot
