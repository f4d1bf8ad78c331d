#include "views/common/fill_rects.h"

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
    QPainterPath shape;
    shape.setFillRule(Qt::WindingFill);
    for (const QRectF &rect : rects)
        shape.addRect(rect);
    painter.fillPath(shape, colour);
}

} // namespace wideshot
