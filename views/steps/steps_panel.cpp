#include "views/steps/steps_panel.h"

#include "views/common/qt_text.h"
#include "views/common/viewport.h"
#include "views/histogram/name_chooser.h"
#include "views/panel/controls.h"
#include "views/panel/icons.h"
#include "views/steps/steps_canvas.h"
#include "views/steps/steps_picture.h"

#include <QAction>
#include <QToolButton>

namespace wideshot {

StepsPanel::StepsPanel(Viewport &viewport)
    : AreaPanel(viewport, tr("Step Times")), m_canvas(new StepsCanvas(viewport)), m_chooser(new NameChooser(viewport))
{
    setCanvas(m_canvas);
    m_chooser->setPlaceholderText(tr("Name of a step: automatic"));
    m_chooser->setToolTip(tr("Type any part of a name, to take each of its states for a step."));
    m_chooser->setFixedWidth(36 * fontMetrics().averageCharWidth());
    addControl(m_chooser);
    makeActions();
    offerTable();
    offerPicture();

    connect(m_chooser, &NameChooser::nameChosen, this, [this] { chooseName(m_chooser->name()); });
    connect(m_canvas, &StepsCanvas::stepActivated, this,
            [this](std::size_t index) { reveal(m_steps->steps[index].range, m_steps->steps[index].busiestLane); });
}

void StepsPanel::makeActions()
{
    m_nextSlow = addAction(icon("warning"), tr("Next Slow Step"), m_canvas, &StepsCanvas::activateNextSlow);
    m_nextSlow->setShortcut(Qt::Key_PageDown);
    m_nextSlow->setShortcutContext(Qt::WidgetWithChildrenShortcut);
    addButton(m_nextSlow);
    for (QAction *action : m_canvas->actions())
        addButton(action);
    addActions(m_canvas->actions());
    m_automatic = addAction(icon("reset"), tr("Find the Steps Automatically"), this, [this] { chooseName({}); });
    m_automatic->setEnabled(false);
    addControl(toolButton(m_automatic));
}

bool StepsPanel::isBusy() const
{
    return AreaPanel::isBusy() || m_chooser->isBusy();
}

void StepsPanel::takeSettings(const Panel &other)
{
    if (const auto name = m_chooser->namesakeOf(*static_cast<const StepsPanel &>(other).m_chooser))
        chooseName(name);
}

void StepsPanel::chooseName(std::optional<NameId> name)
{
    m_chooser->setName(name);
    m_automatic->setEnabled(name.has_value());
    recompute();
}

TableMaker StepsPanel::tableMaker()
{
    return
        [trace = viewport().state().trace, scope = scope(), names = m_chooser->nameSet()](const std::stop_token &stop) {
            return stepsTable(
                trace, std::make_shared<const Steps>(findSteps(*trace, scope, names ? &*names : nullptr, {}, stop)));
        };
}

PictureMaker StepsPanel::pictureMaker()
{
    return [state = viewport().state(), scope = scope(), names = m_chooser->nameSet()](QSize size, qreal pixelRatio,
                                                                                       const PictureStyle &style) {
        return stepsPictureOf(style.appliedTo(state), scope, size, {.pixelRatio = pixelRatio, .names = names});
    };
}

ChartPanel::Query StepsPanel::query(const Scope &scope)
{
    return [this, trace = viewport().state().trace, scope, names = m_chooser->nameSet()](const std::stop_token &stop) {
        const auto steps = std::make_shared<const Steps>(findSteps(*trace, scope, names ? &*names : nullptr, {}, stop));
        const auto show = [this, steps] { showSteps(steps); };
        if (steps->steps.empty())
            return ChartContent{show, plainText(steps->notes.front())};
        return ChartContent{.show = show, .notes = steps->notes};
    };
}

void StepsPanel::showSteps(std::shared_ptr<const Steps> steps)
{
    m_steps = std::move(steps);
    m_nextSlow->setEnabled(std::ranges::any_of(m_steps->steps, &StepTimes::isSlow));
    m_canvas->setSteps(shownState().trace, m_steps, keepsPlace());
}

} // namespace wideshot
