#include "views/common/fill_rects.h"

#include <QHashFunctions>
#include <QPaintEngine>
#include <QPainter>
#include <QPainterPath>

namespace wideshot {

void fillRects(QPainter &painter, std::span<const QRectF> rects, const QColor &colour)
{
    if (rects.empty())
        return;
    if (painter.paintEngine()->type() == QPaintEngine::Raster) {
        for (const QRectF &rect : rects)
            painter.fillRect(rect, colour);
        return;
    }
    // A recording may be played on an image. Qt sorts each row's edges into a tree that it does not balance, so from
    // left to right they would take seconds.
    std::vector<QRectF> ordered(rects.begin(), rects.end());
    if (painter.paintEngine()->type() == QPaintEngine::Picture)
        std::ranges::sort(ordered, {}, [](const QRectF &rect) { return std::pair(qHash(rect.x()), rect.y()); });
    QPainterPath shape;
    shape.setFillRule(Qt::WindingFill);
    for (const QRectF &rect : ordered)
        shape.addRect(rect);
    painter.fillPath(shape, colour);
}

} // namespace wideshot
