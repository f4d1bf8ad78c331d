#pragma once

#include "views/chart/chart_text.h"
#include "views/common/theme.h"

#include <QRect>

#include <span>

class QPainter;

namespace wideshot {

// Gives amounts a shade, from near the background to far from it. Lightness alone tells them apart.
class HeatScale
{
public:
    static constexpr int shadeCount = 48;

    // Linear from 0, unless the positive amounts lie so far apart that most would look the same.
    HeatScale(std::int64_t leastPositive, std::int64_t greatest, ChartUnit unit);
    // Linear from the least, for amounts that are much alike.
    [[nodiscard]] static HeatScale between(std::int64_t least, std::int64_t greatest, ChartUnit unit);

    [[nodiscard]] bool isLogarithmic() const { return m_isLogarithmic; }
    [[nodiscard]] int shadeOf(std::int64_t amount) const;
    [[nodiscard]] static QColor colourOf(int shade, const Theme &theme);
    [[nodiscard]] static QColor unknownColour(const Theme &theme);
    // Hatched, since in grey print any colour is also that of some amount.
    static void fillUnknown(QPainter &painter, const Theme &theme, std::span<const QRectF> cells);

    // An upright bar, with labels to its right.
    void paint(QPainter &painter, const Theme &theme, const QRect &bar) const;
    void paintUnknown(QPainter &painter, const Theme &theme, const QRect &swatch) const;

private:
    [[nodiscard]] double fractionOf(std::int64_t amount) const;
    [[nodiscard]] std::vector<std::int64_t> ticks(int most) const;

    std::int64_t m_least;
    std::int64_t m_greatest;
    ChartUnit m_unit;
    bool m_isLogarithmic;
};

} // namespace wideshot
