#include "views/chart/chart_keys.h"

#include "views/panel/icons.h"

#include <QAction>
#include <QKeyEvent>
#include <QTextDocumentFragment>
#include <QToolTip>
#include <QWidget>

namespace wideshot {

ChartKeys::ChartKeys(QWidget *chart, std::function<void(QPoint)> step)
    : QObject(chart), m_chart(chart), m_step(std::move(step))
{
    chart->setFocusPolicy(Qt::StrongFocus);
    chart->installEventFilter(this);
}

QAction *ChartKeys::addReveal(const QString &text, std::function<void()> run)
{
    return add("locate", text, {Qt::Key_Return, Qt::Key_Enter}, std::move(run));
}

QAction *ChartKeys::addZoomIn(std::function<void()> run)
{
    return add("zoom-in", tr("Zoom &In"), {Qt::Key_Plus, Qt::Key_Equal}, std::move(run));
}

QAction *ChartKeys::addZoomOut(std::function<void()> run)
{
    return add("zoom-out", tr("Zoom &Out"), {Qt::Key_Minus, Qt::Key_Backspace}, std::move(run));
}

QAction *ChartKeys::addWhole(std::function<void()> run)
{
    return add("whole", tr("Show A&ll"), {Qt::Key_Home}, std::move(run));
}

QAction *ChartKeys::add(const char *iconName, const QString &text, const QList<QKeySequence> &keys,
                        std::function<void()> run)
{
    auto *action = new QAction(icon(iconName), text, this);
    action->setShortcuts(keys);
    action->setShortcutContext(Qt::WidgetShortcut);
    action->setIconVisibleInMenu(false);
    connect(action, &QAction::triggered, this, std::move(run));
    m_chart->addAction(action);
    return action;
}

bool ChartKeys::eventFilter(QObject * /*watched*/, QEvent *event)
{
    if (event->type() != QEvent::KeyPress && event->type() != QEvent::ShortcutOverride)
        return false;
    const auto &press = static_cast<QKeyEvent &>(*event);
    if (press.modifiers().testAnyFlags(Qt::ControlModifier | Qt::AltModifier | Qt::MetaModifier))
        return false;
    const auto isKey = [&](Qt::Key key) { return press.key() == key ? 1 : 0; };
    const QPoint step(isKey(Qt::Key_Right) - isKey(Qt::Key_Left),
                      m_takesVerticalArrows ? isKey(Qt::Key_Down) - isKey(Qt::Key_Up) : 0);
    const QList<QAction *> actions = m_chart->actions();
    const auto action = std::ranges::find_if(
        actions, [&](const QAction *each) { return each->shortcuts().contains(QKeySequence(press.key())); });
    if (step.isNull() && action == actions.end())
        return false;
    event->accept();
    if (event->type() == QEvent::ShortcutOverride)
        return true;
    if (!step.isNull())
        m_step(step);
    else if ((*action)->isEnabled())
        (*action)->trigger();
    return true;
}

void describeAt(QWidget &chart, QPoint point, const QString &richText)
{
    chart.setAccessibleDescription(QTextDocumentFragment::fromHtml(richText).toPlainText());
    QToolTip::showText(chart.mapToGlobal(point), richText, &chart);
}

} // namespace wideshot
