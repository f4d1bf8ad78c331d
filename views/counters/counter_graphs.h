#pragma once

#include <QWidget>

class QToolButton;

namespace wideshot {

class GraphCanvas;
class Viewport;

// The viewport's counter graphs, over a bar from which they are chosen. Put it under the timeline, at the same left
// and width. It asks for the height that its graphs need, within reason, and scrolls in less.
// In a run without counters it hides itself.
class CounterGraphs : public QWidget
{
    Q_OBJECT

public:
    explicit CounterGraphs(Viewport &viewport, QWidget *parent = nullptr);

    // Opens the list of the run's counters, as the bar's button does.
    void chooseCounters();
    // Whether a worker is still measuring what it should show.
    [[nodiscard]] bool isBusy() const;

    [[nodiscard]] QSize sizeHint() const override;

protected:
    void paintEvent(QPaintEvent *event) override;

private:
    void addCanvas();
    void followLayout();

    Viewport &m_viewport;
    std::size_t m_nameCount;
    QToolButton *m_button;
    GraphCanvas *m_canvas = nullptr; // null in a run without counters
};

} // namespace wideshot
