#include "views/panel/pattern_edit.h"

#include "views/common/qt_text.h"
#include "views/panel/controls.h"
#include "views/panel/icons.h"

#include <QKeyEvent>

namespace wideshot {

PatternEdit::PatternEdit(const QString &placeholder, const char *iconName)
{
    setPlaceholderText(placeholder);
    setAcceptDrops(false); // a dropped file is for the window to open
    setToolTip(tr("Text or a regular expression. Case counts once there is a capital letter."));
    addAction(icon(iconName, QPalette::PlaceholderText), LeadingPosition);
    QAction *clearing = addAction(icon("close", QPalette::PlaceholderText), TrailingPosition);
    clearing->setText(tr("Clear"));
    clearing->setVisible(false);
    connect(clearing, &QAction::triggered, this, &QLineEdit::clear);
    connect(this, &QLineEdit::textChanged, this, [this, clearing] {
        clearing->setVisible(!text().isEmpty());
        parse();
    });
}

void PatternEdit::parse()
{
    m_pattern.reset();
    m_fault.clear();
    try {
        if (!text().isEmpty())
            m_pattern.emplace(text().toStdString());
    } catch (const PatternError &error) {
        m_fault = plainText(error.what());
    }
    setRole(*this, m_fault.isEmpty() ? "" : "error");
    setAccessibleDescription(m_fault);
    Q_EMIT patternChanged();
}

bool PatternEdit::event(QEvent *event)
{
    if (event->type() != QEvent::KeyPress && event->type() != QEvent::ShortcutOverride)
        return QLineEdit::event(event);
    const auto &key = static_cast<QKeyEvent &>(*event);
    if (key.key() != Qt::Key_Escape && key.key() != Qt::Key_Return && key.key() != Qt::Key_Enter)
        return QLineEdit::event(event);
    event->accept();
    if (event->type() == QEvent::ShortcutOverride)
        return true;
    if (key.key() == Qt::Key_Escape) {
        clear();
        Q_EMIT escaped();
    } else {
        Q_EMIT entered(key.modifiers().testFlag(Qt::ShiftModifier));
    }
    return true;
}

} // namespace wideshot
