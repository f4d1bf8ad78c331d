#include "views/output/picture_page.h"

#include "views/output/picture_format.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace wideshot {

PicturePage PicturePage::ofScreen(double width, double height, double scale)
{
    return {.width = width * scale, .height = height * scale, .dpi = screenDpi * scale};
}

PicturePage PicturePage::in(LengthUnit other) const
{
    const auto perInch = [this](LengthUnit each) {
        return each == LengthUnit::Pixels ? dpi : each == LengthUnit::Millimetres ? 25.4 : 1;
    };
    const double factor = perInch(other) / perInch(unit);
    return {width * factor, height * factor, other, dpi, textPoints};
}

std::string PicturePage::fault() const
{
    // In heights of the text: about what minPictureSide and maxPictureSide hold of a screen's.
    constexpr double leastSide = 8;
    constexpr double mostSide = 1365;
    const PicturePage pixels = in(LengthUnit::Pixels);
    const double shorter = std::round(std::min(pixels.width, pixels.height));
    const double longer = std::round(std::max(pixels.width, pixels.height));
    if (shorter < minPictureSide || longer > maxPictureSide) {
        return fmt::format("That is {:.0f}x{:.0f} pixels, and each side must have from {} to {}.", pixels.width,
                           pixels.height, minPictureSide, maxPictureSide);
    }
    if (!textPoints)
        return {};
    const double textPixels = *textPoints / 72 * dpi;
    if (shorter < leastSide * textPixels)
        return fmt::format("That is too small for text of {} pt. Choose a larger size or smaller text.", *textPoints);
    if (longer > mostSide * textPixels)
        return fmt::format("That is too large for text of {} pt. Choose a smaller size or larger text.", *textPoints);
    return {};
}

} // namespace wideshot
