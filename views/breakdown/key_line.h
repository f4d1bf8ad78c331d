#pragma once

#include "views/breakdown/scoped_breakdown.h"

#include <QWidget>

namespace wideshot {

class Viewport;
struct Theme;

// The legend of the stacked bars, and then the chosen interval's efficiencies as far as there is room.
void paintKeyLine(QPainter &painter, const QRect &area, const ChosenInterval &chosen, const Theme &theme);

// Shows that line, and explains each of its terms in a tooltip.
class KeyLine : public QWidget
{
    Q_OBJECT

public:
    explicit KeyLine(const Viewport &viewport);

    void setChosen(const ChosenInterval &chosen);
    [[nodiscard]] QSize sizeHint() const override;

protected:
    bool event(QEvent *event) override;
    void paintEvent(QPaintEvent *event) override;

private:
    const Viewport &m_viewport;
    ChosenInterval m_chosen;
};

} // namespace wideshot
