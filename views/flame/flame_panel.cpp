#include "views/flame/flame_panel.h"

#include "model/analysis/charts/chart_tables.h"
#include "model/analysis/charts/run_flame.h"
#include "model/analysis/profile.h"
#include "model/analysis/profile_cells.h"
#include "model/analysis/profile_table.h"
#include "model/metric.h"
#include "model/stored_profile.h"
#include "views/common/viewport.h"
#include "views/flame/flame_picture.h"
#include "views/flame/flame_view.h"
#include "views/panel/controls.h"
#include "views/panel/pattern_edit.h"
#include "views/profile/metric_chooser.h"
#include "views/source/source_action.h"

#include <QButtonGroup>

namespace wideshot {

FlamePanel::FlamePanel(Viewport &viewport)
    : ChartPanel(viewport, tr("Flame")), m_view(new FlameView), m_search(new PatternEdit(tr("Highlight"), "search")),
      m_matches(plainLabel({}))
{
    const QButtonGroup *directions =
        addChoices({tr("Top-Down"), tr("Bottom-Up")},
                   {tr("Below each frame lies what it calls."),
                    tr("The first row has each name's exclusive part, and below each frame lie its callers.")});
    if (QWidget *chooser = metricChooser(viewport))
        addControl(chooser);
    addSearch();
    setCanvas(m_view);
    if (viewport.trace().stateCount > 0)
        addButton(m_view->addRevealAction(tr("Show Longest in &Timeline")));
    for (QAction *action : {m_view->zoomOutAction(), m_view->zoomInAction(), m_view->wholeAction()})
        addButton(action);
    addActions(m_view->actions());
    addAction(new SourceAction(this, [this] { return currentSource(); }));
    offerTable();
    offerPicture();

    connect(directions, &QButtonGroup::idToggled, this, [this, directions] {
        m_view->setDirection(directions->checkedId() == 0 ? FlameDirection::TopDown : FlameDirection::BottomUp);
    });
    connect(m_view, &FlameView::frameChosen, this, [this](std::uint32_t frame) { lead(frame, Lead::Select); });
    connect(m_view, &FlameView::frameActivated, this, [this](std::uint32_t frame) { lead(frame, Lead::Reveal); });
    connect(m_view, &FlameView::laidOut, this, &FlamePanel::showMatches);
    connect(&viewport, &Viewport::selectionChanged, this, &FlamePanel::markSelection);
    connect(&viewport, &Viewport::looksChanged, this, &FlamePanel::refreshSoon);
    connect(&viewport, &Viewport::metricChanged, this, &FlamePanel::refreshSoon);
}

void FlamePanel::addSearch()
{
    m_search->setAccessibleName(tr("Names to highlight"));
    m_search->setMaximumWidth(220);
    addControl(m_search);
    addControl(m_matches);
    connect(m_search, &PatternEdit::patternChanged, this, [this] {
        showFault(m_search->fault());
        m_view->setPattern(m_search->pattern());
    });
    connect(m_search, &PatternEdit::entered, m_view, qOverload<>(&QWidget::setFocus));
    connect(m_search, &PatternEdit::escaped, m_view, qOverload<>(&QWidget::setFocus));
}

bool FlamePanel::isBusy() const
{
    return ChartPanel::isBusy() || m_view->isBusy();
}

void FlamePanel::takeSettings(const Panel &other)
{
    ChartPanel::takeSettings(other);
    m_search->setText(static_cast<const FlamePanel &>(other).m_search->text());
}

// The labels of a zoom are names of the trace on screen.
const ViewState &FlamePanel::focusedState() const
{
    return m_view->focus().labels.empty() ? viewport().state() : shownState();
}

TableMaker FlamePanel::tableMaker()
{
    return [state = focusedState(), direction = m_view->direction(),
            focus = m_view->focus()](const std::stop_token &stop) {
        if (!knowsNesting(*state.trace))
            return profileTable(state.trace, state.scope(), ProfileBy::Name, nullptr, stop, state.metric);
        // Top-down, every path has its row. Bottom-up, that could be many times as many.
        const double narrowest = direction == FlameDirection::TopDown ? 0 : 1e-4;
        return flameTable(
            std::make_shared<FlameLayout>(runFlameTree(state, state.scope(), stop), direction, focus, narrowest, stop),
            metricsOf(*state.trace)[state.metric]);
    };
}

PictureMaker FlamePanel::pictureMaker()
{
    return [state = focusedState(), choices = FlameChoices{m_view->direction(), m_view->focus(), m_search->pattern()}](
               QSize size, qreal, const PictureStyle &style) {
        return chosenFlamePicture(style.appliedTo(state), size, choices);
    };
}

ChartPanel::Query FlamePanel::query(const Scope &scope)
{
    return [this, state = viewport().state(), scope](const std::stop_token &stop) {
        const std::shared_ptr<const FlameTree> tree = runFlameTree(state, scope, stop);
        const auto show = [this, tree, look = runFlameLook(state)] {
            m_tree = tree;
            m_view->setTree(tree, look);
            markSelection();
        };
        return ChartContent{show, tree->total(rootNode).weight > 0 ? QString() : flameEmptyText(state),
                            profileNotes(*state.trace, scope.lanes, state.metric)};
    };
}

void FlamePanel::showMatches()
{
    const std::optional<FlameMatches> &matches = m_view->matches();
    m_matches->setText(matches ? matchText(shownState(), m_view->frames()->tree(), *matches) : QString());
}

void FlamePanel::markSelection()
{
    const auto *state = std::get_if<State>(&shownState().selection);
    m_view->setSelectedNode(state != nullptr && m_tree
                                ? nodeOfPath(*m_tree, profiledPath(*shownState().trace, *state, shownState().metric))
                                : std::nullopt);
}

Search FlamePanel::longestSearchIn(std::uint32_t frame) const
{
    return [trace = shownState().trace, scope = shownScope(), metric = shownState().metric, layout = m_view->frames(),
            frame](const std::stop_token &) {
        const std::optional<State> longest = longestInFrame(*trace, scope, *layout, layout->frames()[frame], metric);
        return longest ? Selection(*longest) : Selection();
    };
}

void FlamePanel::lead(std::uint32_t frame, Lead how)
{
    if (frame != 0 && viewport().trace().stateCount > 0)
        leadTo(longestSearchIn(frame), how);
}

SourceRequest FlamePanel::currentSource() const
{
    const std::uint32_t frame = m_view->currentFrame().value_or(0);
    if (frame == 0)
        return {};
    const FlameLayout &layout = *m_view->frames();
    const FlameNode &node = layout.tree().nodes()[layout.frames()[frame].node];
    // Bottom-up, the calls that a caller's frame counts are those of another name.
    const bool isCaller = layout.direction() == FlameDirection::BottomUp && layout.frames()[frame].row > 1;
    return summedSource(shownState().trace, {.name = node.label, .path = node.tag},
                        isCaller ? Search([](const std::stop_token &) { return Selection(); })
                                 : longestSearchIn(frame));
}

} // namespace wideshot
