#include "model/analysis/breakdown/detail_rows.h"

#include "model/analysis/arithmetic.h"

#include <cmath>

namespace wideshot {
namespace {

using ColumnList = std::vector<TableColumn>;

// In a row of extremes, what stands for all kinds of operation together.
constexpr std::size_t anyOperation = operationKindCount;

bool isByMember(BreakdownBy by)
{
    return by == BreakdownBy::Process || by == BreakdownBy::Thread || by == BreakdownBy::Gpu;
}

bool occurs(const OperationFigures &operation)
{
    return operation.calls > 0 ||
           std::ranges::any_of(operationTimes, [&](const auto &time) { return operation.*time.second > 0; });
}

TableColumn timeColumn(Characteristic which, bool isDetail = false)
{
    return columnOf(termOf(which), CellType::Seconds, isDetail);
}

// A statistics file counts a call that processors share as a fraction on each.
TableColumn callsColumn(const Trace &trace)
{
    if (trace.storedBreakdown)
        return {"calls", "Calls", "How many calls were made; one that processors share counts once.", CellType::Number};
    return {"calls", "Calls", "The calls that begin in the range, summed over the processors.", CellType::Count};
}

ColumnList processColumns(const Breakdown &breakdown)
{
    ColumnList columns{columnOf({termOf(Measure::Efficiency).key, termOf(Measure::Efficiency).title,
                                 "The processor's productive time as a share of the interval's execution time."},
                                CellType::Share)};
    for (std::size_t index = 0; index < characteristicCount; ++index) {
        const auto which = static_cast<Characteristic>(index);
        columns.push_back(timeColumn(which, isDetailOf(breakdown, which)));
    }
    return columns;
}

ColumnList operationColumns(const Trace &trace)
{
    ColumnList columns{{"operation", "Operation", "The kind of operation; shadow is point-to-point and halo exchange."},
                       callsColumn(trace)};
    for (const auto &[which, time] : operationTimes)
        columns.push_back(timeColumn(which));
    return columns;
}

ColumnList extremeColumns()
{
    return {{"characteristic", "Characteristic", "What is compared between the processors."},
            {"key", "Key", "The characteristic's key in the other tables.", CellType::Name, true},
            {"operation", "Operation", "The kind of operation that the row is limited to, or all."},
            {"min_s", "Min", "The least that a processor has.", CellType::Seconds},
            {"min_lane", "Min on", "The processor that has the least; the first of equals."},
            {"mean_s", "Mean", "The mean over the processors.", CellType::Seconds},
            {"max_s", "Max", "The most that a processor has.", CellType::Seconds},
            {"max_lane", "Max on", "The processor that has the most; the last of equals."}};
}

ColumnList transferColumns()
{
    return {{"direction", "Direction", "Which ends of point-to-point messages are counted."},
            {"count", "Count", "How many there are.", CellType::Count},
            {"seconds", "Time", "The summed length of the calls that hold them.", CellType::Seconds},
            {"min_s", "Min", "The shortest of those calls.", CellType::Seconds},
            {"max_s", "Max", "The longest of those calls.", CellType::Seconds}};
}

ColumnList threadColumns()
{
    return {{"thread", "Thread", "Its number on the processor, from 1.", CellType::Id},
            {"user_s", "Working", "The time that it spent working in parallel loops.", CellType::Seconds},
            {"system_s", "Waiting", "The time that it spent waiting for the other threads.", CellType::Seconds}};
}

ColumnList gpuColumns()
{
    const auto amount = [](const char *key, const char *title, const char *help, bool isDetail) {
        return columnOf({key, title, help}, CellType::Number, isDetail);
    };
    return {{"gpu", "GPU", "Which of the processor's GPUs it is."},
            {"metric", "Metric", "What was measured."},
            {"count", "Count", "How many times it was measured.", CellType::Count},
            columnOf({"productive_s", "Productive", termOf(Characteristic::GpuProductive).help}, CellType::Seconds),
            columnOf({"lost_s", "Lost", termOf(Characteristic::GpuLost).help}, CellType::Seconds),
            amount("min", "Min", "The least measurement.", true),
            amount("mean", "Mean", "The mean measurement.", true),
            amount("max", "Max", "The greatest measurement.", true),
            amount("sum", "Sum", "The sum of the measurements.", false),
            {"unit", "Unit", "The unit of the measurements."}};
}

ColumnList ownColumns(const Trace &trace, const Breakdown &breakdown, BreakdownBy by)
{
    switch (by) {
    case BreakdownBy::Process:
        return processColumns(breakdown);
    case BreakdownBy::Operation:
        return operationColumns(trace);
    case BreakdownBy::Group:
        return {{"group", "Group", "A group of the run-time system's functions, or a class of time."},
                callsColumn(trace),
                timeColumn(Characteristic::Productive),
                timeColumn(Characteristic::Lost)};
    case BreakdownBy::Extremes:
        return extremeColumns();
    case BreakdownBy::Transfer:
        return transferColumns();
    case BreakdownBy::Thread:
        return threadColumns();
    case BreakdownBy::Gpu:
        return gpuColumns();
    case BreakdownBy::Interval:
        break;
    }
    return {};
}

void writeProcessCells(const Interval &interval, const Figures &figures, RowWriter &writer)
{
    writer.number(knownRatio(figures[Characteristic::Productive], interval.figures[Characteristic::Execution]));
    for (std::size_t which = 0; which < characteristicCount; ++which)
        writer.integer(figures[static_cast<Characteristic>(which)]);
}

void writeGpuCells(const GpuFigures &gpu, RowWriter &writer)
{
    writer.text(gpu.gpu);
    writer.text(gpu.metric);
    writer.integer(gpu.count);
    writer.integer(gpu.productive);
    writer.integer(gpu.lost);
    for (const std::optional<double> &amount : {gpu.min, gpu.mean, gpu.max, gpu.sum})
        writer.number(amount);
    writer.text(gpu.unit.empty() ? std::nullopt : std::optional<std::string_view>(gpu.unit));
}

} // namespace

TableColumn columnOf(const Term &term, CellType type, bool isDetail)
{
    return {std::string(term.key), std::string(term.title), std::string(term.help), type, false, isDetail};
}

bool isDetailOf(const Breakdown &breakdown, Characteristic which)
{
    using enum Characteristic;
    const bool hasInsufficient = !breakdown.intervals().empty() && breakdown.intervals()[0].figures[InsufficientUser];
    return which != Execution && which != Lost && which != Communication && which != Idle &&
           which != (hasInsufficient ? InsufficientUser : Imbalance);
}

std::vector<TableColumn> detailColumns(const Trace &trace, const Breakdown &breakdown, BreakdownBy by)
{
    ColumnList columns = ownColumns(trace, breakdown, by);
    if (isByMember(by))
        columns.insert(columns.begin(), {laneColumn("The processor: a lane, or a GPU."), rankColumn(trace)});
    return columns;
}

DetailRows::DetailRows(const Breakdown &breakdown, IntervalId interval, BreakdownBy by, bool hasWholeCalls,
                       const std::stop_token &stop)
    : m_breakdown(breakdown), m_interval(interval), m_by(by), m_hasWholeCalls(hasWholeCalls)
{
    if (isByMember(by)) {
        m_members = breakdown.members(interval, stop);
        listMembers();
    } else {
        m_details = breakdown.details(interval, stop);
        listDetails();
    }
}

void DetailRows::listMembers()
{
    for (std::size_t outer = 0; outer < m_members.size(); ++outer) {
        const Member &member = m_members[outer];
        const std::size_t count = m_by == BreakdownBy::Process  ? 1
                                  : m_by == BreakdownBy::Thread ? member.threads.size()
                                                                : member.gpus.size();
        for (std::size_t inner = 0; inner < count; ++inner)
            m_rows.push_back({outer, inner});
    }
}

void DetailRows::listDetails()
{
    if (m_by == BreakdownBy::Group) {
        for (std::size_t group = 0; group < m_details.groups.size(); ++group)
            m_rows.push_back({group});
    } else if (m_by == BreakdownBy::Transfer) {
        for (const Row row : {Row{0}, Row{1}}) {
            if (const TransferFigures &transfers = transfersAt(row); transfers.count > 0 || transfers.time > 0)
                m_rows.push_back(row);
        }
    } else {
        for (std::size_t which = 0; m_by == BreakdownBy::Extremes && which < characteristicCount; ++which) {
            if (m_details.extremes[which])
                m_rows.push_back({anyOperation, which});
        }
        listOperations();
    }
}

void DetailRows::listOperations()
{
    for (std::size_t kind = 0; kind < operationKindCount; ++kind) {
        if (m_by == BreakdownBy::Operation && occurs(m_details.operations[kind]))
            m_rows.push_back({kind});
        for (std::size_t which = 0; m_by == BreakdownBy::Extremes && which < operationTimes.size(); ++which) {
            if (const std::optional<Extremes> &extremes = extremesAt({kind, which}); extremes && extremes->max > 0)
                m_rows.push_back({kind, which});
        }
    }
}

const std::optional<Extremes> &DetailRows::extremesAt(Row row) const
{
    return row.outer == anyOperation ? m_details.extremes[row.inner]
                                     : m_details.operationExtremes[row.outer][row.inner];
}

const TransferFigures &DetailRows::transfersAt(Row row) const
{
    return row.outer == 0 ? m_details.sends : m_details.receives;
}

void DetailRows::writeCalls(std::optional<double> calls, RowWriter &writer) const
{
    // Thirds do not add up exactly.
    constexpr double precision = 1e6;
    if (calls && m_hasWholeCalls)
        writer.integer(std::llround(*calls));
    else
        writer.number(calls ? std::optional(std::round(*calls * precision) / precision) : std::nullopt);
}

std::optional<LaneId> DetailRows::writeMember(Row row, RowWriter &writer) const
{
    const Member &member = m_members[row.outer];
    const Processor &processor = m_breakdown.processors()[member.processor];
    writer.text(processor.label);
    writer.integer(processor.rank);
    if (m_by == BreakdownBy::Process) {
        writeProcessCells(m_breakdown.intervals()[m_interval], member.figures, writer);
    } else if (m_by == BreakdownBy::Thread) {
        writer.count(row.inner + 1);
        writer.integer(member.threads[row.inner].user);
        writer.integer(member.threads[row.inner].system);
    } else {
        writeGpuCells(member.gpus[row.inner], writer);
    }
    return processor.lane;
}

std::optional<LaneId> DetailRows::writeExtremes(Row row, RowWriter &writer) const
{
    const bool isOfAll = row.outer == anyOperation;
    const Term term = termOf(isOfAll ? static_cast<Characteristic>(row.inner) : operationTimes[row.inner].first);
    const Extremes &extremes = *extremesAt(row);
    const std::vector<Processor> &processors = m_breakdown.processors();
    writer.text(term.title);
    writer.text(term.key);
    writer.text(isOfAll ? "all" : operationKindName(static_cast<OperationKind>(row.outer)));
    writer.integer(extremes.min);
    writer.text(processors[extremes.minProcessor].label);
    writer.integer(extremes.mean);
    writer.integer(extremes.max);
    writer.text(processors[extremes.maxProcessor].label);
    return processors[extremes.maxProcessor].lane;
}

std::optional<LaneId> DetailRows::write(std::size_t index, RowWriter &writer) const
{
    const Row row = m_rows[index];
    if (isByMember(m_by))
        return writeMember(row, writer);
    if (m_by == BreakdownBy::Extremes)
        return writeExtremes(row, writer);
    if (m_by == BreakdownBy::Operation) {
        const OperationFigures &operation = m_details.operations[row.outer];
        writer.text(operationKindName(static_cast<OperationKind>(row.outer)));
        writeCalls(operation.calls, writer);
        for (const auto &[which, time] : operationTimes)
            writer.integer(operation.*time);
    } else if (m_by == BreakdownBy::Group) {
        const GroupFigures &group = m_details.groups[row.outer];
        writer.text(group.name);
        writeCalls(group.calls, writer);
        writer.integer(group.productive);
        writer.integer(group.lost);
    } else {
        const TransferFigures &transfers = transfersAt(row);
        writer.text(row.outer == 0 ? "sends" : "receives");
        for (const std::optional<Time> &figure :
             {transfers.count, transfers.time, transfers.shortest, transfers.longest})
            writer.integer(figure);
    }
    return std::nullopt;
}

} // namespace wideshot
