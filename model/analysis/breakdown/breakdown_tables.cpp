#include "model/analysis/breakdown/breakdown_tables.h"

#include "model/analysis/breakdown/detail_rows.h"
#include "model/analysis/breakdown/efficiencies.h"
#include "model/analysis/tree_order.h"
#include "model/pattern.h"
#include "model/progress.h"

#include <mutex>

namespace wideshot {
namespace {

// A breakdown with its run, and the intervals that have rows.
struct ListedIntervals
{
    std::shared_ptr<const Trace> trace;
    std::shared_ptr<const Breakdown> breakdown;
    std::vector<IntervalId> ids;

    [[nodiscard]] RowSubject subjectOf(IntervalId id) const
    {
        const Interval &interval = breakdown->intervals()[id];
        RowSubject subject{.path = interval.path, .interval = id};
        if (interval.path && trace->nameOfPath(*interval.path).text == interval.name)
            subject.name = trace->paths[*interval.path].name;
        return subject;
    }
};

std::vector<IntervalId> intervalsToList(const Breakdown &breakdown, const BreakdownQuery &query)
{
    const bool isTree = query.by == BreakdownBy::Interval;
    if (query.interval && !isTree)
        return {*query.interval};
    const std::vector<Interval> &intervals = breakdown.intervals();
    const auto isWanted = [&](const Interval &each) {
        return query.names == nullptr || query.names->matches(each.name);
    };
    std::vector<IntervalId> ids = wantedWithAncestors(intervals, isWanted);
    std::erase_if(ids, [&](IntervalId id) { return !isTree && !isWanted(intervals[id]); });
    return ids;
}

// Those that tell which interval a row is about.
std::vector<TableColumn> intervalNameColumns()
{
    return {{"name", "Interval", "A part of the program, summed over all its executions and with the parts inside it."},
            {"level", "Level", "How many intervals are around it.", CellType::Id, true},
            {"interval", "Position", "Its position in the whole tree, from 0.", CellType::Id, true}};
}

void writeIntervalName(const Breakdown &breakdown, IntervalId id, RowWriter &writer)
{
    writer.text(breakdown.intervals()[id].name);
    writer.count(breakdown.intervals()[id].level);
    writer.count(id);
}

constexpr std::array<std::pair<Measure, std::optional<double> Efficiencies::*>, 4> popFactors{
    {{Measure::LoadBalance, &Efficiencies::loadBalance},
     {Measure::CommunicationEfficiency, &Efficiencies::communication},
     {Measure::Serialisation, &Efficiencies::serialisation},
     {Measure::Transfer, &Efficiencies::transfer}}};

std::vector<TableColumn> intervalTreeColumns(const Breakdown &breakdown)
{
    std::vector<TableColumn> columns = intervalNameColumns();
    columns.insert(
        columns.end(),
        {{"processors", "Processors", "How many processes, threads or GPUs take part in it.", CellType::Count},
         columnOf({"entries", "Entries", "How often a processor entered it; where they differ, the most."},
                  CellType::Count, true),
         columnOf(termOf(Measure::Efficiency), CellType::Share)});
    for (std::size_t index = 0; index < characteristicCount; ++index) {
        const auto which = static_cast<Characteristic>(index);
        columns.push_back(columnOf(termOf(which), CellType::Seconds, isDetailOf(breakdown, which)));
        if (which == Characteristic::Execution)
            columns.push_back(columnOf(termOf(Measure::Total), CellType::Seconds, true));
    }
    for (const auto &[measure, factor] : popFactors)
        columns.push_back(columnOf(termOf(measure), CellType::Share, true));
    columns.insert(columns.end(),
                   {columnOf({"threads", "Threads", "How many threads its processors have."}, CellType::Count, true),
                    columnOf({"type", "Type", "What kind of block or loop it is."}, CellType::Name, true),
                    columnOf({"number", "Number", "The number that the program gave it."}, CellType::Id, true),
                    columnOf({"file", "File", "The source file that it is in."}, CellType::Name, true),
                    columnOf({"line", "Line", "The line where it begins."}, CellType::Id, true),
                    columnOf({"end_line", "End line", "The line where it ends."}, CellType::Id, true)});
    return columns;
}

std::optional<std::string_view> unknownIfEmpty(std::string_view text)
{
    return text.empty() ? std::nullopt : std::optional(text);
}

void writeIntervalFigures(const Interval &interval, std::optional<Time> idealTime, RowWriter &writer)
{
    const Efficiencies efficiencies = efficienciesOf(interval, idealTime);
    writer.count(interval.memberCount);
    writer.integer(interval.entries);
    writer.number(efficiencies.parallel);
    for (std::size_t index = 0; index < characteristicCount; ++index) {
        const auto which = static_cast<Characteristic>(index);
        writer.integer(interval.figures[which]);
        if (which == Characteristic::Execution)
            writer.integer(totalOf(interval));
    }
    for (const auto &[measure, factor] : popFactors)
        writer.number(efficiencies.*factor);
    writer.integer(interval.threadCount);
    writer.text(unknownIfEmpty(interval.type));
    writer.integer(interval.number);
    writer.text(unknownIfEmpty(interval.file));
    writer.integer(interval.line);
    writer.integer(interval.endLine);
}

std::shared_ptr<const Table> intervalTreeTable(ListedIntervals listed, std::optional<Time> idealTime)
{
    std::vector<TableColumn> columns = intervalTreeColumns(*listed.breakdown);
    std::vector<std::string> notes = listed.breakdown->notes();
    const std::size_t rowCount = listed.ids.size();
    RowMaker maker = [listed = std::move(listed), idealTime](auto first, auto last, RowWriter &writer) {
        for (const IntervalId id : std::span(listed.ids).subspan(first, last - first)) {
            const Interval &interval = listed.breakdown->intervals()[id];
            writeIntervalName(*listed.breakdown, id, writer);
            writeIntervalFigures(interval, id == 0 ? idealTime : std::nullopt, writer);
            writer.finish(listed.subjectOf(id), interval.level);
        }
    };
    return lazyTable(std::move(columns), rowCount, std::move(maker), std::move(notes));
}

// The rows of the listed intervals in turn. It keeps those of one interval at a time.
class DetailPager
{
public:
    DetailPager(ListedIntervals listed, const BreakdownQuery &query, const std::stop_token &stop)
        : m_listed(std::move(listed)), m_by(query.by), m_namesIntervals(!query.interval)
    {
        // Only a stored breakdown can leave members out, so those of a derived one need not be made to be counted.
        const bool isCounted = m_by == BreakdownBy::Process && m_namesIntervals && isDerived();
        for (const IntervalId id : m_listed.ids) {
            throwIfStopped(stop);
            m_firstRows.push_back(
                rowCount() + (isCounted ? m_listed.breakdown->intervals()[id].memberCount : rowsOf(id, stop)->size()));
        }
    }

    [[nodiscard]] std::uint64_t rowCount() const { return m_firstRows.back(); }

    void write(std::uint64_t first, std::uint64_t last, RowWriter &writer)
    {
        while (first < last) {
            const auto index =
                static_cast<std::size_t>(std::ranges::upper_bound(m_firstRows, first) - m_firstRows.begin() - 1);
            const IntervalId id = m_listed.ids[index];
            const std::shared_ptr<const DetailRows> rows = rowsOf(id, {});
            RowSubject subject = m_listed.subjectOf(id);
            for (; first < std::min(last, m_firstRows[index + 1]); ++first) {
                if (m_namesIntervals)
                    writeIntervalName(*m_listed.breakdown, id, writer);
                subject.lane = rows->write(first - m_firstRows[index], writer);
                writer.finish(subject);
            }
        }
    }

private:
    [[nodiscard]] bool isDerived() const { return m_listed.trace->storedBreakdown == nullptr; }

    std::shared_ptr<const DetailRows> rowsOf(IntervalId id, const std::stop_token &stop)
    {
        if (const std::scoped_lock lock(m_mutex); m_kept && m_kept->interval() == id)
            return m_kept;
        auto rows = std::make_shared<const DetailRows>(*m_listed.breakdown, id, m_by, isDerived(), stop);
        const std::scoped_lock lock(m_mutex);
        return m_kept = std::move(rows);
    }

    ListedIntervals m_listed;
    BreakdownBy m_by;
    bool m_namesIntervals;
    std::vector<std::uint64_t> m_firstRows{0}; // of each listed interval, and then the count of all
    std::mutex m_mutex;
    std::shared_ptr<const DetailRows> m_kept;
};

std::shared_ptr<const Table> detailTable(ListedIntervals listed, const BreakdownQuery &query,
                                         const std::stop_token &stop)
{
    std::vector<TableColumn> columns = query.interval ? std::vector<TableColumn>() : intervalNameColumns();
    std::ranges::move(detailColumns(*listed.trace, *listed.breakdown, query.by), std::back_inserter(columns));
    std::vector<std::string> notes = listed.breakdown->notes();
    const auto pager = std::make_shared<DetailPager>(std::move(listed), query, stop);
    RowMaker maker = [pager](auto first, auto last, RowWriter &writer) { pager->write(first, last, writer); };
    return lazyTable(std::move(columns), pager->rowCount(), std::move(maker), std::move(notes));
}

} // namespace

std::shared_ptr<const Table> breakdownTable(std::shared_ptr<const Trace> trace,
                                            std::shared_ptr<const Breakdown> breakdown, const BreakdownQuery &query,
                                            const std::stop_token &stop)
{
    std::vector<IntervalId> ids = intervalsToList(*breakdown, query);
    ListedIntervals listed{std::move(trace), std::move(breakdown), std::move(ids)};
    return query.by == BreakdownBy::Interval ? intervalTreeTable(std::move(listed), query.idealTime)
                                             : detailTable(std::move(listed), query, stop);
}

} // namespace wideshot
