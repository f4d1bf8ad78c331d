#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace wideshot {

enum class LengthUnit : std::uint8_t { Pixels, Millimetres, Inches };

// How large a picture is, in pixels and on paper, and how large its text is there.
struct PicturePage
{
    static constexpr double screenDpi = 96;
    static constexpr double printDpi = 300;
    static constexpr double printPoints = 7; // what journals ask of the text in a figure
    static constexpr double minDpi = 24;
    static constexpr double maxDpi = 2400;
    static constexpr double minPoints = 4;
    static constexpr double maxPoints = 48;

    double width = 1920;
    double height = 1080;
    LengthUnit unit = LengthUnit::Pixels;
    double dpi = screenDpi;
    std::optional<double> textPoints; // without it, as on the screen

    // What takes so many of a screen's pixels, with `scale` times as many each way.
    [[nodiscard]] static PicturePage ofScreen(double width, double height, double scale);

    // The same page, measured otherwise.
    [[nodiscard]] PicturePage in(LengthUnit other) const;
    // What is wrong with it and what would be right, as a sentence. Empty if it can be drawn.
    [[nodiscard]] std::string fault() const;

    bool operator==(const PicturePage &) const = default;
};

} // namespace wideshot
