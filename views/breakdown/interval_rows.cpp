#include "views/breakdown/interval_rows.h"

#include "model/analysis/arithmetic.h"
#include "model/analysis/breakdown/breakdown_tables.h"
#include "model/analysis/breakdown/efficiencies.h"
#include "views/breakdown/breakdown_text.h"
#include "views/common/theme.h"
#include "views/output/run_contents.h"
#include "views/table/table_arrangement.h"

#include <QPainter>

#include <numeric>

namespace wideshot {
namespace {

constexpr auto leadingIntervalKeys =
    std::to_array<std::string_view>({"name", "efficiency", "execution_s", "lost_s", "communication_s",
                                     "real_synchronization_s", "idle_s", "imbalance_s", "productive_s", "total_s"});

// Those that most files never fill.
constexpr auto rareIntervalKeys =
    std::to_array<std::string_view>({"starts_s", "threads_user_s", "threads_system_s", "gpu_productive_s", "gpu_lost_s",
                                     "threads", "type", "number", "file", "line", "end_line"});

std::vector<bool> filledColumns(const Table &table, const std::stop_token &stop)
{
    std::vector<bool> isFilled(table.columns().size());
    forEveryRow(table, stop, [&](std::uint64_t, const TableRow &row) {
        for (std::size_t column = 0; column < isFilled.size(); ++column)
            isFilled[column] = isFilled[column] || !std::holds_alternative<std::monostate>(row.cells[column]);
    });
    return isFilled;
}

// The work of GPUs is summed by name, and has no call path.
std::optional<NameId> nameOfInterval(const Trace &trace, const Interval &interval)
{
    const auto found = std::ranges::lower_bound(trace.names, interval.name, {}, &Name::text);
    const bool isState = hasWholeTrace(trace) && interval.level > 0;
    return isState && found != trace.names.end() && found->text == interval.name
               ? std::optional<NameId>(found - trace.names.begin())
               : std::nullopt;
}

template <typename Value>
Cell cellOfKnown(std::optional<Value> value)
{
    return value ? Cell(*value) : Cell();
}

class FigureLister
{
public:
    explicit FigureLister(const Interval &interval) : m_interval(interval), m_total(totalOf(interval)) {}

    void add(std::uint32_t level, const Term &term, std::optional<Time> time, std::optional<double> share)
    {
        m_rows.push_back({{std::string(term.title), cellOfKnown(time), cellOfKnown(share)}, level});
    }
    void addParts(std::uint32_t level, std::initializer_list<Characteristic> parts)
    {
        for (const Characteristic which : parts) {
            const std::optional<Time> time = m_interval.figures[which];
            add(level, termOf(which), time, knownRatio(time, m_total));
        }
    }
    // What few files have, and what is no share of the total.
    void addIfKnown(std::initializer_list<Characteristic> extras)
    {
        for (const Characteristic which : extras) {
            if (m_interval.figures[which])
                add(0, termOf(which), m_interval.figures[which], {});
        }
    }
    [[nodiscard]] std::vector<TableRow> take() { return std::move(m_rows); }

private:
    const Interval &m_interval;
    std::optional<Time> m_total;
    std::vector<TableRow> m_rows;
};

} // namespace

IntervalRows::IntervalRows(std::shared_ptr<const ScopedBreakdown> source, const std::stop_token &stop)
    : m_source(std::move(source)), m_table(breakdownTable(m_source->trace(), m_source->breakdown(stop),
                                                          {.idealTime = m_source->idealTimeOf(0)}, stop)),
      m_order(m_table->columns().size())
{
    const std::vector<TableColumn> &given = m_table->columns();
    std::iota(m_order.begin(), m_order.end(), std::size_t{0});
    std::ranges::stable_sort(m_order, {}, [&](std::size_t column) {
        return std::ranges::find(leadingIntervalKeys, given[column].key) - leadingIntervalKeys.begin();
    });
    const std::vector<bool> isFilled = filledColumns(*m_table, stop);
    for (const std::size_t column : m_order) {
        TableColumn &added = m_columns.emplace_back(given[column]);
        added.isForScripts |= !isFilled[column] && std::ranges::count(rareIntervalKeys, added.key) > 0;
    }
}

std::vector<TableRow> IntervalRows::rows(std::uint64_t first, std::size_t count) const
{
    std::vector<TableRow> page = m_table->rows(first, count);
    std::vector<Cell> cells;
    for (TableRow &row : page) {
        cells.clear();
        for (const std::size_t column : m_order)
            cells.push_back(std::move(row.cells[column]));
        row.cells.swap(cells);
        if (!row.subject.name && row.subject.interval)
            row.subject.name =
                nameOfInterval(*m_source->trace(), *ChosenInterval{m_source, *row.subject.interval}.interval());
    }
    return page;
}

void paintEfficiency(QPainter &painter, const QRect &area, const Interval &interval, const Theme &theme)
{
    const int numberWidth = painter.fontMetrics().horizontalAdvance(QStringLiteral("100.0%")) + 6;
    const std::optional<double> efficiency = efficienciesOf(interval).parallel;
    paintStackedBar(painter, area.adjusted(0, 0, -numberWidth, 0), partTimesOf(interval.figures), theme,
                    static_cast<double>(totalOf(interval).value_or(0)));
    painter.setPen(efficiency ? theme.text : theme.mutedText);
    painter.drawText(area, Qt::AlignRight | Qt::AlignVCenter | Qt::TextDontClip,
                     efficiency ? shareText(efficiency) : QStringLiteral("–"));
}

std::shared_ptr<const Table> figuresTable(const Interval &interval, std::optional<Time> idealTime)
{
    using enum Characteristic;
    FigureLister list(interval);
    list.add(0, termOf(Execution), interval.figures[Execution], {});
    list.add(0, termOf(Measure::Total), totalOf(interval), totalOf(interval) > 0 ? std::optional(1.0) : std::nullopt);
    list.addParts(0, {Productive});
    list.addParts(1, {UserCpu, SystemCpu, Io});
    list.addParts(0, {Lost});
    list.addParts(1, {InsufficientUser, InsufficientSystem, Communication});
    list.addParts(2, {RealSynchronization});
    list.addParts(1, {Idle});
    list.addParts(0, {Imbalance, Synchronization, Variation, Overlap});
    list.addIfKnown({Starts, ThreadsUser, ThreadsSystem, GpuProductive, GpuLost});

    const Efficiencies efficiencies = efficienciesOf(interval, idealTime);
    list.add(0, termOf(Measure::Efficiency), {}, efficiencies.parallel);
    list.add(1, termOf(Measure::LoadBalance), {}, efficiencies.loadBalance);
    list.add(1, termOf(Measure::CommunicationEfficiency), {}, efficiencies.communication);
    if (interval.level == 0) {
        list.add(2, termOf(Measure::Serialisation), {}, efficiencies.serialisation);
        list.add(2, termOf(Measure::Transfer), {}, efficiencies.transfer);
    }
    return std::make_shared<StoredTable>(
        std::vector<TableColumn>{
            {"name", "Characteristic", "Point at one to read what it means."},
            {"seconds", "Time", "Summed over the processors, but for the execution time.", CellType::Seconds},
            {"share", "Share", "Of the total time; or the efficiency itself.", CellType::Share}},
        list.take());
}

} // namespace wideshot
