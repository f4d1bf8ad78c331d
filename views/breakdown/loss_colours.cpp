#include "views/breakdown/loss_colours.h"

#include "views/common/palette.h"
#include "views/common/qt_text.h"

#include <QPainter>

#include <algorithm>
#include <cmath>

namespace wideshot {

QRgb timePartColour(TimePart part, const Theme &theme)
{
    switch (part) {
    case TimePart::Productive:
        return Palette::categoryColour(Category::Computation, theme);
    case TimePart::Communication:
        return Palette::categoryColour(Category::Communication, theme);
    case TimePart::Waiting:
        return Palette::categoryColour(Category::Synchronization, theme);
    case TimePart::Insufficient:
        if (theme.isPrintSafe)
            return Palette::categoryColour(Category::Io, theme);
        return theme.isDark ? 0xffc9c2f0 : 0xff433a78;
    case TimePart::Idle: // further from the background than on the timeline, or a bar would seem to end early
        if (theme.isPrintSafe)
            return theme.isDark ? 0xff3a3d42 : 0xff8b8e93;
        return theme.isDark ? 0xff4d545f : 0xffc9ced6;
    }
    return 0;
}

QString timePartName(TimePart part)
{
    return plainText(Division{.knowsWaiting = false}.titleOf(part));
}

void paintStackedBar(QPainter &painter, const QRectF &area, std::span<const BarSegment> segments, double whole)
{
    double sum = 0;
    for (const BarSegment &segment : segments)
        sum += std::max(0.0, segment.amount);
    if (sum <= 0)
        return;
    const double scale = area.width() / std::max(sum, whole);
    double done = 0;
    for (const BarSegment &segment : segments) {
        const double left = std::round(area.left() + (done * scale));
        done += std::max(0.0, segment.amount);
        const double right = std::round(area.left() + (done * scale));
        if (right > left)
            painter.fillRect(QRectF(left, area.top(), right - left, area.height()), QColor(segment.colour));
    }
}

void paintStackedBar(QPainter &painter, const QRectF &area, const PartTimes &times, const Theme &theme, double whole)
{
    std::array<BarSegment, timePartCount> segments;
    for (std::size_t part = 0; part < timePartCount; ++part)
        segments.at(part) = {static_cast<double>(times.at(part)), timePartColour(timeParts.at(part), theme)};
    paintStackedBar(painter, area, segments, whole);
}

} // namespace wideshot
