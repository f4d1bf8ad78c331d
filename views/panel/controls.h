#pragma once

#include <QLabel>

class QAction;
class QButtonGroup;
class QToolButton;

// The small widgets that panels and pages are made of. The style sheet tells them apart by their "role" property.
namespace wideshot {

// Its text is never taken for markup.
[[nodiscard]] QLabel *plainLabel(const QString &text, const char *role = "");
// Shows the action's icon, and gives it a tooltip with its name and key.
[[nodiscard]] QToolButton *toolButton(QAction *action);
[[nodiscard]] QToolButton *toolButton();
void setAction(QToolButton &button, QAction *action);
// A row of buttons that join the group, with ids from 0. The first is checked.
[[nodiscard]] QWidget *choiceButtons(QButtonGroup &group, const QStringList &texts, const QStringList &toolTips = {});
void setRole(QWidget &widget, const char *role);

// One muted line that takes the room there is, and has all its text in a tooltip.
class ElidedLabel : public QLabel
{
public:
    ElidedLabel();

    void setFullText(const QString &text);
    [[nodiscard]] QString fullText() const { return m_fullText; }
    // Then a text that is too long loses what follows a comma or a colon, and is not cut within a number.
    void setDropsClauses(bool drops) { m_dropsClauses = drops; }

protected:
    void resizeEvent(QResizeEvent *event) override;

private:
    QString m_fullText;
    bool m_dropsClauses = false;
};

} // namespace wideshot
