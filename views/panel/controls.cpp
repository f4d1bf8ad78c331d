#include "views/panel/controls.h"

#include "views/common/qt_text.h"

#include <QAction>
#include <QStyle>
#include <QToolButton>

namespace wideshot {

QLabel *plainLabel(const QString &text, const char *role)
{
    auto *label = new QLabel;
    label->setTextFormat(Qt::PlainText);
    label->setText(text);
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
    auto *button = new QToolButton;
    button->setDefaultAction(action);
    button->setAccessibleName(action->iconText());
    button->setAutoRaise(true);
    button->setIconSize({16, 16});
    button->setPopupMode(QToolButton::InstantPopup);
    return button;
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
    m_fullText = text;
    setText(fontMetrics().elidedText(text, Qt::ElideRight, contentsRect().width()));
    setToolTip(this->text() == text ? QString() : plainToolTip(text));
}

void ElidedLabel::resizeEvent(QResizeEvent *event)
{
    QLabel::resizeEvent(event);
    setFullText(m_fullText);
}

} // namespace wideshot
