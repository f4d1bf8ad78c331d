#include "views/breakdown/interval_tables.h"

#include "views/breakdown/breakdown_text.h"
#include "views/breakdown/interval_rows.h"
#include "views/common/viewport.h"
#include "views/panel/pattern_edit.h"
#include "views/table/table_view.h"

namespace wideshot {

std::shared_ptr<const Table> tableOfInterval(const ChosenInterval &chosen, BreakdownBy by, const std::stop_token &stop)
{
    const Interval *interval = chosen.interval();
    if (interval == nullptr)
        return std::make_shared<StoredTable>(std::vector<TableColumn>(), std::vector<TableRow>());
    if (by == BreakdownBy::Interval)
        return figuresTable(*interval, chosen.source->idealTimeOf(chosen.id));
    return breakdownTable(chosen.source->trace(), chosen.source->breakdown(stop), {.by = by, .interval = chosen.id},
                          stop);
}

IntervalTables::IntervalTables(Viewport &viewport) : TablePanel(viewport, tr("Tables of the Interval"))
{
    ignoreViewport(); // it follows the tree
    hideNotes();      // which has the same
    filter().setMaximumWidth(130);
    for (const std::string key : {"name", "characteristic"}) {
        const auto explain = [key](const std::vector<TableColumn> &columns, const TableRow &row) {
            const auto *text = std::get_if<std::string>(&row.cells[columnOf(columns, key).value_or(0)]);
            return text != nullptr ? explanationOfTerm(*text) : QString();
        };
        view().setCellPainter(key, {.toolTip = explain});
    }
}

void IntervalTables::setChosen(const ChosenInterval &chosen)
{
    m_chosen = chosen;
    refreshSoon();
}

void IntervalTables::setKind(BreakdownBy by)
{
    if (std::exchange(m_by, by) == by)
        return;
    filter().clear();
    view().setSorting({});
    refreshSoon();
}

void IntervalTables::showIdealTime()
{
    if (m_by == BreakdownBy::Interval)
        refreshSoon();
}

void IntervalTables::seekLane(LaneId lane)
{
    if (m_by != BreakdownBy::Extremes)
        view().pager().seek([lane](const RowSubject &row) { return row.lane == lane; });
}

TablePanel::Query IntervalTables::query(const Scope & /*scope*/)
{
    return [chosen = m_chosen, by = m_by](const std::stop_token &stop) {
        return TableContent{tableOfInterval(chosen, by, stop)};
    };
}

QString IntervalTables::captionOf(const Scope & /*scope*/) const
{
    const Interval *interval = m_chosen.interval();
    return interval != nullptr ? intervalText(*interval) : QString();
}

QString IntervalTables::emptyReason() const
{
    if (m_chosen.interval() == nullptr)
        return m_chosen.source ? tr("There is no interval here.") : tr("Working…");
    return m_by == BreakdownBy::Operation ? tr("This interval has no communication and no I/O.")
                                          : tr("The file has no such figures for this interval.");
}

bool IntervalTables::canLead(const TableRow &row) const
{
    return row.subject.lane && viewport().trace().stateCount > 0;
}

void IntervalTables::lead(const TableRow &row, Lead how)
{
    if (row.subject.lane)
        Q_EMIT laneChosen(*row.subject.lane, how == Lead::Reveal);
}

} // namespace wideshot
