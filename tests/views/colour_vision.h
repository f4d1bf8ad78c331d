#pragma once

#include <QRgb>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <vector>

namespace wideshot {

using Colour3 = std::array<double, 3>;
using Vision = std::array<Colour3, 3>; // a matrix on linear sRGB

// Machado, Oliveira and Fernandes (2009), at a severity of 1.
constexpr Vision protanopia{
    {{0.152286, 1.052583, -0.204868}, {0.114503, 0.786281, 0.099216}, {-0.003882, -0.048116, 1.051998}}};
constexpr Vision deuteranopia{
    {{0.367322, 0.860646, -0.227968}, {0.280085, 0.672501, 0.047413}, {-0.011820, 0.042940, 0.968881}}};
constexpr Vision tritanopia{
    {{1.255528, -0.076749, -0.178779}, {-0.078411, 0.930809, 0.147602}, {0.004733, 0.691367, 0.303900}}};
// The luminance of ITU-R BT.709.
constexpr Vision greyPrint{{{0.2126, 0.7152, 0.0722}, {0.2126, 0.7152, 0.0722}, {0.2126, 0.7152, 0.0722}}};
constexpr Vision fullVision{{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
constexpr std::array everyVision{fullVision, protanopia, deuteranopia, tritanopia, greyPrint};

// In CIELAB, where a distance of about 2.3 can just be noticed.
inline Colour3 seenAs(QRgb colour, const Vision &vision)
{
    constexpr Vision toXyzOverWhite{{{0.4339, 0.3762, 0.1899}, {0.2126, 0.7152, 0.0722}, {0.0177, 0.1095, 0.8728}}};
    const auto linear = [](int part) {
        return part <= 10 ? part / 255.0 / 12.92 : std::pow(((part / 255.0) + 0.055) / 1.055, 2.4);
    };
    const auto times = [](const Vision &matrix, const Colour3 &in) {
        Colour3 out{};
        for (std::size_t row = 0; row < 3; ++row)
            out[row] =
                std::clamp((matrix[row][0] * in[0]) + (matrix[row][1] * in[1]) + (matrix[row][2] * in[2]), 0.0, 1.0);
        return out;
    };
    const auto bent = [](double part) { return part > 0.008856 ? std::cbrt(part) : (7.787 * part) + (16.0 / 116); };
    const auto [x, y, z] =
        times(toXyzOverWhite, times(vision, {linear(qRed(colour)), linear(qGreen(colour)), linear(qBlue(colour))}));
    return {(116 * bent(y)) - 16, 500 * (bent(x) - bent(y)), 200 * (bent(y) - bent(z))};
}

// Between any two of the colours, for whoever sees them most alike.
inline double leastDistance(const std::vector<QRgb> &colours)
{
    double least = std::numeric_limits<double>::infinity();
    for (const Vision &vision : everyVision) {
        for (std::size_t one = 0; one < colours.size(); ++one) {
            for (std::size_t other = 0; other < one; ++other) {
                const Colour3 a = seenAs(colours[one], vision);
                const Colour3 b = seenAs(colours[other], vision);
                least = std::min(least, std::hypot(a[0] - b[0], a[1] - b[1], a[2] - b[2]));
            }
        }
    }
    return least;
}

} // namespace wideshot
