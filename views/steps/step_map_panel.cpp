#include "views/steps/step_map_panel.h"

#include "model/analysis/roles.h"
#include "views/common/qt_text.h"
#include "views/common/viewport.h"
#include "views/histogram/name_chooser.h"
#include "views/panel/controls.h"
#include "views/panel/icons.h"
#include "views/panel/paged_panel.h"
#include "views/steps/step_map_canvas.h"
#include "views/steps/steps_panel.h"
#include "views/steps/steps_picture.h"

#include <QAction>
#include <QScopedValueRollback>
#include <QToolButton>

namespace wideshot {

StepMapPanel::StepMapPanel(Viewport &viewport)
    : AreaPanel(viewport, tr("Rank by Step")), m_canvas(new StepMapCanvas(viewport)),
      m_chooser(new NameChooser(viewport)),
      m_durations(addAction(icon("reset"), tr("Show the Whole Step"), this, [this] { chooseName({}); }))
{
    setCanvas(m_canvas);
    m_chooser->setPlaceholderText(tr("Time in: the whole step"));
    m_chooser->setToolTip(tr("Type any part of the name of a function, an operator or a kernel, or select a state."));
    m_chooser->setFixedWidth(36 * fontMetrics().averageCharWidth());
    addControl(m_chooser);
    m_durations->setEnabled(false);
    addControl(toolButton(m_durations));
    for (QAction *action : m_canvas->actions())
        addButton(action);
    addActions(m_canvas->actions());
    offerTable();
    offerPicture();

    connect(m_chooser, &NameChooser::nameChosen, this, [this] { chooseName(m_chooser->name()); });
    connect(&viewport, &Viewport::selectionChanged, this, &StepMapPanel::followSelectedState);
    connect(m_canvas, &StepMapCanvas::placeChosen, this, &StepMapPanel::leadToPlace);
    followSelectedState();
}

bool StepMapPanel::isBusy() const
{
    return AreaPanel::isBusy() || m_chooser->isBusy() || m_canvas->isBusy() || m_finding.isRunning();
}

void StepMapPanel::takeSettings(const Panel &other)
{
    const auto &before = static_cast<const StepMapPanel &>(other);
    if (const auto name = m_chooser->namesakeOf(*before.m_chooser)) {
        chooseName(name);
        m_keepsName = before.m_keepsName;
    }
}

void StepMapPanel::chooseName(std::optional<NameId> name)
{
    m_keepsName = name.has_value();
    m_chooser->setName(name);
    m_durations->setEnabled(name.has_value());
    recompute();
}

// Ranks that wait for each other take equally long for a step, so a straggler shows only in the time of its function.
void StepMapPanel::followSelectedState()
{
    const auto *state = std::get_if<State>(&viewport().state().selection);
    if (m_keepsName || state == nullptr || m_chooser->name() == state->name ||
        isProfilerStep(viewport().trace().names[state->name].text))
        return;
    chooseName(state->name);
    m_keepsName = false;
}

TableMaker StepMapPanel::tableMaker()
{
    return
        [trace = viewport().state().trace, scope = scope(), names = m_chooser->nameSet()](const std::stop_token &stop) {
            return stepMapTable(
                trace, std::make_shared<const StepMap>(mapSteps(*trace, scope, names ? &*names : nullptr, {}, stop)));
        };
}

PictureMaker StepMapPanel::pictureMaker()
{
    return [state = viewport().state(), scope = scope(), names = m_chooser->nameSet(),
            window = m_canvas->shownWindow()](QSize size, qreal, const PictureStyle &style) {
        return stepMapPictureOf(style.appliedTo(state), scope, window, size, {.names = names});
    };
}

ChartPanel::Query StepMapPanel::query(const Scope &scope)
{
    return [this, trace = viewport().state().trace, scope, names = m_chooser->nameSet()](const std::stop_token &stop) {
        const auto map = std::make_shared<const StepMap>(mapSteps(*trace, scope, names ? &*names : nullptr, {}, stop));
        const auto show = [this, map] {
            m_map = map;
            m_canvas->setMap(shownState().trace, map);
        };
        if (map->rows.empty())
            return ChartContent{show, plainText(map->notes.front())};
        return ChartContent{.show = show, .notes = map->notes};
    };
}

// Where the rank lacks the step, it leads to when the others have it.
void StepMapPanel::leadToPlace(QPoint place)
{
    const LaneId lane = m_map->rows[place.y()].lane;
    m_finding.start(
        [trace = shownState().trace, index = m_map->index, lane,
         step = m_map->columns[place.x()]](const std::stop_token &) {
            const std::vector<StepWindow> windows = stepWindows(*trace, index->pattern, lane);
            const auto own = std::ranges::find(windows, step.number, &StepWindow::number);
            return own != windows.end() ? own->range : step.range;
        },
        [this, lane, map = m_map](TimeRange range) {
            const QScopedValueRollback leading(m_keepsName, true);
            if (map == m_map)
                reveal(range, lane);
        });
}

Panel *makeStepPages(Viewport &viewport)
{
    return new PagedPanel(viewport, StepsPanel::tr("Steps"), {new StepsPanel(viewport), new StepMapPanel(viewport)});
}

} // namespace wideshot
