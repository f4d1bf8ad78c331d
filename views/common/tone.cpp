#include "views/common/tone.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

namespace wideshot {
namespace {

// By the matrices that define Oklab, and clipped to what sRGB has.
std::array<double, 3> linearRgb(Tone tone)
{
    const double angle = tone.degrees * std::numbers::pi / 180;
    const double a = tone.chroma * std::cos(angle);
    const double b = tone.chroma * std::sin(angle);
    const double l = std::pow(tone.lightness + (0.3963377774 * a) + (0.2158037573 * b), 3);
    const double m = std::pow(tone.lightness - (0.1055613458 * a) - (0.0638541728 * b), 3);
    const double s = std::pow(tone.lightness - (0.0894841775 * a) - (1.2914855480 * b), 3);
    return {std::clamp((4.0767416621 * l) - (3.3077115913 * m) + (0.2309699292 * s), 0.0, 1.0),
            std::clamp((-1.2684380046 * l) + (2.6097574011 * m) - (0.3413193965 * s), 0.0, 1.0),
            std::clamp((-0.0041960863 * l) - (0.7034186147 * m) + (1.7076147010 * s), 0.0, 1.0)};
}

int encodeSrgb(double linear)
{
    const double encoded = linear <= 0.0031308 ? 12.92 * linear : (1.055 * std::pow(linear, 1 / 2.4)) - 0.055;
    return static_cast<int>(std::lround(255 * encoded));
}

} // namespace

QRgb toRgb(Tone tone)
{
    const auto [red, green, blue] = linearRgb(tone);
    return qRgb(encodeSrgb(red), encodeSrgb(green), encodeSrgb(blue));
}

QRgb printedAs(Tone tone)
{
    const double wanted = tone.lightness;
    for (int round = 0; round < 3; ++round) { // a grey's lightness is the cube root of its luminance
        const auto [red, green, blue] = linearRgb(tone);
        tone.lightness += wanted - std::cbrt((0.2126 * red) + (0.7152 * green) + (0.0722 * blue));
    }
    return toRgb(tone);
}

} // namespace wideshot
