#pragma once

#include <QKeySequence>
#include <QObject>
#include <QPoint>

#include <functional>

class QAction;
class QWidget;

namespace wideshot {

// The keys of a chart. While it has the focus they are its own, though the timeline has most of them too.
class ChartKeys : public QObject
{
public:
    // A child of the chart. An arrow key calls step() with -1, 0 or 1 in each direction.
    ChartKeys(QWidget *chart, std::function<void(QPoint)> step);

    // Each gives the chart an action, for its key and for a menu or a button.
    QAction *addReveal(const QString &text, std::function<void()> run);
    QAction *addZoomIn(std::function<void()> run);
    QAction *addZoomOut(std::function<void()> run);
    QAction *addWhole(std::function<void()> run);
    // Up and Down go to whatever is around the chart.
    void leaveVerticalArrows() { m_takesVerticalArrows = false; }

protected:
    bool eventFilter(QObject *watched, QEvent *event) override;

private:
    QAction *add(const char *iconName, const QString &text, const QList<QKeySequence> &keys, std::function<void()> run);

    QWidget *m_chart;
    std::function<void(QPoint)> m_step;
    bool m_takesVerticalArrows = true;
};

// Shows rich text as a tooltip beside a point of the chart, and gives it to screen readers: the keyboard's hover.
void describeAt(QWidget &chart, QPoint point, const QString &richText);

} // namespace wideshot
