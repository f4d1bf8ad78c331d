#pragma once

#include "views/timeline/pixels.h"

#include <cstdint>
#include <span>
#include <vector>

namespace wideshot {

// Blue, green, red and 1, each times an amount. Sums of these are blends.
using Tint [[gnu::vector_size(16)]] = float;

[[nodiscard]] inline Tint tintOf(QRgb colour)
{
    return Tint{static_cast<float>(qBlue(colour)), static_cast<float>(qGreen(colour)), static_cast<float>(qRed(colour)),
                1};
}

// Fills the columns of one strip. It records only where a column changes colour, and sums those changes line by
// line, so a column costs its shares and not its height.
class ColumnRaster
{
public:
    struct Share
    {
        QRgb colour = 0;
        float amount = 0; // of the column; all together at most 1
        bool isCommunication = false;
    };

    // Diagonal lines, `period` pixels apart. `phase` ties them to time.
    struct Texture
    {
        int period = 4;
        int phase = 0;
    };

    // Starts an empty strip.
    void reset(int width, int height, QRgb background);

    void fill(int firstColumn, int lastColumn, QRgb colour);
    // However small the shares are, neither of these leaves a column that has one blank.
    // `whole` is the amount that fills a column; a greater one is scaled down.
    void blend(int firstColumn, std::span<const Tint> columns, float whole = 1);
    // From the bottom up, with the texture.
    void stack(int column, std::span<const Share> shares);

    // Writes the lines [firstLine, lastLine) of the image, for a strip whose top is at `top`.
    void write(const Pixels &pixels, int top, int firstLine, int lastLine, Texture texture);

private:
    int m_width = 0;
    int m_height = 0;
    QRgb m_background = 0;
    bool m_hasStacks = false;
    std::vector<std::uint32_t> m_bottom;  // the lowest line
    std::vector<std::uint32_t> m_changes; // by line from the bottom: what to add to the line below. 0 between strips
    std::vector<std::uint32_t> m_pattern;
};

} // namespace wideshot
