#include "views/panel/controls.h"

#include "views/common/plain_lines.h"

#include <QAction>
#include <QBoxLayout>
#include <QButtonGroup>
#include <QKeyEvent>
#include <QStyle>
#include <QToolButton>

namespace wideshot {
namespace {

// While it has the focus, its action's keys are its own. The timeline has some of the same, and Qt would obey neither.
class ActionButton : public QToolButton
{
protected:
    bool event(QEvent *event) override
    {
        const bool isKey = event->type() == QEvent::ShortcutOverride || event->type() == QEvent::KeyPress;
        const QAction *action = defaultAction();
        if (!isKey || action == nullptr || action->shortcutContext() != Qt::WidgetShortcut ||
            !action->shortcuts().contains(QKeySequence(static_cast<QKeyEvent *>(event)->key())))
            return QToolButton::event(event);
        event->accept();
        if (event->type() == QEvent::KeyPress)
            click();
        return true;
    }
};

} // namespace

QLabel *plainLabel(const QString &text, const char *role)
{
    auto *label = new QLabel;
    label->setTextFormat(Qt::PlainText);
    label->setText(plainLines(text));
    setRole(*label, role);
    return label;
}

QToolButton *toolButton(QAction *action)
{
    if (!action->shortcut().isEmpty()) {
        action->setToolTip(
            QStringLiteral("%1 (%2)").arg(action->iconText(), action->shortcut().toString(QKeySequence::NativeText)));
    }
    action->setIconVisibleInMenu(false);
    QToolButton *button = toolButton();
    setAction(*button, action);
    return button;
}

void setAction(QToolButton &button, QAction *action)
{
    button.setDefaultAction(action);
    button.setAccessibleName(action->iconText());
    button.setPopupMode(QToolButton::InstantPopup); // an action with a menu has changed it
}

QToolButton *toolButton()
{
    auto *button = new ActionButton;
    button->setAutoRaise(true);
    button->setIconSize({16, 16});
    return button;
}

QWidget *choiceButtons(QButtonGroup &group, const QStringList &texts, const QStringList &toolTips)
{
    auto *row = new QWidget;
    auto *layout = new QHBoxLayout(row);
    layout->setContentsMargins({});
    layout->setSpacing(2);
    for (int id = 0; id < texts.size(); ++id) {
        auto *button = new QToolButton;
        button->setText(menuText(texts[id]));
        if (id < toolTips.size())
            button->setToolTip(plainToolTip(toolTips[id]));
        button->setCheckable(true);
        button->setChecked(id == 0);
        setRole(*button, "choice");
        group.addButton(button, id);
        layout->addWidget(button);
    }
    return row;
}

void setRole(QWidget &widget, const char *role)
{
    const QVariant before = widget.property("role");
    const QString wanted = QLatin1String(role);
    if (before == wanted)
        return;
    widget.setProperty("role", wanted);
    if (widget.testAttribute(Qt::WA_WState_Polished)) {
        widget.style()->unpolish(&widget);
        widget.style()->polish(&widget);
    }
}

ElidedLabel::ElidedLabel()
{
    setTextFormat(Qt::PlainText);
    setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    setRole(*this, "muted");
}

void ElidedLabel::setFullText(const QString &text)
{
    m_fullText = plainLines(text);
    QString shown = fontMetrics().elidedText(m_fullText, Qt::ElideRight, contentsRect().width());
    if (const qsizetype cut = std::max(shown.lastIndexOf(u", "), shown.lastIndexOf(u": "));
        m_dropsClauses && shown != m_fullText && cut > 0)
        shown.truncate(cut);
    setText(shown);
    setToolTip(shown == m_fullText ? QString() : plainToolTip(m_fullText));
}

void ElidedLabel::resizeEvent(QResizeEvent *event)
{
    QLabel::resizeEvent(event);
    setFullText(m_fullText);
}

} // namespace wideshot
