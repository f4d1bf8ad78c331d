#include "views/compare/change_panels.h"

#include "model/analysis/compare/comparison_tables.h"
#include "model/analysis/compare/comparison_text.h"
#include "model/analysis/lazy_table.h"
#include "model/text.h"
#include "views/common/qt_text.h"
#include "views/common/viewport.h"
#include "views/compare/change_painting.h"
#include "views/compare/comparison_pictures.h"
#include "views/flame/flame_view.h"
#include "views/panel/pattern_edit.h"
#include "views/table/table_view.h"

#include <QBoxLayout>
#include <QButtonGroup>
#include <QPainter>

namespace wideshot {
namespace {

// Nothing if it is unknown.
std::optional<TimeSplit> changeInRow(const std::vector<TableColumn> &columns, const TableRow &row)
{
    const auto timeOf = [&](std::string_view key) {
        const auto *time = std::get_if<Time>(&row.cells[columnOf(columns, key).value_or(0)]);
        return time != nullptr ? std::optional(*time) : std::nullopt;
    };
    const std::optional<Time> change = timeOf(columnOf(columns, "change") ? "change" : "change_s");
    if (!change)
        return std::nullopt;
    return TimeSplit{*change, timeOf("computation_change_s"), timeOf("waiting_change_s")};
}

class DifferentialLegend : public QWidget
{
public:
    explicit DifferentialLegend(const Viewport &viewport) : m_viewport(viewport)
    {
        setFixedWidth(differentialLegendWidth(viewport.state().theme));
    }

protected:
    void paintEvent(QPaintEvent *) override
    {
        QPainter painter(this);
        paintDifferentialLegend(painter, rect(), m_viewport.state().theme);
    }

private:
    const Viewport &m_viewport;
};

// A flame graph has no room for it.
std::optional<std::string> noteOnWhatIsGone(const Comparison &comparison)
{
    Time gone = 0;
    for (const ComparedInterval &interval : comparison.intervals) {
        if (const std::optional<IntervalId> id = interval.intervals[runA]; id && !interval.intervals[runB]) {
            const TimedInterval &timed = comparison.runs[runA]->intervals[*id];
            gone = saturatingAdd(gone, timed.own.dividedBy(comparison.runs[runA]->divisor(timed.isOnGpu)).time);
        }
    }
    if (gone == 0)
        return std::nullopt;
    return (comparison.metric() ? "A has " : "A spends ") + formatCompared(gone, comparison.metric()) +
           " in intervals that B lacks. Swap the runs to see them.";
}

} // namespace

ChangeTablePanel::ChangeTablePanel(Viewport &viewport, const ComparedRuns &runs, CompareBy by)
    : TablePanel(viewport, by == CompareBy::Name ? tr("By Name") : tr("By Interval")), m_runs(runs), m_by(by)
{
    // The rows' names are those of neither run.
    const auto dropPalette = [this] { view().setNamePalette(nullptr); };
    dropPalette();
    connect(&viewport, &Viewport::looksChanged, this, dropPalette);
    setCellPainters();
    offerPicture();
}

void ChangeTablePanel::setCellPainters()
{
    const auto paintBar = [this](QPainter &painter, const QRect &area, const auto &columns, const TableRow &row) {
        if (const std::optional<TimeSplit> change = changeInRow(columns, row))
            paintChange(painter, area, *change, m_fullReach, viewport().state().theme, m_runs.comparison->metric());
    };
    const auto explainBar = [this](const auto &columns, const TableRow &row) {
        const std::optional<TimeSplit> change = changeInRow(columns, row);
        if (!change)
            return plainToolTip(tr("Unknown"));
        QString rows;
        for (const SplitPart &part : partsOf(*change, viewport().state().theme))
            rows += swatchRow(part.colour, part.name, plainText(formatChange(part.time)));
        return "<table>" + rows + "</table>";
    };
    view().setCellPainter("change_s", {paintBar, explainBar, 250});
    view().setCellPainter("change", {paintBar, {}, 250});

    const auto paintShare = [this](QPainter &painter, const QRect &area, const auto &columns, const TableRow &row) {
        const Theme &theme = viewport().state().theme;
        const std::optional<double> share = amountOf(row.cells[columnOf(columns, "change_share").value_or(0)]);
        painter.setPen(share ? theme.text : theme.mutedText);
        painter.drawText(
            QRect(area.left(), area.top() - 4, fontMetrics().horizontalAdvance("+888.8%"), area.height() + 8),
            Qt::AlignRight | Qt::AlignVCenter | Qt::TextDontClip,
            share ? plainText(formatRelativeChange(*share)) : QStringLiteral("–"));
    };
    view().setCellPainter("change_share", {paintShare, {}, fontMetrics().horizontalAdvance("+888.8%")});
}

TablePanel::Query ChangeTablePanel::query(const Scope &)
{
    m_fullReach = fullReachOf(*m_runs.comparison, m_by);
    return [runs = m_runs, by = m_by](const std::stop_token &) {
        const std::shared_ptr<const Table> table = comparisonTable(runs.comparison, by);
        const RowSource source = [table](std::uint64_t first, std::uint64_t last, auto visit) {
            table->forEachRow(first, last - first, visit);
        };
        return TableContent{lazyTable(table->columns(), table->rowCount(), source, runs.notes())};
    };
}

QString ChangeTablePanel::captionOf(const Scope &) const
{
    return plainText(timesMeaning(*m_runs.comparison, m_by));
}

QString ChangeTablePanel::emptyReason() const
{
    return tr("Neither run has a timed state here.");
}

bool ChangeTablePanel::canLead(const TableRow &row) const
{
    return row.subject.name && std::ranges::any_of(m_runs.comparison->runs, &RunTimes::hasStates);
}

void ChangeTablePanel::lead(const TableRow &row, Lead how)
{
    // Until the new rows arrive, those on screen are of another comparison.
    if (!isRefreshing() && !view().pager().isBusy())
        Q_EMIT led({row.subject.name, m_by == CompareBy::Interval ? row.subject.interval : std::nullopt},
                   how == Lead::Reveal);
}

void ChangeTablePanel::seek(std::size_t run, PathId path)
{
    const std::vector<TimedInterval> &intervals = m_runs.comparison->runs[run]->intervals;
    const auto found = std::ranges::find(intervals, path, &TimedInterval::path);
    if (found == intervals.end() || !isVisible() || isBusy())
        return;
    const auto id = static_cast<IntervalId>(found - intervals.begin());
    view().pager().seek([comparison = m_runs.comparison, by = m_by, run, id](const RowSubject &subject) {
        if (by == CompareBy::Name)
            return subject.name == comparison->nameOf(run, id);
        return subject.interval < comparison->intervals.size() &&
               comparison->intervals[subject.interval.value_or(0)].intervals[run] == id;
    });
}

PictureMaker ChangeTablePanel::pictureMaker()
{
    return [runs = m_runs, theme = viewport().state().theme, by = m_by,
            table = tableMaker()](QSize size, qreal, const PictureStyle &style) {
        return changesPicture(runs, theme, size, by, table, style);
    };
}

DifferentialPanel::DifferentialPanel(Viewport &viewport, const ComparedRuns &runs)
    : ChartPanel(viewport, tr("Flame Graph")), m_runs(runs), m_flame(new FlameView),
      m_search(new PatternEdit(tr("Highlight"), "search"))
{
    setCanvas(m_flame);
    m_search->setAccessibleName(tr("Names to highlight"));
    m_search->setMaximumWidth(220);
    m_directions = addChoices({tr("Top-Down"), tr("Bottom-Up")},
                              {tr("Below each frame lies what it calls"), tr("Below each frame lie its callers")});
    addControl(m_search);
    addControl(new DifferentialLegend(viewport));
    for (QAction *action : {m_flame->zoomOutAction(), m_flame->zoomInAction(), m_flame->wholeAction()})
        addButton(action);
    addActions(m_flame->actions());
    offerPicture();

    connect(&viewport, &Viewport::looksChanged, this, &DifferentialPanel::refreshSoon);
    connect(m_search, &PatternEdit::patternChanged, this, [this] {
        showFault(m_search->fault());
        m_flame->setPattern(m_search->pattern());
    });
    connect(m_flame, &FlameView::frameChosen, this, [this](std::uint32_t frame) { lead(frame, false); });
    connect(m_flame, &FlameView::frameActivated, this, [this](std::uint32_t frame) { lead(frame, true); });
}

ChartPanel::Query DifferentialPanel::query(const Scope &)
{
    return [this, runs = m_runs](const std::stop_token &) {
        ChartContent content{[this, tree = runs.tree] {
            m_flame->setDirection(static_cast<FlameDirection>(m_directions->checkedId()));
            m_flame->setTree(tree, differentialLook(viewport().state().theme, m_runs.comparison->metric()));
        }};
        if (runs.tree->total(rootNode).weight == 0)
            content.emptyReason = tr("B has no timed state here.");
        if (std::optional<std::string> note = noteOnWhatIsGone(*runs.comparison))
            content.notes.push_back(std::move(*note));
        return content;
    };
}

QString DifferentialPanel::captionOf(const Scope &) const
{
    return tr("Widths are B's times per processor");
}

void DifferentialPanel::lead(std::uint32_t frame, bool zooms)
{
    const FlameLayout &layout = *m_flame->frames();
    if (&layout.tree() != m_runs.tree.get())
        return;
    ComparedSubject subject;
    const FlameNode &node = layout.tree().nodes()[layout.frames()[frame].node];
    if (layout.frames()[frame].kind == FlameFrame::Kind::Named && node.label < m_runs.comparison->matched.labels.size())
        subject = {node.label, layout.direction() == FlameDirection::TopDown ? std::optional(node.tag) : std::nullopt};
    Q_EMIT led(subject, zooms);
}

bool DifferentialPanel::isBusy() const
{
    return ChartPanel::isBusy() || m_flame->isBusy();
}

PictureMaker DifferentialPanel::pictureMaker()
{
    const DifferentialChoices choices{static_cast<FlameDirection>(m_directions->checkedId()), m_flame->focus(),
                                      m_search->pattern()};
    return [runs = m_runs, theme = viewport().state().theme, choices](QSize size, qreal, const PictureStyle &style) {
        return differentialPicture(runs, theme, size, choices, style);
    };
}

} // namespace wideshot
