#include "views/matrix/heat_scale.h"

#include "views/chart/chart_painting.h"
#include "views/common/fill_rects.h"

#include <QPainter>

#include <array>
#include <cmath>

namespace wideshot {

HeatScale::HeatScale(std::int64_t leastPositive, std::int64_t greatest, ChartUnit unit)
    : m_least(greatest / 100 > leastPositive ? leastPositive : 0), m_greatest(greatest), m_unit(unit),
      m_isLogarithmic(m_least > 0)
{
}

HeatScale HeatScale::between(std::int64_t least, std::int64_t greatest, ChartUnit unit)
{
    HeatScale scale(greatest, greatest, unit);
    scale.m_least = least;
    return scale;
}

double HeatScale::fractionOf(std::int64_t amount) const
{
    if (amount <= m_least)
        return 0;
    const auto value = static_cast<double>(amount);
    const auto least = static_cast<double>(m_least);
    const auto greatest = static_cast<double>(m_greatest);
    return isLogarithmic() ? std::log(value / least) / std::log(greatest / least)
                           : static_cast<double>(amount - m_least) / static_cast<double>(m_greatest - m_least);
}

int HeatScale::shadeOf(std::int64_t amount) const
{
    return std::min(shadeCount - 1, static_cast<int>(fractionOf(amount) * shadeCount));
}

QColor HeatScale::colourOf(int shade, const Theme &theme)
{
    using Stops = std::array<QRgb, 5>;
    constexpr Stops light{0xfde6b0, 0xf9b36a, 0xe9744c, 0xbb3a4b, 0x6a1b4d};
    constexpr Stops dark{0x46305e, 0x8a3a6b, 0xd05557, 0xf29150, 0xfde29a};
    // Yellow to blue, the one contrast of hue that most colour-blind readers see.
    constexpr Stops printLight{0xf7e97c, 0xbcbb6e, 0x738e8d, 0x2f5c8f, 0x0c2451};
    constexpr Stops printDark{0x1b3769, 0x35639a, 0x738e8d, 0xbcbb6e, 0xf7e97c};
    const Stops &onDark = theme.isPrintSafe ? printDark : dark;
    const Stops &onLight = theme.isPrintSafe ? printLight : light;
    const Stops &stops = theme.isDark ? onDark : onLight;
    const float place = static_cast<float>(shade) * (stops.size() - 1) / (shadeCount - 1);
    const std::size_t stop = std::min(static_cast<std::size_t>(place), stops.size() - 2);
    return blend(stops.at(stop), stops.at(stop + 1), place - static_cast<float>(stop));
}

QColor HeatScale::unknownColour(const Theme &theme)
{
    return blend(theme.border, theme.mutedText, 0.35F);
}

void HeatScale::fillUnknown(QPainter &painter, const Theme &theme, std::span<const QRectF> cells)
{
    constexpr double pitch = 6;
    fillRects(painter, cells, unknownColour(theme));
    QList<QLineF> strokes;
    for (const QRectF &cell : cells) {
        // Along each, x + y is a multiple of the pitch, so that neighbours join up.
        const double first = std::floor((cell.left() + cell.top()) / pitch) + 1;
        for (int stroke = 0; (first + stroke) * pitch < cell.right() + cell.bottom(); ++stroke) {
            const double sum = (first + stroke) * pitch;
            const double left = std::max(cell.left(), sum - cell.bottom());
            const double right = std::min(cell.right(), sum - cell.top());
            strokes.append({left, sum - left, right, sum - right});
        }
    }
    painter.save();
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(QPen(withAlpha(theme.background, 0.7F), 1, Qt::SolidLine, Qt::FlatCap));
    painter.drawLines(strokes);
    painter.restore();
}

// Round amounts between the ends.
std::vector<std::int64_t> HeatScale::ticks(int most) const
{
    std::vector<std::int64_t> amounts;
    if (isLogarithmic()) {
        const std::int64_t factor = m_unit == ChartUnit::Bytes ? 4 : 10;
        for (std::int64_t amount = 1; amount <= m_greatest / factor;)
            amounts.push_back(amount *= factor);
        return amounts;
    }
    const std::int64_t step = roundAmount(static_cast<double>(m_greatest - m_least) / std::max(most, 1), m_unit);
    for (std::int64_t number = (m_least / step) + 1; number <= m_greatest / step; ++number)
        amounts.push_back(number * step);
    return amounts;
}

void HeatScale::paint(QPainter &painter, const Theme &theme, const QRect &bar) const
{
    const auto yOf = [&](double fraction) { return bar.bottom() + 1 - std::round(fraction * bar.height()); };
    for (int shade = 0; shade < shadeCount; ++shade) {
        const double top = yOf((shade + 1.0) / shadeCount);
        painter.fillRect(QRectF(bar.left(), top, bar.width(), yOf(1.0 * shade / shadeCount) - top),
                         colourOf(shade, theme));
    }
    const int lineHeight = painter.fontMetrics().height();
    const double left = bar.right() + 7;
    painter.setPen(theme.mutedText);
    const double top =
        drawLabel(painter, {left, yOf(1) - 3}, Qt::AlignLeft | Qt::AlignTop, amountText(m_greatest, m_unit)).bottom();
    double bottom =
        drawLabel(painter, {left, yOf(0) + 3}, Qt::AlignLeft | Qt::AlignBottom, tickText(m_least, m_unit)).top();
    for (const std::int64_t amount : ticks(std::min(8, bar.height() / (2 * lineHeight)))) {
        const double y = yOf(fractionOf(amount));
        if (y + (0.6 * lineHeight) > bottom || y - (0.6 * lineHeight) < top)
            continue;
        painter.fillRect(QRectF(bar.right() + 1, y, 3, 1), theme.mutedText);
        bottom = drawLabel(painter, {left, y}, Qt::AlignLeft, tickText(amount, m_unit)).top();
    }
}

void HeatScale::paintUnknown(QPainter &painter, const Theme &theme, const QRect &swatch) const
{
    fillUnknown(painter, theme, std::array{QRectF(swatch)});
    painter.setPen(theme.mutedText);
    drawLabel(painter, QPointF(swatch.right() + 7, swatch.center().y()), Qt::AlignLeft, amountText({}, m_unit));
}

} // namespace wideshot
