#pragma once

#include <QLabel>

class QAction;
class QToolButton;

// The small widgets that panels and pages are made of. The style sheet tells them apart by their "role" property.
namespace wideshot {

// Its text is never taken for markup.
[[nodiscard]] QLabel *plainLabel(const QString &text, const char *role = "");
// Shows the action's icon, and gives it a tooltip with its name and key.
[[nodiscard]] QToolButton *toolButton(QAction *action);
void setRole(QWidget &widget, const char *role);

// One muted line that takes the room there is, and has all its text in a tooltip.
class ElidedLabel : public QLabel
{
public:
    ElidedLabel();

    void setFullText(const QString &text);
    [[nodiscard]] QString fullText() const { return m_fullText; }

protected:
    void resizeEvent(QResizeEvent *event) override;

private:
    QString m_fullText;
};

} // namespace wideshot
