#include "views/common/theme.h"

namespace wideshot {

Theme Theme::light()
{
    return {.isDark = false,
            .background = QColor(0xffffff),
            .altBackground = QColor(0xf6f7f9),
            .gutter = QColor(0xf1f3f5),
            .grid = QColor(0xe6e9ed),
            .border = QColor(0xcdd2d9),
            .text = QColor(0x1d232b),
            .mutedText = QColor(0x606a77),
            .accent = QColor(0x1560d4),
            .hit = QColor(0xe08600),
            .mark = QColor(0x9440c8),
            .arrow = QColor(0x232a33),
            .warning = QColor(0xb85c00),
            .font = QFont()};
}

Theme Theme::dark()
{
    return {.isDark = true,
            .background = QColor(0x181b20),
            .altBackground = QColor(0x1e2228),
            .gutter = QColor(0x23272e),
            .grid = QColor(0x2c313a),
            .border = QColor(0x3e4550),
            .text = QColor(0xe3e7ed),
            .mutedText = QColor(0x98a2b0),
            .accent = QColor(0x6fb0ff),
            .hit = QColor(0xffd23f),
            .mark = QColor(0xcf92f5),
            .arrow = QColor(0xeef1f5),
            .warning = QColor(0xffa347),
            .font = QFont()};
}

QFont Theme::smallFont() const
{
    constexpr double factor = 0.88;
    QFont small = font;
    if (font.pixelSize() > 0)
        small.setPixelSize(qRound(font.pixelSize() * factor));
    else
        small.setPointSizeF(font.pointSizeF() * factor);
    return small;
}

QColor textColourOn(const QColor &fill)
{
    // Squares stand in for sRGB's curve. Near this luminance, the two have the same contrast.
    const auto squared = [](float part) { return static_cast<double>(part) * part; };
    const double luminance =
        (0.2126 * squared(fill.redF())) + (0.7152 * squared(fill.greenF())) + (0.0722 * squared(fill.blueF()));
    return {luminance > 0.25 ? QRgb{0x12161c} : QRgb{0xffffff}};
}

QColor withAlpha(QColor colour, float alpha)
{
    colour.setAlphaF(alpha);
    return colour;
}

} // namespace wideshot
