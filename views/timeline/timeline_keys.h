#pragma once

#include <QElapsedTimer>
#include <QObject>
#include <QTimer>

#include <array>

class QKeyEvent;

namespace wideshot {

class LaneCanvas;

// The keyboard in the timeline's window: W, A, S and D by their place on it, which zoom and pan for as long as they
// are held; and the rule that text fields and lists keep their own keys.
class TimelineKeys : public QObject
{
    Q_OBJECT

public:
    explicit TimelineKeys(LaneCanvas &canvas);

protected:
    bool eventFilter(QObject *watched, QEvent *event) override;

private:
    bool handleKey(QWidget &receiver, QKeyEvent &event);
    void setHeld(std::size_t key, bool isHeld);
    [[nodiscard]] bool isAnyHeld() const;
    void advance(double seconds);

    LaneCanvas &m_canvas;
    std::array<bool, 4> m_isHeld{}; // W, A, S, D
    QTimer m_tick;
    QElapsedTimer m_clock;
};

} // namespace wideshot
