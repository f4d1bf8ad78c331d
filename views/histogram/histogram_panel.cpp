#include "views/histogram/histogram_panel.h"

#include "model/analysis/charts/chart_tables.h"
#include "model/text.h"
#include "views/chart/bin_canvas.h"
#include "views/chart/chart_keys.h"
#include "views/common/qt_text.h"
#include "views/common/viewport.h"
#include "views/histogram/histogram_picture.h"
#include "views/histogram/instance_list.h"
#include "views/histogram/name_chooser.h"

#include <QAction>
#include <QButtonGroup>
#include <QSplitter>

namespace wideshot {

namespace {

// The slowest hundredth, but of a few hundred calls the slowest tenth, and of fewer all.
std::optional<ValueRange> slowestOf(const Histogram &histogram)
{
    const CallTotals &totals = histogram.totals;
    if (totals.calls == 0)
        return std::nullopt;
    return ValueRange{totals.calls < 100 ? totals.min : histogram.percentiles.at(totals.calls < 1000 ? 1 : 2),
                      totals.max + 1};
}

} // namespace

HistogramPanel::HistogramPanel(Viewport &viewport)
    : ChartPanel(viewport, tr("Histogram")), m_chooser(new NameChooser(viewport)),
      m_canvas(new BinCanvas(tr("Show Next Call in &Timeline"))), m_list(new InstanceList(viewport.state().trace))
{
    addControl(m_chooser);
    m_plots = addChoices({tr("Both"), tr("Calls"), tr("Time")},
                         {tr("The number of calls, and below it their time."), tr("The number of calls in each bin."),
                          tr("The time of the calls in each bin, in which a few long ones stand out.")});
    m_scales = addChoices({tr("Log"), tr("Linear")}, {tr("Each bin is a constant factor wider than the one before."),
                                                      tr("All bins are equally wide.")});
    addCanvas();
    addButton(m_canvas->revealAction());
    addZoomActions();
    addActions(m_canvas->actions());
    offerTable();
    offerPicture();

    connect(m_chooser, &NameChooser::nameChosen, this, &HistogramPanel::startOver);
    connect(m_canvas, &BinCanvas::chosenChanged, this, [this] {
        updateActions();
        showList();
    });
    connect(m_canvas, &BinCanvas::activated, m_list, [this] { m_list->step(1); });
    connect(m_list, &InstanceList::instanceChosen, this, &HistogramPanel::reveal);
    connect(&m_list->view(), &TableView::copyRequested, this, [this](const std::shared_ptr<const Table> &rows) {
        Q_EMIT copyRequested([rows](const std::stop_token &) { return rows; });
    });
    connect(&viewport, &Viewport::selectionChanged, this, &HistogramPanel::noteSelection);
    connect(&viewport, &Viewport::looksChanged, this, &HistogramPanel::refreshSoon);
    connect(&viewport, &Viewport::scopeChanged, this, [this] {
        if (!isLeading())
            m_keptScope.reset();
    });
    connect(&viewport, &Viewport::traceChanged, this, [this](const Succession &succession) {
        if (m_keptScope)
            m_keptScope = succession.scope(*m_keptScope);
    });
    noteSelection();
}

void HistogramPanel::addCanvas()
{
    auto *splitter = new QSplitter;
    splitter->setHandleWidth(1);
    splitter->addWidget(m_canvas);
    splitter->addWidget(m_list);
    splitter->setStretchFactor(0, 1);
    splitter->setSizes({600, 380});
    splitter->setFocusProxy(m_canvas);
    m_canvas->setAccessibleName(windowTitle());
    m_canvas->setMinimumWidth(160);
    setCanvas(splitter);
}

void HistogramPanel::addZoomActions()
{
    const auto zooming = [this](auto change) {
        return [this, change] {
            change();
            m_canvas->setChosen({});
            updateActions();
            refreshSoon();
        };
    };
    m_zoomIn = m_canvas->keys().addZoomIn(zooming([this] { m_zooms.push_back(*m_canvas->chosen()); }));
    m_zoomOut = m_canvas->keys().addZoomOut(zooming([this] { m_zooms.pop_back(); }));
    m_whole = m_canvas->keys().addWhole(zooming([this] { m_zooms.clear(); }));
    for (QAction *action : {m_zoomOut, m_zoomIn, m_whole})
        addButton(action);
    updateActions();
}

void HistogramPanel::updateActions()
{
    m_zoomIn->setEnabled(m_canvas->chosen() && m_canvas->chosen()->high - m_canvas->chosen()->low > 1);
    m_zoomOut->setEnabled(!m_zooms.empty());
    m_whole->setEnabled(!m_zooms.empty());
}

bool HistogramPanel::isBusy() const
{
    return ChartPanel::isBusy() || m_chooser->isBusy() || m_list->isBusy();
}

void HistogramPanel::takeSettings(const Panel &other)
{
    ChartPanel::takeSettings(other);
    if (const auto name = m_chooser->namesakeOf(*static_cast<const HistogramPanel &>(other).m_chooser))
        m_chooser->setName(name);
}

HistogramChoices HistogramPanel::choices() const
{
    return {.name = m_chooser->name(),
            .options = {.scale = static_cast<BinScale>(m_scales->checkedId()),
                        .durations = m_zooms.empty() ? std::nullopt : std::optional(m_zooms.back())},
            .plots = static_cast<BinChart::Plots>(m_plots->checkedId())};
}

TableMaker HistogramPanel::tableMaker()
{
    return [state = viewport().state(), scope = scope(), choices = choices()](const std::stop_token &stop) {
        return histogramTable(NamedHistogram(state, scope, choices, stop).numbers);
    };
}

PictureMaker HistogramPanel::pictureMaker()
{
    return [state = viewport().state(), scope = scope(), choices = choices()](QSize size, qreal,
                                                                              const PictureStyle &style) {
        return chosenHistogramPicture(style.appliedTo(state), scope, size, choices);
    };
}

ChartPanel::Query HistogramPanel::query(const Scope &scope)
{
    return [this, state = viewport().state(), scope, choices = choices()](const std::stop_token &stop) {
        const NamedHistogram shown(state, scope, choices, stop);
        const auto show = [this, shown, theme = state.theme] {
            if (!m_chooser->name() && !shown.names.empty())
                m_chooser->setName(sinceShown().name(shown.names.front()));
            m_canvas->setTheme(theme);
            m_canvas->setChart(shown.chart);
            m_slowest = slowestOf(shown.numbers);
            showList();
        };
        return ChartContent{show, shown.chart.emptyText};
    };
}

Scope HistogramPanel::scope() const
{
    return m_keptScope ? *m_keptScope : ChartPanel::scope();
}

QString HistogramPanel::captionOf(const Scope &scope) const
{
    if (scope == ChartPanel::scope())
        return ChartPanel::captionOf(scope);
    return tr("Kept while you step: %1")
        .arg(plainText(formatRange(scope.range) + ", " + formatCountOf(scope.lanes.size(), "lane")));
}

void HistogramPanel::startOver()
{
    m_zooms.clear();
    m_slowest.reset();
    m_keptScope.reset();
    m_canvas->setChosen({});
    m_canvas->setSelected({});
    updateActions();
    refreshSoon();
}

void HistogramPanel::noteSelection()
{
    const auto *state = std::get_if<State>(&viewport().state().selection);
    if (state != nullptr && state->name != m_chooser->name()) {
        m_chooser->setName(state->name);
        startOver();
    }
    m_canvas->setSelected(state != nullptr ? std::optional(state->duration()) : std::nullopt);
}

void HistogramPanel::showList()
{
    const std::optional<NameId> name = Succession(viewport().trace(), *shownState().trace).name(m_chooser->name());
    if (!name || !m_slowest)
        return;
    const std::optional<ValueRange> chosen = m_canvas->chosen();
    m_list->setSubject(shownState().trace, keepsPlace(),
                       {shownScope(), *name, chosen.value_or(*m_slowest),
                        chosen ? m_canvas->chart().rangeText(*chosen)
                               : tr("%1 or more").arg(amountText(m_slowest->low, ChartUnit::Time))});
}

void HistogramPanel::reveal(const State &state)
{
    m_keptScope = sinceShown().scope(shownScope());
    leadTo([state](const std::stop_token &) { return Selection(state); }, Lead::Reveal, m_list->trace());
}

} // namespace wideshot
