#include "model/analysis/profile_asides.h"

#include "model/analysis/arithmetic.h"
#include "model/analysis/profile_cells.h"

#include <absl/container/flat_hash_map.h>

namespace wideshot {
namespace {

std::vector<TableColumn> asideColumns(const Metric &metric, AsideKind kind)
{
    if (kind == AsideKind::Sample) {
        return {{"name", "Found running", "The code that the sampler found, and below it the states that it ran in."},
                {"calls", "Samples", "How often it was found.", CellType::Count},
                amountColumn(metric, "exclusive", "Estimate", "What its samples stand for."),
                {"share", "Share", "Its share of all samples.", CellType::Share},
                {"level", "Level", "0 for the code, and 1 for its part within a state.", CellType::Id, true}};
    }
    return {{"name", "Name", "The calls of a name that had one argument, or came from one place."},
            {"calls", "Calls", "How many they were.", CellType::Count},
            amountColumn(metric, "exclusive", "Exclusive", "Theirs, less that of the states inside."),
            amountColumn(metric, "inclusive", "Inclusive", "Theirs, with that of the states inside.")};
}

} // namespace

bool hasAsides(const Trace &trace, AsideKind kind)
{
    return trace.storedProfile && std::ranges::any_of(trace.storedProfile->lanes, [&](const StoredLane &lane) {
               return std::ranges::find(lane.asides, kind, &Aside::kind) != lane.asides.end();
           });
}

std::vector<AsideSum> sumAsides(const Trace &trace, std::span<const LaneId> lanes, AsideKind kind, MetricId metric)
{
    if (!trace.storedProfile)
        return {};
    absl::flat_hash_map<std::pair<NameId, std::optional<NameId>>, AsideSum> sums;
    for (const LaneId lane : lanes) {
        for (const Aside &aside : trace.storedProfile->lanes[lane].asides) {
            if (aside.kind != kind || aside.amounts[metric].exclusive == unknownAmount)
                continue;
            AsideSum &sum = sums[{aside.name, aside.within}];
            sum = {aside.name, aside.within, saturatingAdd(sum.calls, aside.calls),
                   saturatingAdd(sum.exclusive, aside.amounts[metric].exclusive),
                   saturatingAdd(sum.inclusive, aside.amounts[metric].inclusive)};
        }
    }
    std::vector<std::pair<std::int64_t, AsideSum>> ranked; // with the amount of the whole
    for (const auto &[key, sum] : sums) {
        if (const auto whole = sums.find({sum.name, std::nullopt}); whole != sums.end())
            ranked.emplace_back(whole->second.exclusive, sum);
    }
    std::ranges::sort(ranked, {}, [](const auto &each) {
        const AsideSum &sum = each.second;
        return std::tuple(-each.first, sum.name, sum.within.has_value(), -sum.exclusive, sum.within);
    });
    const auto rows = ranked | std::views::values;
    return {rows.begin(), rows.end()};
}

std::shared_ptr<const Table> asideTable(const std::shared_ptr<const Trace> &trace, std::span<const LaneId> lanes,
                                        AsideKind kind, const NameSet *names, MetricId id)
{
    std::vector<AsideSum> sums = sumAsides(*trace, lanes, kind, id);
    double total = 0;
    for (const AsideSum &sum : sums)
        total += sum.within ? 0 : static_cast<double>(sum.exclusive);
    std::erase_if(sums, [&](const AsideSum &sum) { return names != nullptr && !(*names)[sum.name]; });
    std::vector<std::string> notes = profileNotes(*trace, lanes, id);
    if (!sums.empty())
        notes.emplace_back("These rows are another account of what the profile by name holds. Do not add the two.");
    const Metric &metric = metricsOf(*trace)[id];
    const std::size_t rowCount = sums.size();
    RowMaker maker = [trace, &metric, kind, total, sums = std::move(sums)](auto first, auto last, RowWriter &writer) {
        for (const AsideSum &sum : std::span(sums).subspan(first, last - first)) {
            const NameId name = sum.within.value_or(sum.name);
            const std::uint32_t level = sum.within ? 1 : 0;
            writer.text((sum.within ? "in " : "") + trace->names[name].text);
            writer.integer(sum.calls);
            writeAmount(writer, metric, sum.exclusive);
            if (kind == AsideKind::Sample) {
                writer.number(knownRatio(sum.exclusive, total));
                writer.count(level);
            } else {
                writeAmount(writer, metric, sum.inclusive);
            }
            writer.finish({.name = name}, level);
        }
    };
    return lazyTable(asideColumns(metric, kind), rowCount, std::move(maker), std::move(notes));
}

} // namespace wideshot
