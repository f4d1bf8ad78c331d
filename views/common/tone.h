#pragma once

#include <QRgb>

namespace wideshot {

// A colour in OKLCH, where equal steps look equal.
struct Tone
{
    double lightness = 0;
    double chroma = 0;
    double degrees = 0;
};

[[nodiscard]] QRgb toRgb(Tone tone);
// The colour of that hue and chroma which prints as a grey of the tone's lightness.
[[nodiscard]] QRgb printedAs(Tone tone);

} // namespace wideshot
