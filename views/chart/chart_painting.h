#pragma once

#include "views/chart/chart_text.h"
#include "views/common/theme.h"

#include <QRectF>

class QPainter;

// Pieces of painting that the charts share.
namespace wideshot {

// One line in the painter's font and pen, which lies against the point as `sides` says. Gives what it takes up.
QRectF drawLabel(QPainter &painter, QPointF point, Qt::Alignment sides, const QString &text);
[[nodiscard]] QRectF labelRect(const QPainter &painter, QPointF point, Qt::Alignment sides, const QString &text);

// `part` of the way from one colour to the other.
[[nodiscard]] QColor blend(const QColor &from, const QColor &to, float part);

// Just inside the rectangle.
void drawOutline(QPainter &painter, const QRectF &rect, const QColor &colour, double thickness = 1);
// What a drag covers.
void drawDragged(QPainter &painter, const QRectF &rect, const Theme &theme);

// Grid lines across a plot that reaches from 0 to `top`, with round labels to its left.
void paintAmountAxis(QPainter &painter, const Theme &theme, const QRectF &plot, double top, ChartUnit unit);

// In place of a chart that has nothing to show.
void paintEmptyText(QPainter &painter, const Theme &theme, const QRect &area, const QString &text);

} // namespace wideshot
