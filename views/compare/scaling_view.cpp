#include "views/compare/scaling_view.h"

#include "model/analysis/compare/comparison_tables.h"
#include "views/common/qt_text.h"
#include "views/compare/scaling_plot.h"
#include "views/panel/chart_panel.h"
#include "views/panel/controls.h"
#include "views/panel/discard.h"
#include "views/panel/table_panel.h"
#include "views/table/table_view.h"

#include <QAction>
#include <QToolButton>

namespace wideshot {
namespace {

class ScalingPlotPanel : public ChartPanel
{
public:
    ScalingPlotPanel(Viewport &viewport, const std::shared_ptr<const Scaling> &scaling)
        : ChartPanel(viewport, ScalingView::tr("Speed-up and Efficiency")), m_scaling(scaling), m_plot(new ScalingPlot)
    {
        addControl(plainLabel(plainText(scaling->headline()), "heading"));
        setCanvas(m_plot);
        offerPicture();
        connect(&viewport, &Viewport::looksChanged, this, [this] { refreshSoon(); });
    }

    [[nodiscard]] ScalingPlot &plot() const { return *m_plot; }

    void choose(std::optional<IntervalId> interval)
    {
        m_chosen = interval;
        refreshSoon();
    }

    [[nodiscard]] PictureMaker pictureMaker() override
    {
        return [curves = curvesOf(m_scaling, m_chosen), theme = viewport().state().theme](
                   QSize size, qreal, const PictureStyle &style) { return scalingPicture(curves, theme, size, style); };
    }

protected:
    [[nodiscard]] QString captionOf(const Scope &) const override { return {}; }

    [[nodiscard]] Query query(const Scope &) override
    {
        return [this, scaling = m_scaling, chosen = m_chosen](const std::stop_token &) {
            const ScalingCurves curves = curvesOf(scaling, chosen);
            return ChartContent{[this, curves] { m_plot->setCurves(curves, viewport().state().theme); },
                                curves.intervals.empty() ? ScalingView::tr("No run has a timed state.") : QString()};
        };
    }

private:
    static ScalingCurves curvesOf(const std::shared_ptr<const Scaling> &scaling, std::optional<IntervalId> chosen)
    {
        ScalingCurves curves{scaling, scaling->mostTelling(ScalingCurves::usualCount), chosen};
        if (chosen && std::ranges::count(curves.intervals, *chosen) == 0)
            curves.intervals.push_back(*chosen);
        return curves;
    }

    std::shared_ptr<const Scaling> m_scaling;
    ScalingPlot *m_plot;
    std::optional<IntervalId> m_chosen;
};

class ScalingTablePanel : public TablePanel
{
public:
    ScalingTablePanel(Viewport &viewport, std::shared_ptr<const Scaling> scaling, ScalingPlotPanel &plots)
        : TablePanel(viewport, ScalingView::tr("Intervals")), m_scaling(std::move(scaling)), m_plots(plots)
    {
        // There is no timeline to show a row in.
        for (QToolButton *button : findChildren<QToolButton *>()) {
            if (QAction *action = button->defaultAction(); action != nullptr && action->shortcut() == Qt::Key_Return) {
                action->setVisible(false);
                button->hide();
            }
        }
        connect(&plots.plot(), &ScalingPlot::intervalChosen, this, [this](IntervalId interval) {
            view().pager().seek([interval](const RowSubject &subject) { return subject.interval == interval; });
            m_plots.choose(interval);
        });
    }

protected:
    [[nodiscard]] Query query(const Scope &) override
    {
        return [scaling = m_scaling](const std::stop_token &) { return TableContent{scalingTable(scaling)}; };
    }
    [[nodiscard]] QString captionOf(const Scope &) const override
    {
        return ScalingView::tr("Against %1. Choose a row to plot it.").arg(plainText(m_scaling->runs.front().title));
    }
    [[nodiscard]] QString emptyReason() const override { return ScalingView::tr("No run has a timed state."); }
    [[nodiscard]] bool canLead(const TableRow &) const override { return false; }
    // The whole program is what the others are seen against, so its row brings them all back.
    void lead(const TableRow &row, Lead) override
    {
        m_plots.choose(row.subject.interval == 0 ? std::nullopt : row.subject.interval);
    }

private:
    std::shared_ptr<const Scaling> m_scaling;
    ScalingPlotPanel &m_plots;
};

} // namespace

ScalingView::ScalingView(std::shared_ptr<const Scaling> scaling, ViewState look)
    : QSplitter(Qt::Vertical), m_scaling(std::move(scaling)), m_still(std::move(look))
{
    setChildrenCollapsible(false);
    setHandleWidth(1);
    auto *plots = new ScalingPlotPanel(m_still, m_scaling);
    auto *table = new ScalingTablePanel(m_still, m_scaling, *plots);
    addWidget(plots);
    addWidget(table);
    setSizes({6000, 4000});
    setFocusProxy(table);
}

// The panels refer to the members.
ScalingView::~ScalingView()
{
    while (count() > 0)
        delete widget(count() - 1);
    discard(m_scaling, m_still.state());
}

} // namespace wideshot
