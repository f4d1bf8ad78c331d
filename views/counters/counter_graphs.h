#pragma once

#include <QWidget>

namespace wideshot {

class Viewport;

// The viewport's counter graphs, under a bar from which they are chosen. Put it under the timeline, at the same left
// and width, in a splitter. It asks for the height that its graphs need, takes no more, and scrolls in less.
// In a run without counters it hides itself.
class CounterGraphs : public QWidget
{
    Q_OBJECT

public:
    explicit CounterGraphs(Viewport &viewport, QWidget *parent = nullptr);

    // Opens the list of the run's counters, as the bar's button does.
    void chooseCounters();

    [[nodiscard]] QSize sizeHint() const override;
};

} // namespace wideshot
