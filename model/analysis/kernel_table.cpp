#include "model/analysis/kernel_table.h"

#include "model/analysis/arithmetic.h"
#include "model/analysis/kernel_entries.h"
#include "model/analysis/lazy_table.h"
#include "model/analysis/profile_asides.h"
#include "model/analysis/profile_cells.h"
#include "model/analysis/recorded_kernel.h"
#include "model/analysis/stateless_threads.h"
#include "model/text.h"
#include "model/thread_lanes.h"

#include <fmt/format.h>

#include <set>

namespace wideshot {
namespace {

constexpr std::string_view statelessThreadsLabel = "(threads without states)";

std::string_view labelOutsideFunctions(bool isOfStateless)
{
    return isOfStateless ? statelessThreadsLabel : outsideFunctions;
}

void appendSumsColumns(std::vector<TableColumn> &columns, std::string_view when, Children children)
{
    const bool isWith = children == Children::With;
    const auto add = [&](std::string key, std::string title, std::string_view what, CellType type) {
        columns.push_back({std::move(key) + (isWith ? "_with_children" : ""),
                           std::move(title) + (isWith ? " with children" : ""), fmt::format("{}, {}.", what, when),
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

std::vector<TableColumn> kernelEntryColumns(const Trace &trace, KernelBy by)
{
    const bool isOfThreads = by == KernelBy::Thread;
    std::vector<TableColumn> columns;
    if (!isOfThreads)
        columns.push_back(functionColumn());
    if (by == KernelBy::Lane || isOfThreads)
        columns.insert(columns.end(), {laneColumn("The thread that the kernel worked for."), rankColumn(trace)});
    columns.push_back(by == KernelBy::Symbol ? TableColumn{"symbol", "Symbol", "The routine of the kernel."}
                                             : TableColumn{"group", "Group", "The kind of the kernel's routines."});
    appendSumsColumns(columns, isOfThreads ? "for the thread" : "while the function itself ran", Children::Without);
    columns.push_back(
        {"share", "Share",
         fmt::format("The exclusive time as a share of the {}'s own.", isOfThreads ? "thread" : "function"),
         CellType::Share});
    if (by != KernelBy::Symbol && !trace.storedProfile) {
        columns.push_back({"preempted_calls", "Preemptions", "How often the thread was made to give up its CPU.",
                           CellType::Count, false, !isOfThreads});
        columns.push_back({"preempted_s", "Preempted",
                           "The part of SCHED in which it was ready to run. In the rest it slept or was blocked.",
                           CellType::Seconds});
    }
    if (isOfThreads)
        return columns;
    appendSumsColumns(columns, "while the function or anything that it called ran", Children::With);
    if (by != KernelBy::Symbol)
        std::ranges::move(userTimeColumns(true), std::back_inserter(columns));
    return columns;
}

void writeKernelEntry(const Trace &trace, const KernelEntry &entry, KernelBy by, RowWriter &writer)
{
    if (by != KernelBy::Thread) {
        if (entry.name)
            writer.text(trace.names[*entry.name].text);
        else
            writer.text(entry.isOutside ? std::optional(labelOutsideFunctions(entry.isOfStateless)) : std::nullopt);
    }
    if (by == KernelBy::Lane || by == KernelBy::Thread)
        writer.lane(trace, entry.lane.value_or(0));
    writer.text(entry.subject);
    writeKernelSums(entry.own, writer);
    writer.number(knownRatio(entry.own.exclusive, entry.time));
    if (by != KernelBy::Symbol && !trace.storedProfile) {
        writer.integer(entry.preempted.calls);
        writer.integer(entry.preempted.exclusive);
    }
    if (by != KernelBy::Thread)
        writeKernelSums(entry.withChildren, writer);
    if (by != KernelBy::Thread && by != KernelBy::Symbol) {
        writer.integer(entry.userTime);
        writer.integer(entry.userTimeWithChildren);
    }
    writer.finish({.name = by == KernelBy::Thread ? std::nullopt : entry.name, .lane = entry.lane});
}

std::shared_ptr<const Table> kernelEntryTable(std::shared_ptr<const Trace> trace, std::vector<KernelEntry> entries,
                                              KernelBy by, std::vector<std::string> notes)
{
    std::vector<TableColumn> columns = kernelEntryColumns(*trace, by);
    const std::size_t rowCount = entries.size();
    RowMaker maker = [trace = std::move(trace), by, entries = std::move(entries)](auto first, auto last,
                                                                                  RowWriter &writer) {
        for (const KernelEntry &entry : std::span(entries).subspan(first, last - first))
            writeKernelEntry(*trace, entry, by, writer);
    };
    return lazyTable(std::move(columns), rowCount, std::move(maker), std::move(notes));
}

std::shared_ptr<const Table> kernelFunctionTable(const Trace &trace, std::span<const KernelUser> users,
                                                 std::vector<std::string> notes)
{
    std::vector<TableColumn> columns{
        functionColumn(),
        {"time_s", "Time", "The function's own time, in user mode and in the kernel.", CellType::Seconds},
        userTimeColumns(false).front(),
        {"kernel_s", "Kernel", "The function's own time in the kernel.", CellType::Seconds},
        {"share", "Share", "The time in the kernel as a share of the function's own.", CellType::Share},
        {"time_s_with_children", "Time with children", "With that of all that it called.", CellType::Seconds},
        userTimeColumns(true).back(),
        {"kernel_s_with_children", "Kernel with children", "With that of all that it called.", CellType::Seconds}};
    const bool isPartial = !users.empty() && users.front().own.isPartial;
    if (isPartial) {
        for (TableColumn &column : columns)
            column.isForScripts = column.key != "name" && !column.key.starts_with("time_s");
        columns.insert(columns.end(), {{"recorded_s", "Recorded groups",
                                        "The function's own time in the groups that were recorded.", CellType::Seconds},
                                       {"recorded_s_with_children", "Those with children",
                                        "With that of all that it called.", CellType::Seconds}});
    }
    std::vector<TableRow> rows;
    const auto keep = [&](const TableRow &row) { rows.push_back(row); };
    RowWriter writer(columns.size(), keep);
    for (const auto &[name, own, withChildren, isOfStateless] : users) {
        writer.text(name ? std::string_view(trace.names[*name].text) : labelOutsideFunctions(isOfStateless));
        for (const KernelSplit *split : {&own, &withChildren}) {
            writer.integer(split->time);
            writer.integer(split->userTime());
            writer.integer(split->kernelTime());
            if (split == &own)
                writer.number(knownRatio(own.kernelTime(), own.time));
        }
        if (isPartial) {
            writer.integer(own.all.exclusive);
            writer.integer(withChildren.all.exclusive);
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
        return {"This run says nothing about the kernel. Those of 'wideshot record --kernel' do, and TAU profiles that "
                "were made with KTAU."};
    if (!trace.storedProfile && by != KernelBy::Process)
        return {"This run has only its probes, which --by symbol lists. 'wideshot record --kernel' adds the groups."};
    std::vector<std::string_view> others;
    for (const auto &[other, word] :
         {std::pair{KernelBy::Group, "group"}, {KernelBy::Symbol, "symbol"}, {KernelBy::Process, "process"}}) {
        if (hasKernelDataBy(trace, other))
            others.emplace_back(word);
    }
    return {fmt::format("This run has the kernel's time only by {}.", fmt::join(others, " and by "))};
}

std::vector<std::string> notesOnIdleProbes(const Trace &trace, std::span<const KernelEntry> entries)
{
    // "sys_write (socket)" is a part of what one probe finds.
    const auto routineOf = [](std::string_view symbol) { return symbol.substr(0, symbol.find(" (socket)")); };
    std::set<std::string> idle;
    for (const NameId probe : trace.kernelCoverage.probes) {
        const std::string_view routine = routineOf(trace.names[probe].text);
        if (std::ranges::none_of(entries,
                                 [&](const KernelEntry &entry) { return routineOf(entry.subject) == routine; }))
            idle.insert(printable(routine));
    }
    if (idle.empty())
        return {};
    return {fmt::format("Probed, and not called here: {}.", fmt::join(idle, ", "))};
}

} // namespace

std::vector<std::string> kernelNotes(const Trace &trace, std::span<const LaneId> lanes, UserFunctions functions)
{
    if (trace.storedProfile)
        return trace.storedProfile->notes;
    std::vector<std::string> notes;
    if (const std::vector<KernelGroup> lacking = unrecordedGroups(trace);
        !lacking.empty() && hasKernelDataBy(trace, KernelBy::Group)) {
        notes.push_back(fmt::format("Not recorded, and so unknown: {}. 'sudo wideshot record --kernel' adds them.",
                                    fmt::join(lacking | std::views::transform(kernelGroupName), ", ")));
    }
    if (std::optional<std::string> advice = adviceOnFunctions(trace))
        notes.push_back(std::move(*advice));
    if (const std::size_t stateless = statelessThreadsAmong(trace, lanes).size(); stateless > 0) {
        notes.push_back(
            fmt::format("The time of {} without states, such as a launcher's or a library's, is kept apart: "
                        "tables of functions end with it, as {}.",
                        formatCountOf(stateless, "thread"), statelessThreadsLabel));
    }
    bool usesSamples = false;
    bool leavesSamples = false;
    for (const LaneId lane : lanes) {
        if (trace.lanes[lane].kind == LaneKind::Sampled)
            (functions == UserFunctions::Sampled || standInOf(trace, lane) == lane ? usesSamples : leavesSamples) =
                true;
    }
    if (usesSamples)
        notes.emplace_back("Which sampled function the kernel worked for is an estimate, and time without a CPU is in "
                           "none. The threads' totals are exact.");
    if (leavesSamples)
        notes.emplace_back(
            "The metric \"sampled time\" (--metric sampled) divides the kernel's time among the sampled functions.");
    return notes;
}

bool hasKernelDataBy(const Trace &trace, KernelBy by)
{
    const StoredProfile *stored = trace.storedProfile.get();
    if (stored == nullptr) {
        const auto &[groups, probes] = trace.kernelCoverage;
        return by != KernelBy::Process && (!groups.empty() || (by == KernelBy::Symbol && !probes.empty()));
    }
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
                                         const NameSet *names, const std::stop_token &stop, UserFunctions functions)
{
    std::vector<std::string> notes = notesOnAbsence(*trace, by);
    const bool hasRows = notes.empty();
    if (hasRows)
        notes = kernelNotes(*trace, scope.lanes, functions);
    if (by == KernelBy::Process) {
        if (hasRows)
            notes.emplace_back("Lanes on one host each saw the same processes, so their rows must not be added.");
        return hostProcessTable(std::move(trace), scope, names, std::move(notes));
    }
    const std::string childrenNote = "Figures with children are unknown where the run lacks the call paths for them.";
    const KernelQuery query{*trace, scope, names, functions, stop};
    if (by == KernelBy::Function) {
        const std::vector<KernelUser> users = hasRows ? kernelUsers(query) : std::vector<KernelUser>();
        if (std::ranges::any_of(users, [](const auto &each) { return !each.withChildren.all.exclusive; }))
            notes.push_back(childrenNote);
        return kernelFunctionTable(*trace, users, std::move(notes));
    }
    std::vector<KernelEntry> entries = hasRows ? kernelEntries(query, by) : std::vector<KernelEntry>();
    if (by == KernelBy::Symbol && names == nullptr)
        std::ranges::move(notesOnIdleProbes(*trace, entries), std::back_inserter(notes));
    if (std::ranges::any_of(entries, [](const KernelEntry &each) { return !each.name && !each.isOutside; }))
        notes.emplace_back(
            "A row without a function is of whole lanes: the run does not say whom the routine ran for.");
    if (by != KernelBy::Symbol && by != KernelBy::Thread &&
        std::ranges::any_of(entries, [](const auto &each) { return !each.withChildren.calls; }))
        notes.push_back(childrenNote);
    return kernelEntryTable(std::move(trace), std::move(entries), by, std::move(notes));
}

} // namespace wideshot
