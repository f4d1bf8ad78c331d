#include "model/analysis/kernel_table.h"

#include "model/analysis/arithmetic.h"
#include "model/analysis/kernel.h"
#include "model/analysis/lazy_table.h"
#include "model/analysis/profile_asides.h"
#include "model/progress.h"

#include <fmt/format.h>

namespace wideshot {
namespace {

// What a group or a symbol did for a function, or for whole lanes.
struct KernelEntry
{
    std::optional<NameId> name;
    LaneId lane = 0;
    std::string subject;
    KernelSums own;
    KernelSums withChildren;
    std::optional<Time> time; // these three are the function's
    std::optional<Time> userTime;
    std::optional<Time> userTimeWithChildren;
};

auto weightOfKernelSums(const KernelSums &own, const KernelSums &withChildren)
{
    return std::tuple(own.exclusive, own.inclusive, own.calls, withChildren.exclusive, withChildren.inclusive);
}

// The most kernel time first.
KernelProfile wantedFunctions(const Trace &trace, const Scope &scope, const NameSet *names, const std::stop_token &stop)
{
    KernelProfile profile = kernelProfile(trace, scope, stop);
    std::erase_if(profile.functions,
                  [&](const KernelFunction &each) { return names != nullptr && !(*names)[each.name]; });
    std::ranges::stable_sort(profile.functions, std::greater(), [](const KernelFunction &each) {
        return std::pair(weightOfKernelSums(each.own.all, each.withChildren.all), each.own.time);
    });
    return profile;
}

void sortKernelEntries(std::span<KernelEntry> entries)
{
    std::ranges::stable_sort(entries, std::greater(), [](const KernelEntry &entry) {
        return weightOfKernelSums(entry.own, entry.withChildren);
    });
}

void appendKernelEntries(const KernelProfile &profile, KernelBy by, LaneId lane, std::vector<KernelEntry> &entries)
{
    for (const auto &[name, own, withChildren] : profile.functions) {
        const std::size_t count = by == KernelBy::Symbol ? profile.symbols.size() : kernelGroupCount;
        for (std::size_t index = 0; index < count; ++index) {
            const auto sumsOf = [&](const KernelSplit &split) {
                return by == KernelBy::Symbol ? split.symbols[index] : split.groups[index];
            };
            if (!sumsOf(own).hasAny() && !sumsOf(withChildren).hasAny())
                continue;
            const std::string_view subject =
                by == KernelBy::Symbol ? profile.symbols[index] : kernelGroupName(static_cast<KernelGroup>(index));
            entries.push_back({name, lane, std::string(subject), sumsOf(own), sumsOf(withChildren), own.time,
                               own.userTime(), withChildren.userTime()});
        }
    }
}

std::vector<KernelEntry> kernelEntries(const Trace &trace, const Scope &scope, KernelBy by, const NameSet *names,
                                       const std::stop_token &stop)
{
    std::vector<KernelEntry> entries;
    if (by != KernelBy::Lane)
        appendKernelEntries(wantedFunctions(trace, scope, names, stop), by, 0, entries);
    for (const LaneId lane : by == KernelBy::Lane ? std::span(scope.lanes) : std::span<const LaneId>())
        appendKernelEntries(wantedFunctions(trace, {scope.range, {lane}}, names, stop), by, lane, entries);
    sortKernelEntries(entries);
    if (by == KernelBy::Symbol) {
        for (const AsideSum &sum : sumAsides(trace, scope.lanes, AsideKind::KernelRoutine)) {
            if (names == nullptr || (*names)[sum.name])
                entries.push_back(
                    {.subject = trace.names[sum.name].text, .own = {sum.calls, sum.inclusive, sum.exclusive}});
        }
    }
    return entries;
}

void appendSumsColumns(std::vector<TableColumn> &columns, Children children)
{
    const bool isWith = children == Children::With;
    const auto add = [&](std::string key, std::string title, std::string_view what, CellType type) {
        columns.push_back(
            {std::move(key) + (isWith ? "_with_children" : ""), std::move(title) + (isWith ? " with children" : ""),
             fmt::format("{}, while the function {}.", what, isWith ? "or anything that it called ran" : "itself ran"),
             type, false, isWith && columns.back().key != "inclusive_s_with_children"});
    };
    add("calls", "Calls", "How often the kernel's routines ran", CellType::Count);
    add("inclusive_s", "Inclusive", "Their time with that of the routines that they call", CellType::Seconds);
    add("exclusive_s", "Exclusive", "Their time less that of the routines that they call", CellType::Seconds);
}

void writeKernelSums(const KernelSums &sums, RowWriter &writer)
{
    writer.integer(sums.calls);
    writer.integer(sums.inclusive);
    writer.integer(sums.exclusive);
}

TableColumn functionColumn()
{
    return {"name", "Function", "The user function that the kernel worked for, or interrupted.", CellType::Name};
}

std::vector<TableColumn> userTimeColumns(bool isDetail)
{
    return {{"user_s", "User mode", "The function's own time outside the kernel.", CellType::Seconds},
            {"user_s_with_children", "User mode with children", "The same, with that of all that it called.",
             CellType::Seconds, false, isDetail}};
}

std::shared_ptr<const Table> kernelEntryTable(std::shared_ptr<const Trace> trace, std::vector<KernelEntry> entries,
                                              KernelBy by, std::vector<std::string> notes)
{
    std::vector<TableColumn> columns{functionColumn()};
    if (by == KernelBy::Lane)
        columns.insert(columns.end(), {laneColumn("The lane that the function ran on."), rankColumn(*trace)});
    columns.push_back(by == KernelBy::Symbol ? TableColumn{"symbol", "Symbol", "The routine of the kernel."}
                                             : TableColumn{"group", "Group", "The kind of the kernel's routines."});
    appendSumsColumns(columns, Children::Without);
    columns.push_back({"share", "Share", "The exclusive time as a share of the function's own.", CellType::Share});
    appendSumsColumns(columns, Children::With);
    if (by != KernelBy::Symbol)
        std::ranges::move(userTimeColumns(true), std::back_inserter(columns));
    const std::size_t rowCount = entries.size();
    RowMaker maker = [trace = std::move(trace), by, entries = std::move(entries)](auto first, auto last,
                                                                                  RowWriter &writer) {
        for (const KernelEntry &entry : std::span(entries).subspan(first, last - first)) {
            writer.text(entry.name ? std::optional<std::string_view>(trace->names[*entry.name].text) : std::nullopt);
            if (by == KernelBy::Lane)
                writer.lane(*trace, entry.lane);
            writer.text(entry.subject);
            writeKernelSums(entry.own, writer);
            writer.number(knownRatio(entry.own.exclusive, entry.time));
            writeKernelSums(entry.withChildren, writer);
            if (by != KernelBy::Symbol) {
                writer.integer(entry.userTime);
                writer.integer(entry.userTimeWithChildren);
            }
            writer.finish(
                {.name = entry.name, .lane = by == KernelBy::Lane ? std::optional(entry.lane) : std::nullopt});
        }
    };
    return lazyTable(std::move(columns), rowCount, std::move(maker), std::move(notes));
}

std::shared_ptr<const Table> kernelFunctionTable(const Trace &trace, const KernelProfile &profile,
                                                 std::vector<std::string> notes)
{
    std::vector<TableColumn> columns{
        functionColumn(),
        {"time_s", "Time", "The function's own time, in user mode and in the kernel.", CellType::Seconds},
        userTimeColumns(false).front(),
        {"kernel_s", "Kernel", "The function's own time in the kernel.", CellType::Seconds},
        {"share", "Share", "The time in the kernel as a share of the function's own.", CellType::Share},
        {"time_s_with_children", "Time with children", "With that of all that it called.", CellType::Seconds},
        userTimeColumns(false).back(),
        {"kernel_s_with_children", "Kernel with children", "With that of all that it called.", CellType::Seconds}};
    std::vector<TableRow> rows;
    const auto keep = [&](const TableRow &row) { rows.push_back(row); };
    RowWriter writer(columns.size(), keep);
    for (const auto &[name, own, withChildren] : profile.functions) {
        writer.text(trace.names[name].text);
        for (const KernelSplit *split : {&own, &withChildren}) {
            writer.integer(split->time);
            writer.integer(split->userTime());
            writer.integer(split->all.exclusive);
            if (split == &own)
                writer.number(knownRatio(own.all.exclusive, own.time));
        }
        writer.finish({.name = name});
    }
    return std::make_shared<StoredTable>(std::move(columns), std::move(rows), std::move(notes));
}

std::shared_ptr<const Table> hostProcessTable(std::shared_ptr<const Trace> trace, const Scope &scope,
                                              const NameSet *names, std::vector<std::string> notes)
{
    struct Row
    {
        LaneId lane;
        const HostProcess *process;
        const Aside *routine;
    };
    std::vector<Row> rows;
    for (const LaneId lane : trace->storedProfile ? std::span(scope.lanes) : std::span<const LaneId>()) {
        for (const HostProcess &process : trace->storedProfile->lanes[lane].hostProcesses) {
            for (const Aside &routine : process.routines) {
                if (names == nullptr || (*names)[routine.name])
                    rows.push_back({lane, &process, &routine});
            }
        }
    }
    std::ranges::stable_sort(rows, std::greater(), [](const Row &row) { return row.routine->amounts[0].exclusive; });
    std::vector<TableColumn> columns{
        {"symbol", "Symbol", "The routine of the kernel."},
        laneColumn("The lane during whose life the host was watched."),
        rankColumn(*trace),
        {"pid", "Process", "The id of the process that the routine ran for.", CellType::Id},
        {"whose", "Whose", "Whether that is the lane itself, or another process of its host."},
        {"calls", "Calls", "How often it ran.", CellType::Count},
        {"inclusive_s", "Inclusive", "Its time with that of the routines that it calls.", CellType::Seconds},
        {"exclusive_s", "Exclusive", "Its time less that of the routines that it calls.", CellType::Seconds}};
    const std::size_t rowCount = rows.size();
    RowMaker maker = [trace = std::move(trace), rows = std::move(rows)](auto first, auto last, RowWriter &writer) {
        for (const auto &[lane, process, routine] : std::span(rows).subspan(first, last - first)) {
            writer.text(trace->names[routine->name].text);
            writer.lane(*trace, lane);
            writer.integer(process->pid);
            writer.text(process->isMeasured ? "own" : "other");
            writeKernelSums({routine->calls, routine->amounts[0].inclusive, routine->amounts[0].exclusive}, writer);
            writer.finish({.lane = lane});
        }
    };
    return lazyTable(std::move(columns), rowCount, std::move(maker), std::move(notes));
}

std::vector<std::string> notesOnAbsence(const Trace &trace, KernelBy by)
{
    if (hasKernelDataBy(trace, by))
        return {};
    if (!hasKernelData(trace))
        return {"This run says nothing about the kernel. TAU profiles that were made with KTAU do."};
    std::vector<std::string_view> others;
    for (const auto &[other, word] :
         {std::pair{KernelBy::Group, "group"}, {KernelBy::Symbol, "symbol"}, {KernelBy::Process, "process"}}) {
        if (hasKernelDataBy(trace, other))
            others.emplace_back(word);
    }
    return {fmt::format("This run has the kernel's time only by {}.", fmt::join(others, " and by "))};
}

} // namespace

bool hasKernelDataBy(const Trace &trace, KernelBy by)
{
    const StoredProfile *stored = trace.storedProfile.get();
    if (stored == nullptr)
        return false;
    if (by == KernelBy::Process)
        return std::ranges::any_of(stored->lanes, [](const StoredLane &lane) { return !lane.hostProcesses.empty(); });
    if (by == KernelBy::Symbol)
        return !stored->kernelSymbols.empty() || hasAsides(trace, AsideKind::KernelRoutine);
    return !stored->kernelGroups.empty();
}

bool hasKernelData(const Trace &trace)
{
    return std::ranges::any_of(std::array{KernelBy::Group, KernelBy::Symbol, KernelBy::Process},
                               [&](KernelBy by) { return hasKernelDataBy(trace, by); });
}

std::shared_ptr<const Table> kernelTable(std::shared_ptr<const Trace> trace, const Scope &scope, KernelBy by,
                                         const NameSet *names, const std::stop_token &stop)
{
    std::vector<std::string> notes = notesOnAbsence(*trace, by);
    const bool hasRows = notes.empty();
    if (hasRows)
        notes = trace->storedProfile->notes;
    if (by == KernelBy::Process) {
        if (hasRows)
            notes.emplace_back("Lanes on one host each saw the same processes, so their rows must not be added.");
        return hostProcessTable(std::move(trace), scope, names, std::move(notes));
    }
    const std::string childrenNote = "Figures with children are unknown where the run lacks the call paths for them.";
    if (by == KernelBy::Function) {
        const KernelProfile profile = hasRows ? wantedFunctions(*trace, scope, names, stop) : KernelProfile();
        if (std::ranges::any_of(profile.functions, [](const auto &each) { return !each.withChildren.all.exclusive; }))
            notes.push_back(childrenNote);
        return kernelFunctionTable(*trace, profile, std::move(notes));
    }
    std::vector<KernelEntry> entries = kernelEntries(*trace, scope, by, names, stop);
    if (std::ranges::any_of(entries, [](const KernelEntry &each) { return !each.name; }))
        notes.emplace_back(
            "A row without a function is of whole lanes: the run does not say whom the routine ran for.");
    if (by != KernelBy::Symbol &&
        std::ranges::any_of(entries, [](const auto &each) { return !each.withChildren.calls; }))
        notes.push_back(childrenNote);
    return kernelEntryTable(std::move(trace), std::move(entries), by, std::move(notes));
}

} // namespace wideshot
