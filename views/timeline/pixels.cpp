#include "views/timeline/pixels.h"

#include <algorithm>
#include <cmath>

namespace wideshot {
namespace {

void cover(QRgb &pixel, QRgb colour, double part)
{
    pixel = mix(pixel, colour, static_cast<unsigned>(static_cast<int>(part * (qAlpha(colour) + 1))));
}

// The pixel that a position lies in, held to [0, limit].
int pixelWithin(double position, int limit)
{
    return static_cast<int>(std::clamp<double>(position, 0, limit));
}

} // namespace

void Pixels::fill(const QRect &rect, QRgb colour) const
{
    const QRect inside = rect & QRect(0, 0, width, height);
    for (int y = inside.top(); y <= inside.bottom(); ++y) {
        for (int x = inside.left(); x <= inside.right(); ++x)
            cover(line(y)[x], colour, 1);
    }
}

void Pixels::tintLine(int y, std::span<const std::uint16_t> amounts, QRgb colour) const
{
    QRgb *pixel = line(y);
    for (std::size_t x = 0; x < amounts.size(); ++x)
        pixel[x] = mix(pixel[x], colour, amounts[x]);
}

void Pixels::stroke(QLineF segment, double thickness, int dashLength, QRgb colour) const
{
    // From here on, x is the axis along which the line runs further, and grows.
    const bool isSteep = std::abs(segment.dy()) > std::abs(segment.dx());
    if (isSteep)
        segment = {segment.p1().transposed(), segment.p2().transposed()};
    if (segment.dx() < 0)
        segment = {segment.p2(), segment.p1()};
    if (segment.dx() == 0)
        return;
    const std::ptrdiff_t xStride = isSteep ? width : 1;
    const std::ptrdiff_t yStride = isSteep ? 1 : width;
    const int xLimit = isSteep ? height : width;
    const int yLimit = isSteep ? width : height;

    const double slope = segment.dy() / segment.dx();
    const double across = thickness * std::sqrt(1 + slope * slope);
    const int lastX = pixelWithin(segment.x2() + 0.5, xLimit);
    for (int x = pixelWithin(segment.x1() + 0.5, xLimit); x < lastX; ++x) {
        if (dashLength > 0 && x % (dashLength * 3 / 2) >= dashLength)
            continue;
        const double low = segment.y1() + (x + 0.5 - segment.x1()) * slope - across / 2;
        const double high = std::min<double>(low + across, yLimit);
        for (int y = pixelWithin(low, yLimit); y < high; ++y)
            cover(data[x * xStride + y * yStride], colour, std::min<double>(high, y + 1) - std::max<double>(low, y));
    }
}

void Pixels::fillTriangle(const std::array<QPointF, 3> &corners, QRgb colour) const
{
    std::array<QPointF, 3> inwards; // from each side, of length 1
    for (std::size_t side = 0; side < 3; ++side) {
        const QPointF along = corners[(side + 1) % 3] - corners[side];
        const QPointF normal = QPointF(-along.y(), along.x()) / std::sqrt(QPointF::dotProduct(along, along));
        inwards[side] = QPointF::dotProduct(normal, corners[(side + 2) % 3] - corners[side]) > 0 ? normal : -normal;
    }
    const auto [left, right] = std::minmax({corners[0].x(), corners[1].x(), corners[2].x()});
    const auto [top, bottom] = std::minmax({corners[0].y(), corners[1].y(), corners[2].y()});
    const int lastX = pixelWithin(right + 1, width);
    const int lastY = pixelWithin(bottom + 1, height);
    for (int y = pixelWithin(top, height); y < lastY; ++y) {
        for (int x = pixelWithin(left, width); x < lastX; ++x) {
            double depth = 0.5;
            for (std::size_t side = 0; side < 3; ++side)
                depth = std::min(depth, QPointF::dotProduct(inwards[side], QPointF(x + 0.5, y + 0.5) - corners[side]));
            cover(line(y)[x], colour, std::max(0.0, depth + 0.5));
        }
    }
}

} // namespace wideshot
