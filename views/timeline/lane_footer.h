#pragma once

#include <QWidget>

#include <memory>

class QLabel;
class QToolButton;

namespace wideshot {

class LaneCanvas;
class LaneLayout;
class TimelineActions;

// A line below the lanes while some are hidden, squeezed or out of sight. It says so, and offers the way out.
class LaneFooter : public QWidget
{
public:
    LaneFooter(LaneCanvas &canvas, TimelineActions &commands, QWidget *parent);

protected:
    void paintEvent(QPaintEvent *event) override;

private:
    void refresh();

    LaneCanvas &m_canvas;
    QLabel *m_text;
    QToolButton *m_showAll;
    QToolButton *m_fit;
    std::shared_ptr<const LaneLayout> m_layout; // the one described
};

} // namespace wideshot
