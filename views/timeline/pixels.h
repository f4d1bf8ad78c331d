#pragma once

#include <QLineF>
#include <QRect>
#include <QRgb>

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

namespace wideshot {

// `amount` of 256 is all `to`.
[[nodiscard]] constexpr QRgb mix(QRgb from, QRgb to, unsigned amount)
{
    const unsigned rest = 256 - amount;
    const unsigned redAndBlue = ((from & 0xff00ffU) * rest + (to & 0xff00ffU) * amount) >> 8U;
    const unsigned green = ((from & 0xff00U) * rest + (to & 0xff00U) * amount) >> 8U;
    return 0xff000000U | (redAndBlue & 0xff00ffU) | (green & 0xff00U);
}

// The pixels of an RGB32 image, for threads that write to different lines.
// It draws the few shapes that a frame has thousands of, for which QPainter is too slow. They are clipped to the
// image, and take a colour with an alpha that is not premultiplied.
struct Pixels
{
    QRgb *data = nullptr;
    int width = 0;
    int height = 0;

    [[nodiscard]] QRgb *line(int y) const { return data + static_cast<std::ptrdiff_t>(y) * width; }

    void fill(const QRect &rect, QRgb colour) const;
    // Mixes each pixel of a line with an opaque colour, by its amount of 256.
    void tintLine(int y, std::span<const std::uint16_t> amounts, QRgb colour) const;
    // Antialiased; solid if `dashLength` is 0.
    void stroke(QLineF segment, double thickness, int dashLength, QRgb colour) const;
    // Antialiased, and meant for small ones.
    void fillTriangle(const std::array<QPointF, 3> &corners, QRgb colour) const;
};

} // namespace wideshot
