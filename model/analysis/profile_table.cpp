#include "model/analysis/profile_table.h"

#include "model/analysis/lazy_table.h"
#include "model/analysis/profile.h"
#include "model/analysis/tree_order.h"
#include "model/progress.h"

#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/parallel_sort.h>

#include <numeric>

namespace wideshot {
namespace {

struct Entry
{
    NameId name = 0;
    std::uint32_t place = 0; // the PathId in a tree, the LaneId in a profile by lane
    ProfileTotals totals;
    double share = 0;
};

template <typename Profiles>
double recordedTime(const Profiles &profiles)
{
    return std::accumulate(profiles.begin(), profiles.end(), 0.0, [](double sum, const auto &profile) {
        return sum + static_cast<double>(profile.totals.exclusive);
    });
}

double shareOf(Time time, double total)
{
    return total > 0 ? static_cast<double>(time) / total : 0;
}

std::vector<Entry> nameEntries(const Trace &trace, std::span<const PathProfile> paths, const NameSet *names,
                               LaneId lane = 0)
{
    const std::vector<NameProfile> profiles = profileByName(trace, paths);
    const double total = recordedTime(profiles);
    std::vector<Entry> entries;
    entries.reserve(names ? 0 : profiles.size());
    for (const auto &[name, totals] : profiles) {
        if (!names || (*names)[name])
            entries.push_back({name, lane, totals, shareOf(totals.exclusive, total)});
    }
    return entries;
}

std::vector<Entry> laneEntries(const Trace &trace, const Scope &scope, const NameSet *names,
                               const std::stop_token &stop, MetricId metric)
{
    std::vector<std::vector<Entry>> ofLanes(scope.lanes.size());
    tbb::parallel_for(std::size_t{0}, ofLanes.size(), [&](std::size_t index) {
        throwIfStopped(stop);
        const LaneId lane = scope.lanes[index];
        ofLanes[index] = nameEntries(trace, profileOfLane(trace, lane, scope.range, metric), names, lane);
    });
    std::vector<Entry> entries;
    entries.reserve(std::transform_reduce(ofLanes.begin(), ofLanes.end(), std::size_t{0}, std::plus(),
                                          [](const auto &ofLane) { return ofLane.size(); }));
    for (std::vector<Entry> &ofLane : ofLanes) {
        entries.insert(entries.end(), ofLane.begin(), ofLane.end());
        ofLane = std::vector<Entry>();
    }
    return entries;
}

std::vector<Entry> costliestFirst(std::vector<Entry> entries)
{
    tbb::parallel_sort(entries, [](const Entry &a, const Entry &b) {
        return std::tie(b.totals.exclusive, b.totals.inclusive, a.name, a.place) <
               std::tie(a.totals.exclusive, a.totals.inclusive, b.name, b.place);
    });
    return entries;
}

// By ascending path.
std::vector<Entry> pathEntries(const Trace &trace, std::span<const PathProfile> paths, const NameSet *names)
{
    std::vector<bool> isListed(trace.paths.size());
    for (const PathProfile &profile : paths | std::views::reverse) {
        const Path &path = trace.paths[profile.path];
        if (profile.path != rootPath && (isListed[profile.path] || !names || (*names)[path.name]))
            isListed[profile.path] = isListed[path.parent] = true;
    }
    const double total = recordedTime(paths);
    std::vector<Entry> entries;
    for (const auto &[path, totals] : paths) {
        if (path != rootPath && isListed[path])
            entries.push_back({trace.paths[path].name, path, totals, shareOf(totals.exclusive, total)});
    }
    return entries;
}

std::vector<Entry> asTree(const Trace &trace, const std::vector<Entry> &entries)
{
    std::vector<std::size_t> entryOfPath(trace.paths.size(), entries.size());
    std::vector<std::size_t> parents(entries.size());
    for (std::size_t index = 0; index < entries.size(); ++index) {
        entryOfPath[entries[index].place] = index;
        parents[index] = entryOfPath[trace.paths[entries[index].place].parent];
    }
    std::vector<std::size_t> costliest(entries.size());
    std::iota(costliest.begin(), costliest.end(), 0);
    tbb::parallel_sort(costliest, [&](std::size_t a, std::size_t b) {
        return std::tie(entries[b].totals.inclusive, entries[a].name, a) <
               std::tie(entries[a].totals.inclusive, entries[b].name, b);
    });
    std::vector<Entry> tree;
    tree.reserve(entries.size());
    for (const std::size_t index : inPreOrder(parents, costliest))
        tree.push_back(entries[index]);
    return tree;
}

std::vector<Entry> profileEntries(const Trace &trace, const Scope &scope, ProfileBy by, const NameSet *names,
                                  const std::stop_token &stop, MetricId metric)
{
    if (by == ProfileBy::Lane)
        return costliestFirst(laneEntries(trace, scope, names, stop, metric));
    const std::vector<PathProfile> paths = profileByPath(trace, scope, stop, metric);
    if (by == ProfileBy::Path)
        return asTree(trace, pathEntries(trace, paths, names));
    return costliestFirst(nameEntries(trace, paths, names));
}

std::vector<TableColumn> profileColumns(const Trace &trace, ProfileBy by)
{
    std::vector<TableColumn> columns{{"name", "Name", "The name of the states.", CellType::Name}};
    if (by == ProfileBy::Lane)
        columns.insert(columns.end(), {laneColumn("The lane that the states are on."), rankColumn(trace)});
    const char *shareHelp = by == ProfileBy::Lane ? "The exclusive time as a share of all time recorded on the lane."
                                                  : "The exclusive time as a share of all recorded time.";
    columns.insert(
        columns.end(),
        {{"category", "Category", "What kind of time it is.", CellType::Name},
         {"calls", "Calls", "The states that begin in the range.", CellType::Count},
         {"inclusive_s", "Inclusive", "The time within the range, with that of the states inside.", CellType::Seconds},
         {"exclusive_s", "Exclusive", "The time within the range, less that of the states inside.", CellType::Seconds},
         {"share", "Share", shareHelp, CellType::Share},
         {"min_s", "Min", "The shortest state that begins in the range, at its full length.", CellType::Seconds},
         {"mean_s", "Mean", "The mean full length of the states that begin in the range.", CellType::Seconds},
         {"max_s", "Max", "The longest state that begins in the range, at its full length.", CellType::Seconds}});
    if (by == ProfileBy::Path) {
        columns.insert(columns.end(),
                       {{"level", "Level", "How many states are around it.", CellType::Id, true},
                        {"path", "Path", "The names from the outermost state to this one.", CellType::Name, true}});
    }
    return columns;
}

Time meanOf(const CallTotals &whole)
{
    const auto calls = static_cast<Time>(whole.calls);
    return (whole.sum / calls) + (whole.sum % calls >= (calls + 1) / 2 ? 1 : 0);
}

void writeRow(const Trace &trace, ProfileBy by, const Entry &entry, RowWriter &writer)
{
    RowSubject subject{.name = entry.name};
    writer.text(trace.names[entry.name].text);
    if (by == ProfileBy::Lane) {
        subject.lane = entry.place;
        writer.lane(trace, entry.place);
    }
    const CallTotals &whole = entry.totals.whole;
    const bool hasCalls = whole.calls > 0;
    writer.text(categoryName(trace.names[entry.name].category));
    writer.count(whole.calls);
    writer.integer(entry.totals.inclusive);
    writer.integer(entry.totals.exclusive);
    writer.number(entry.share);
    writer.integer(hasCalls ? std::optional(whole.min) : std::nullopt);
    writer.integer(hasCalls ? std::optional(meanOf(whole)) : std::nullopt);
    writer.integer(hasCalls ? std::optional(whole.max) : std::nullopt);
    std::uint32_t level = 0;
    if (by == ProfileBy::Path) {
        subject.path = entry.place;
        level = trace.paths[entry.place].length - 1;
        writer.count(level);
        writer.text(pathText(trace, entry.place));
    }
    writer.finish(subject, level);
}

} // namespace

std::shared_ptr<const Table> profileTable(std::shared_ptr<const Trace> trace, const Scope &scope, ProfileBy by,
                                          const NameSet *names, const std::stop_token &stop, MetricId metric)
{
    std::vector<Entry> entries = profileEntries(*trace, scope, by, names, stop, metric);
    std::vector<TableColumn> columns = profileColumns(*trace, by);
    const std::size_t rowCount = entries.size();
    return lazyTable(
        std::move(columns), rowCount,
        [trace = std::move(trace), by, entries = std::move(entries)](auto first, auto last, RowWriter &writer) {
            for (; first < last; ++first)
                writeRow(*trace, by, entries[first], writer);
        });
}

} // namespace wideshot
