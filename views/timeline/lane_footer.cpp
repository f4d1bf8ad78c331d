#include "views/timeline/lane_footer.h"

#include "model/text.h"
#include "views/common/qt_text.h"
#include "views/common/viewport.h"
#include "views/panel/controls.h"
#include "views/timeline/lane_canvas.h"
#include "views/timeline/timeline_actions.h"

#include <QAction>
#include <QBoxLayout>
#include <QPainter>
#include <QToolButton>

namespace wideshot {
namespace {

QToolButton *linkTo(QAction *action)
{
    auto *button = new QToolButton;
    button->setText(action->iconText());
    button->setToolTip(action->shortcut().toString(QKeySequence::NativeText));
    button->setAutoRaise(true);
    button->setFocusPolicy(Qt::TabFocus);
    button->setFixedHeight(button->fontMetrics().height() + 6);
    setRole(*button, "link");
    QObject::connect(button, &QToolButton::clicked, action, &QAction::trigger);
    return button;
}

} // namespace

LaneFooter::LaneFooter(LaneCanvas &canvas, TimelineActions &commands, QWidget *parent)
    : QWidget(parent), m_canvas(canvas), m_text(plainLabel({}, "muted")),
      m_showAll(linkTo(commands.action(TimelineCommand::ShowAllLanes))),
      m_fit(linkTo(commands.action(TimelineCommand::FitAll)))
{
    auto *line = new QHBoxLayout(this);
    line->setContentsMargins(8, 1, 8, 0);
    line->setSpacing(8);
    line->addWidget(m_text);
    line->addWidget(m_fit);
    line->addWidget(m_showAll);
    line->addStretch();
    hide();
    // Queued, because showing this line lays the lanes out again.
    connect(&canvas, &LaneCanvas::pictureChanged, this, &LaneFooter::refresh, Qt::QueuedConnection);
}

void LaneFooter::refresh()
{
    const std::shared_ptr<const LaneLayout> lanes = m_canvas.frame().layout;
    if (std::exchange(m_layout, lanes) == lanes)
        return;
    const ViewState &state = m_canvas.viewport().state();
    const bool isSqueezed =
        state.lanes.fitsAll && LaneLayout(state, lanes->height(), lanes->pixelRatio(), false).maxScroll() > 0;
    const bool isCrowded = isSqueezed || lanes->maxScroll() > 0;
    const bool lacksSome = lanes->lanes().size() < state.trace->lanes.size();

    QString text = plainText(formatCountOf(state.trace->lanes.size(), "lane"));
    if (lacksSome)
        text = tr("%1 of %2 shown").arg(plainText(formatCount(std::ssize(lanes->lanes()))), text);
    m_text->setText(isSqueezed ? tr("%1, fitted to the height").arg(text) : text);
    m_fit->setText(isSqueezed ? tr("Taller Rows") : tr("Fit All Lanes"));
    m_fit->setVisible(isCrowded);
    m_showAll->setVisible(lacksSome);
    setVisible(isCrowded || lacksSome);
}

void LaneFooter::paintEvent(QPaintEvent * /*event*/)
{
    const Theme &theme = m_canvas.viewport().state().theme;
    QPainter painter(this);
    painter.fillRect(rect(), theme.gutter);
    painter.fillRect(0, 0, width(), 1, theme.border);
}

} // namespace wideshot
