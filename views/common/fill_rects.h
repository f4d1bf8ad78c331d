#pragma once

#include <QColor>
#include <QRectF>

#include <span>

class QPainter;

namespace wideshot {

// Quick on a screen, and in a vector file one shape, which is small and shows no seams.
void fillRects(QPainter &painter, std::span<const QRectF> rects, const QColor &colour);

} // namespace wideshot
