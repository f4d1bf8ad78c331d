#include "views/breakdown/interval_tree.h"

#include "views/breakdown/breakdown_text.h"
#include "views/breakdown/interval_rows.h"
#include "views/breakdown/worst_instance.h"
#include "views/common/qt_text.h"
#include "views/common/viewport.h"
#include "views/output/run_contents.h"
#include "views/panel/discard.h"
#include "views/panel/pattern_edit.h"
#include "views/source/source_action.h"
#include "views/table/table_view.h"

namespace wideshot {

IntervalTree::IntervalTree(Viewport &viewport, std::function<PictureMaker()> picture)
    : TablePanel(viewport, tr("Intervals")), m_picture(std::move(picture))
{
    offerPicture();
    addBars();
    view().insertAction(action(Export::TableCopy), new SourceAction(this, [this] { return currentSource(); }));
    connect(&view().pager(), &TablePager::arranged, this, &IntervalTree::noteArrangement);
    connect(&view().pager(), &TablePager::changed, this, &IntervalTree::noteCurrentRow);
    connect(&viewport, &Viewport::scopeChanged, &m_replay, &LatestJob::cancel);
}

IntervalTree::~IntervalTree()
{
    discard(std::move(m_wanted), std::move(m_shown), std::move(m_chosen));
}

const Interval *IntervalTree::intervalOf(const TableRow &row) const
{
    return row.subject.interval ? ChosenInterval{m_shown, *row.subject.interval}.interval() : nullptr;
}

SourceRequest IntervalTree::currentSource() const
{
    const TableRow *row = view().pager().currentRow();
    const Interval *interval = row != nullptr ? intervalOf(*row) : nullptr;
    if (interval == nullptr)
        return {};
    return summedSource(
        m_shown->trace(), {interval->file, interval->line.value_or(0), row->subject.name, interval->path},
        [source = m_shown, subject = row->subject](const std::stop_token &stop) {
            const std::optional<State> worst = subject.name ? worstInstance(*source, subject, stop) : std::nullopt;
            return worst ? Selection(*worst) : Selection();
        });
}

void IntervalTree::addBars()
{
    const auto paint = [this](QPainter &painter, const QRect &area, const std::vector<TableColumn> &,
                              const TableRow &row) {
        if (const Interval *interval = intervalOf(row))
            paintEfficiency(painter, area, *interval, viewport().state().theme);
    };
    const auto toolTip = [this](const std::vector<TableColumn> &, const TableRow &row) {
        const Interval *interval = intervalOf(row);
        if (interval == nullptr)
            return QString();
        return QStringLiteral("<b>%1</b><table>%2</table>")
            .arg(htmlText(interval->name), partRows(interval->figures, viewport().state().theme));
    };
    const auto describe = [this](const std::vector<TableColumn> &, const TableRow &row) {
        const Interval *interval = intervalOf(row);
        return interval != nullptr ? plainToolTip(intervalText(*interval)) : QString();
    };
    view().setCellPainter("name", {.toolTip = describe});
    view().setCellPainter("efficiency", {.paint = paint, .toolTip = toolTip, .width = 150});
}

TablePanel::Query IntervalTree::query(const Scope &scope)
{
    if (!m_wanted || m_wanted->scope() != scope || m_wanted->trace() != viewport().state().trace)
        discard(std::exchange(m_wanted, std::make_shared<ScopedBreakdown>(viewport().state().trace, scope)));
    return [source = m_wanted](const std::stop_token &stop) {
        // By the time of a second refresh, the run would have grown again.
        if (source->trace()->isGrowing)
            source->findIdealTime(stop);
        return TableContent{std::make_shared<IntervalRows>(source, stop)};
    };
}

TableMaker IntervalTree::tableMaker()
{
    TableMaker make = TablePanel::tableMaker();
    return [make = std::move(make), source = m_wanted](const std::stop_token &stop) {
        source->findIdealTime(stop);
        return make(stop);
    };
}

bool IntervalTree::isBusy() const
{
    return TablePanel::isBusy() || m_replay.isRunning();
}

void IntervalTree::noteArrangement()
{
    discard(std::exchange(m_shown, static_cast<const IntervalRows &>(*view().pager().content().table).source()));
    if (!m_shown->isIdealTimePending() || m_shown->scope() != scope())
        return;
    m_replay.start([source = m_shown](const std::stop_token &stop) { return source->findIdealTime(stop); },
                   [this](std::optional<Time> ideal) {
                       Q_EMIT idealTimeFound();
                       if (ideal)
                           refreshSoon();
                   });
}

void IntervalTree::noteCurrentRow()
{
    const TableRow *row = view().pager().currentRow();
    if (row == nullptr && view().pager().current() && m_chosen.source == m_shown)
        return; // it is still being read
    const ChosenInterval now{m_shown, row != nullptr ? row->subject.interval.value_or(0) : 0};
    if (now == m_chosen)
        return;
    discard(std::exchange(m_chosen, now));
    Q_EMIT chosenChanged();
}

// Statistics are sums over the whole run, whatever part of their stamps is in sight.
Scope IntervalTree::scope() const
{
    Scope covered = TablePanel::scope();
    if (viewport().trace().storedBreakdown)
        covered.range = viewport().trace().range();
    return covered;
}

QString IntervalTree::emptyReason() const
{
    return hasWholeTrace(viewport().trace()) ? tr("No states in this range.") : tr("This run has no intervals.");
}

bool IntervalTree::canLead(const TableRow &) const
{
    return hasWholeTrace(viewport().trace());
}

void IntervalTree::lead(const TableRow &row, Lead how)
{
    if (!canLead(row) || !m_shown || (how == Lead::Select && !row.subject.name && !row.subject.lane))
        return;
    // Showing the program as a whole would get one no nearer to a loss.
    const bool wantsWait = how == Lead::Reveal && row.subject.interval.value_or(0) == 0;
    leadTo(
        [source = m_shown, subject = row.subject, wantsWait](const std::stop_token &stop) {
            std::optional<State> state = wantsWait ? longestWaiter(*source, subject, stop) : std::nullopt;
            if (!state)
                state = worstInstance(*source, subject, stop);
            return state ? Selection(*state) : Selection();
        },
        how);
}

void IntervalTree::choose(IntervalId interval)
{
    filter().clear();
    view().pager().seek([interval](const RowSubject &row) { return row.interval == interval; });
}

void IntervalTree::leadToLane(LaneId lane, bool reveals)
{
    if (viewport().trace().stateCount == 0)
        return;
    if (const std::optional<LaneId> present = sinceShown().lane(lane))
        viewport().scrollToLane(*present);
    const TableRow *current = view().pager().currentRow();
    TableRow row{.subject = current != nullptr ? current->subject : RowSubject()};
    row.subject.lane = lane;
    lead(row, reveals ? Lead::Reveal : Lead::Select);
}

void IntervalTree::followSelection()
{
    if (const auto *selected = std::get_if<State>(&shownState().selection);
        selected && hasWholeTrace(viewport().trace())) {
        const bool isOnGpu = shownState().trace->lanes[selected->lane].kind == LaneKind::Stream;
        view().pager().seek([state = *selected, isOnGpu](const RowSubject &row) {
            return row.name == state.name && (isOnGpu ? !row.path : row.path == state.path);
        });
    }
}

} // namespace wideshot
