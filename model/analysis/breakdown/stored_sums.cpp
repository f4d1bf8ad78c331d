#include "model/analysis/breakdown/stored_sums.h"

namespace wideshot::dvm {
namespace {

enum KnownGroup : std::uint8_t {
    UserGroup = 0,
    MessagePassing = 1,
    StartReduction = 2,
    WaitReduction = 3,
    StartShadow = 5,
    WaitShadow = 6,
    Redistribution = 9,
    LoopStepping = 11,
    InputOutput = 13,
    RemoteAccess = 14
};

// The part that the calls of a group play in the operations of a kind.
struct GroupInKind
{
    KnownGroup group;
    OperationKind kind;
    bool waits = true;  // its real synchronization counts
    bool counts = true; // each call is an operation
};

constexpr auto groupsInKinds = std::to_array<GroupInKind>({
    {InputOutput, OperationKind::Io},
    {StartReduction, OperationKind::Reduction, false, false},
    {WaitReduction, OperationKind::Reduction},
    {StartShadow, OperationKind::Shadow, false, false},
    {WaitShadow, OperationKind::Shadow},
    {LoopStepping, OperationKind::Shadow, true, false},
    {RemoteAccess, OperationKind::RemoteAccess},
    {Redistribution, OperationKind::Redistribution},
});

struct CellTotals
{
    double productive = 0;
    double lost = 0;
    double userCpu = 0;
    double insufficientUser = 0;
    double io = 0;
    double communication = 0;
    double realSynchronization = 0;

    [[nodiscard]] double execution() const { return productive + lost - realSynchronization; }
};

CellTotals totalsOfCells(std::span<const GroupCell> cells)
{
    CellTotals totals;
    for (const GroupCell &cell : cells) {
        totals.productive += cell.productive;
        totals.lost += cell.lost;
        if (cell.calling == UserGroup) {
            totals.userCpu += cell.productive;
            totals.insufficientUser += cell.lost;
        }
        if (cell.calling == InputOutput)
            totals.io += cell.productive;
        if (cell.executing == MessagePassing) {
            totals.communication += cell.lost;
            totals.realSynchronization += cell.productive;
        }
    }
    return totals;
}

std::pair<int, int> placeOfCell(const GroupCell &cell)
{
    return {cell.calling, cell.executing};
}

GroupCell cellAt(std::span<const GroupCell> cells, int calling, int executing)
{
    const auto found = std::ranges::lower_bound(cells, std::pair(calling, executing), {}, placeOfCell);
    return found != cells.end() && placeOfCell(*found) == std::pair(calling, executing) ? *found : GroupCell();
}

void addCell(GroupCell &sum, const GroupCell &term)
{
    sum.calls += term.calls;
    sum.productive += term.productive;
    sum.lost += term.lost;
}

void addTransfers(Transfers &sum, const Transfers &term)
{
    if (term.count == 0)
        return;
    sum = {saturatingAdd(sum.count, term.count), sum.seconds + term.seconds,
           sum.count == 0 ? term.shortest : std::min(sum.shortest, term.shortest), std::max(sum.longest, term.longest)};
}

TransferFigures figuresOfTransfers(const Transfers &transfers)
{
    const auto ifMeasured = [](double seconds) {
        return seconds > 0 ? std::optional(timeOfSeconds(seconds)) : std::nullopt;
    };
    return {transfers.count, timeOfSeconds(transfers.seconds), ifMeasured(transfers.shortest),
            ifMeasured(transfers.longest)};
}

} // namespace

RecordSums::RecordSums(Record &record, const StampFiguresByKind &stamps)
    : m_cells(std::move(record.cells)), m_sends(record.sends), m_receives(record.receives), m_stamps(stamps),
      m_threads(std::move(record.threads)), m_gpus(std::move(record.gpus))
{
    const CellTotals totals = totalsOfCells(m_cells);
    m_systemCpu = std::max(0.0, totals.productive - totals.userCpu - totals.io - totals.realSynchronization);
}

void RecordSums::addChild(const RecordSums &child)
{
    for (const GroupCell &cell : child.m_cells) {
        const auto found = std::ranges::lower_bound(m_cells, placeOfCell(cell), {}, placeOfCell);
        if (found != m_cells.end() && placeOfCell(*found) == placeOfCell(cell))
            addCell(*found, cell);
        else
            m_cells.insert(found, cell);
    }
    m_systemCpu += child.m_systemCpu;
    addTransfers(m_sends, child.m_sends);
    addTransfers(m_receives, child.m_receives);
    for (std::size_t kind = 0; kind < kindCount; ++kind) {
        for (const auto time : {&StampFigures::synchronization, &StampFigures::variation, &StampFigures::overlap})
            m_stamps[kind].*time = saturatingAdd(m_stamps[kind].*time, child.m_stamps[kind].*time);
    }
}

double RecordSums::executionSeconds() const
{
    return totalsOfCells(m_cells).execution();
}

double RecordSums::productiveSeconds() const
{
    const CellTotals totals = totalsOfCells(m_cells);
    return totals.userCpu + m_systemCpu + totals.io;
}

void RecordSums::addTo(UsedGroups &groups) const
{
    for (const GroupCell &cell : m_cells) {
        groups.calling.set(cell.calling);
        groups.executing.set(cell.executing);
    }
}

Member RecordSums::member(const Recorded &recorded, const UsedGroups &groups) const
{
    using enum Characteristic;
    const CellTotals totals = totalsOfCells(m_cells);
    Member member;
    Figures &figures = member.figures;
    figures.set(UserCpu, timeOfSeconds(totals.userCpu));
    figures.set(SystemCpu, timeOfSeconds(m_systemCpu));
    figures.set(Io, timeOfSeconds(totals.io));
    setProductive(figures);
    figures.set(InsufficientUser, timeOfSeconds(totals.insufficientUser));
    figures.set(InsufficientSystem, timeOfSeconds(totals.lost - totals.insufficientUser - totals.communication));
    figures.set(Communication, timeOfSeconds(totals.communication));
    figures.set(RealSynchronization, timeOfSeconds(totals.realSynchronization));
    figures.set(Starts, timeOfSeconds(m_sends.seconds + m_receives.seconds));
    // From the rounded parts, so that they add up to the nanosecond. DVM books waiting inside I/O twice.
    figures.set(Execution, sumOfFigures(figures, {Productive, InsufficientUser, InsufficientSystem, Communication}));
    figures.add(Execution, timeOfSeconds(totals.execution() - productiveSeconds() - totals.lost));

    setOperations(member, recorded.stamps);
    setGroups(member, groups);
    if (recorded.transfers) {
        member.sends = figuresOfTransfers(m_sends);
        member.receives = figuresOfTransfers(m_receives);
    }
    if (recorded.devices)
        setDevices(member);
    return member;
}

void RecordSums::setOperations(Member &member, bool hasStamps) const
{
    std::array<GroupCell, kindCount> sums{};
    for (const GroupInKind &part : groupsInKinds) {
        const GroupCell messages = cellAt(m_cells, part.group, MessagePassing);
        addCell(sums[static_cast<std::size_t>(part.kind)],
                {.calls = part.counts ? cellAt(m_cells, UserGroup, part.group).calls : 0,
                 .productive = part.waits ? messages.productive : 0,
                 .lost = messages.lost});
    }
    for (std::size_t kind = 0; kind < kindCount; ++kind) {
        OperationFigures &operation = member.operations[kind];
        operation = {sums[kind].calls, timeOfSeconds(sums[kind].lost), timeOfSeconds(sums[kind].productive)};
        if (!hasStamps)
            continue;
        const StampFigures &stamps = m_stamps[kind];
        operation.synchronization = stamps.synchronization;
        operation.variation = stamps.variation;
        operation.overlap = stamps.overlap;
        member.figures.add(Characteristic::Synchronization, stamps.synchronization);
        member.figures.add(Characteristic::Variation, stamps.variation);
        member.figures.add(Characteristic::Overlap, stamps.overlap);
    }
}

void RecordSums::setGroups(Member &member, const UsedGroups &groups) const
{
    member.groups.reserve(groups.calling.count() + groups.executing.count());
    for (const GroupRole role : {GroupRole::Calling, GroupRole::Executing}) {
        const bool isCalling = role == GroupRole::Calling;
        std::array<GroupCell, groupCount> sums{};
        for (const GroupCell &cell : m_cells)
            addCell(sums[isCalling ? cell.calling : cell.executing], cell);
        for (std::size_t group = 0; group < groupCount; ++group) {
            if ((isCalling ? groups.calling : groups.executing)[group])
                member.groups.push_back({groupLabel(groupName(group), role), sums[group].calls,
                                         timeOfSeconds(sums[group].productive), timeOfSeconds(sums[group].lost)});
        }
    }
}

void RecordSums::setDevices(Member &member) const
{
    using enum Characteristic;
    member.threads = m_threads;
    member.gpus = m_gpus;
    for (const Characteristic which : {ThreadsUser, ThreadsSystem, GpuProductive, GpuLost})
        member.figures.set(which, 0);
    for (const ThreadFigures &thread : m_threads) {
        member.figures.add(ThreadsUser, thread.user.value_or(0));
        member.figures.add(ThreadsSystem, thread.system.value_or(0));
    }
    for (const GpuFigures &metric : m_gpus) {
        member.figures.add(GpuProductive, metric.productive.value_or(0));
        member.figures.add(GpuLost, metric.lost.value_or(0));
    }
}

} // namespace wideshot::dvm
