#include "views/timeline/column_raster.h"

#include <algorithm>
#include <utility>

namespace wideshot {
namespace {

// While a strip is made, a pixel has ten bits for each channel, so that four quarters of it can be added up exactly.
// Its top bit asks for the texture.
constexpr std::uint32_t quarters = 4;
constexpr std::uint32_t textured = 0x80000000U;

std::uint32_t quarterOf(QRgb colour)
{
    return ((colour & 0xff0000U) << 4U) | ((colour & 0xff00U) << 2U) | (colour & 0xffU);
}

QRgb colourOf(std::uint32_t pixel)
{
    return 0xff000000U | ((pixel >> 6U) & 0xff0000U) | ((pixel >> 4U) & 0xff00U) | ((pixel >> 2U) & 0xffU);
}

float sumOf(std::span<const ColumnRaster::Share> shares)
{
    float sum = 0;
    for (const ColumnRaster::Share &share : shares)
        sum += share.amount;
    return sum;
}

// Moves `current` up one line, and clears the changes for the next strip.
void applyChanges(std::uint32_t *__restrict current, std::uint32_t *__restrict changes, int width)
{
    for (int x = 0; x < width; ++x) {
        current[x] += changes[x];
        changes[x] = 0;
    }
}

void writeLine(QRgb *__restrict line, const std::uint32_t *current, const std::uint32_t *pattern, int width)
{
    for (int x = 0; x < width; ++x) {
        const std::uint32_t wanted = 0U - (current[x] >> 31U);
        const QRgb colour = colourOf(current[x]);
        line[x] = colour + ((~colour >> 3U) & pattern[x] & wanted);
    }
}

} // namespace

void ColumnRaster::reset(int width, int height, QRgb background)
{
    m_width = width;
    m_height = height;
    m_background = background;
    m_hasStacks = false;
    m_bottom.assign(static_cast<std::size_t>(width), quarterOf(background) * quarters);
    // Two lines to spare, for the changes at the very top.
    const std::size_t size = static_cast<std::size_t>(width) * (static_cast<std::size_t>(height) + 2);
    m_changes.resize(std::max(m_changes.size(), size));
}

void ColumnRaster::fill(int firstColumn, int lastColumn, QRgb colour)
{
    std::fill(m_bottom.begin() + firstColumn, m_bottom.begin() + lastColumn, quarterOf(colour) * quarters);
}

void ColumnRaster::blend(int firstColumn, std::span<const Tint> columns, float whole)
{
    constexpr float faintest = 0.25F;
    const Tint background = tintOf(m_background);
    const float perWhole = 1 / whole;
    std::uint32_t *pixel = m_bottom.data() + firstColumn;
    for (const Tint &tint : columns) {
        if (tint[3] > 0) {
            const float cover = std::min(std::max(tint[3] * perWhole, faintest), 1.0F);
            const Tint colour = tint * (cover / tint[3]) + background * (1 - cover) + 0.5F;
            *pixel =
                quarterOf(qRgb(static_cast<int>(colour[2]), static_cast<int>(colour[1]), static_cast<int>(colour[0]))) *
                quarters;
        }
        ++pixel;
    }
}

void ColumnRaster::stack(int column, std::span<const Share> shares)
{
    const float sum = sumOf(shares);
    if (sum <= 0)
        return;
    m_hasStacks = true;
    m_bottom[static_cast<std::size_t>(column)] += textured;

    // Levels are in quarters of a pixel. The pixel that an edge crosses takes part of the change, the next the rest.
    const auto width = static_cast<std::size_t>(m_width);
    std::uint32_t *changes = m_changes.data() + column;
    std::uint32_t below = quarterOf(m_background);
    const auto changeAt = [&](std::uint32_t level, QRgb colour) {
        const std::uint32_t above = quarterOf(colour);
        const std::uint32_t change = above - std::exchange(below, above);
        std::uint32_t *crossed = changes + level / quarters * width;
        crossed[0] += change * (quarters - level % quarters);
        crossed[width] += change * (level % quarters);
    };
    const std::uint32_t full = static_cast<std::uint32_t>(m_height) * quarters;
    const float scale = sum * static_cast<float>(full) >= quarters ? static_cast<float>(full) : quarters / sum;
    float exactLevel = 0.5F;
    std::uint32_t level = 0;
    for (const Share &share : shares) {
        changeAt(level, share.colour);
        exactLevel += share.amount * scale;
        level = std::min(full, static_cast<std::uint32_t>(exactLevel));
    }
    changeAt(level, m_background);
    changes[level / quarters * width] -= textured;
}

void ColumnRaster::write(const Pixels &pixels, int top, int firstLine, int lastLine, Texture texture)
{
    if (!m_hasStacks) {
        std::ranges::transform(m_bottom, m_bottom.begin(), colourOf);
        for (int y = firstLine; y < lastLine; ++y)
            std::ranges::copy(m_bottom, pixels.line(y));
        return;
    }
    const int period = texture.period;
    m_pattern.assign(static_cast<std::size_t>(m_width) + 2 * static_cast<std::size_t>(period), 0);
    for (auto line = m_pattern.begin(); m_pattern.end() - line >= period; line += period)
        std::fill_n(line, std::max(1, period / 4), 0x1f1f1fU);

    for (int line = 0; line < m_height + 2; ++line) {
        applyChanges(m_bottom.data(), m_changes.data() + static_cast<std::ptrdiff_t>(line) * m_width, m_width);
        const int y = top + m_height - 1 - line;
        if (y >= firstLine && y < lastLine)
            writeLine(pixels.line(y), m_bottom.data(), m_pattern.data() + (texture.phase + y - top) % period, m_width);
    }
}

} // namespace wideshot
