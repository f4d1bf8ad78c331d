#pragma once

#include "views/common/theme.h"

#include <QPixmap>
#include <QWidget>

#include <optional>

namespace wideshot {

// A widget that keeps its picture, and paints only the marks of pointer and keyboard over it as they move.
class ChartCanvas : public QWidget
{
public:
    void setTheme(const Theme &theme);
    // Rich text; empty where there is nothing.
    [[nodiscard]] virtual QString toolTipAt(QPoint point) const = 0;

protected:
    ChartCanvas();

    [[nodiscard]] const Theme &theme() const { return m_theme; }
    [[nodiscard]] std::optional<QPoint> pointer() const { return m_pointer; }
    // From the press of the left button to the pointer, once that has moved.
    [[nodiscard]] std::optional<QRect> dragged() const;
    // The picture is out of date.
    void redraw();

    virtual void paintChart(QPainter &painter) const = 0;
    virtual void paintMarks(QPainter &painter) const = 0;
    // By a click.
    virtual void chooseAt(QPoint point) = 0;
    // By a right click, before its menu.
    virtual void chooseForMenuAt(QPoint point) { chooseAt(point); }
    // By a double click, after chooseAt().
    virtual void activate() = 0;
    virtual void finishDrag(const QRect &area) = 0;

    bool event(QEvent *event) override;
    void paintEvent(QPaintEvent *event) override;
    void mousePressEvent(QMouseEvent *event) override;
    void mouseMoveEvent(QMouseEvent *event) override;
    void mouseReleaseEvent(QMouseEvent *event) override;
    void mouseDoubleClickEvent(QMouseEvent *event) override;

private:
    Theme m_theme = Theme::light();
    QPixmap m_picture;
    std::optional<QPoint> m_pointer;
    std::optional<QPoint> m_press;
};

} // namespace wideshot
