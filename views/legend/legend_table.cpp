#include "views/legend/legend_table.h"

#include "model/analysis/arithmetic.h"
#include "model/analysis/profile.h"
#include "model/analysis/recorded_kernel.h"
#include "model/progress.h"
#include "model/stored_profile.h"
#include "model/thread_lanes.h"
#include "views/common/copied_regions.h"
#include "views/common/kernel_parts.h"

#include <algorithm>

namespace wideshot {
namespace {

struct Entry
{
    std::optional<NameId> name; // none for a heading
    std::optional<double> share;
    std::string heading;
    std::uint32_t level = 1;
};

class LegendTable final : public Table
{
public:
    LegendTable(std::shared_ptr<const Trace> trace, std::vector<Entry> entries)
        : m_trace(std::move(trace)), m_entries(std::move(entries))
    {
    }

    [[nodiscard]] const std::vector<TableColumn> &columns() const override { return m_columns; }
    [[nodiscard]] std::uint64_t rowCount() const override { return m_entries.size(); }
    [[nodiscard]] std::vector<TableRow> rows(std::uint64_t first, std::size_t count) const override
    {
        std::vector<TableRow> page;
        for (; first < m_entries.size() && page.size() < count; ++first) {
            const Entry &entry = m_entries[first];
            page.push_back({.cells = {entry.name ? m_trace->names[*entry.name].text : entry.heading,
                                      entry.share ? Cell(*entry.share) : Cell()},
                            .level = entry.level,
                            .subject = {.name = entry.name}});
        }
        return page;
    }

private:
    std::vector<TableColumn> m_columns{{"name", "Name", "The category, and the names in it.", CellType::Name},
                                       {"share", "Share",
                                        "The part of all exclusive time, without a GPU's copies of annotations. For "
                                        "samples it is of all samples, and for the kernel of its threads' time.",
                                        CellType::Share}};
    std::shared_ptr<const Trace> m_trace;
    std::vector<Entry> m_entries;
};

NameSet namesOfInstants(const Trace &trace, const Scope &scope, const std::stop_token &stop)
{
    NameSet names(trace.names.size());
    for (const LaneId lane : scope.lanes) {
        throwIfStopped(stop);
        const Instants &instants = trace.lanes[lane].instants;
        instants.names.forEach(instants.times.lowerBound(scope.range.begin), instants.times.lowerBound(scope.range.end),
                               [&](std::size_t, std::int64_t name) { names[name] = true; });
    }
    return names;
}

// So that one category's many names do not push the next category out of sight.
void tuckAwayRest(std::vector<Entry> &group)
{
    constexpr std::size_t kept = 5; // with the heading
    if (group.size() <= kept + 2)
        return;
    Entry rest{.share = 0, .heading = "other " + group.front().heading};
    for (Entry &entry : std::span(group).subspan(kept)) {
        *rest.share += entry.share.value_or(0);
        entry.level = 2;
    }
    group.insert(group.begin() + kept, std::move(rest));
}

// The names of the scope's states under their headings, each of which starts its group. The largest come first.
std::vector<std::vector<Entry>> groupedNames(const Trace &trace, const Scope &scope, const std::stop_token &stop,
                                             absl::FunctionRef<std::string(const Name &)> headingOf,
                                             Time leastTotal = 0)
{
    if (scope.lanes.empty())
        return {};
    const std::vector<NameProfile> profile = profileByName(trace, profileWithoutCopies(trace, scope, stop));
    double total = 0;
    for (const NameProfile &row : profile)
        total += knowsNesting(trace) ? static_cast<double>(row.totals.exclusive) : 0; // else no share is known
    total = std::max(total, static_cast<double>(leastTotal));
    std::vector<std::vector<Entry>> groups;
    for (const auto &[name, totals] : profile) {
        const std::string heading = headingOf(trace.names[name]);
        auto group =
            std::ranges::find(groups, heading, [](const auto &each) -> auto & { return each.front().heading; });
        if (group == groups.end())
            group = groups.insert(group, {{.share = knownRatio(0, total), .heading = heading, .level = 0}});
        group->push_back({name, knownRatio(totals.exclusive, total)});
        if (std::optional<double> &sum = group->front().share)
            *sum += group->back().share.value_or(0);
    }
    for (std::vector<Entry> &group : groups)
        std::ranges::stable_sort(group, std::greater(), &Entry::share);
    std::ranges::stable_sort(groups, std::greater(),
                             [](const std::vector<Entry> &group) { return group.front().share; });
    return groups;
}

std::vector<std::vector<Entry>> groupsOfStates(const Trace &trace, const Scope &scope, const std::stop_token &stop)
{
    const std::vector<LaneId> counted = countedLanes(trace, scope.lanes);
    Scope own{scope.range};
    Scope sampled{scope.range};
    Scope kernel{scope.range};
    for (const LaneId lane : scope.lanes) {
        const bool isKernel = trace.lanes[lane].kind == LaneKind::Kernel;
        (isKernel ? kernel : std::ranges::binary_search(counted, lane) ? own : sampled).lanes.push_back(lane);
    }
    std::erase_if(sampled.lanes, [&](LaneId lane) { return trace.lanes[lane].kind != LaneKind::Sampled; });
    std::vector<std::vector<Entry>> groups =
        groupedNames(trace, own, stop, [](const Name &name) { return std::string(categoryName(name.category)); });
    const auto kernelHeading = [](const Name &name) {
        const std::optional<std::size_t> part = kernelPartOf(name);
        return part ? kernelPartName(*part) : "probes";
    };
    std::ranges::move(groupedNames(trace, kernel, stop, kernelHeading, watchedTime(trace, kernel)),
                      std::back_inserter(groups));
    std::ranges::move(groupedNames(trace, sampled, stop, [](const Name &) { return std::string("sampled"); }),
                      std::back_inserter(groups));
    return groups;
}

} // namespace

std::shared_ptr<const Table> legendTable(std::shared_ptr<const Trace> trace, const Scope &scope,
                                         const std::stop_token &stop)
{
    NameSet instants = namesOfInstants(*trace, scope, stop);
    std::vector<std::vector<Entry>> groups = groupsOfStates(*trace, scope, stop);
    for (const Entry &entry : groups | std::views::join) {
        if (entry.name)
            instants[*entry.name] = false;
    }
    groups.push_back({{.heading = "instants", .level = 0}});
    for (NameId name = 0; name < instants.size(); ++name) {
        if (instants[name])
            groups.back().push_back({name});
    }
    std::erase_if(groups, [](const std::vector<Entry> &group) { return group.size() == 1; });
    std::vector<Entry> entries;
    for (std::vector<Entry> &group : groups) {
        if (&group != &groups.back())
            tuckAwayRest(group);
        std::ranges::move(group, std::back_inserter(entries));
    }
    return std::make_shared<LegendTable>(std::move(trace), std::move(entries));
}

} // namespace wideshot
