#include "views/timeline/column_raster.h"

#include <algorithm>

namespace wideshot {
namespace {

constexpr std::uint32_t colourBits = 0xffffffU;
constexpr std::uint32_t opaque = 0xff000000U;
constexpr std::uint32_t textured = 0x80000000U;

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
        line[x] = (current[x] + ((~current[x] >> 3U) & pattern[x] & wanted)) | opaque;
    }
}

} // namespace

void ColumnRaster::reset(int width, int height, QRgb background)
{
    m_width = width;
    m_height = height;
    m_background = background;
    m_hasStacks = false;
    m_bottom.assign(static_cast<std::size_t>(width), background & colourBits);
    // A line to spare, for the changes at the very top.
    const std::size_t size = static_cast<std::size_t>(width) * (static_cast<std::size_t>(height) + 1);
    m_changes.resize(std::max(m_changes.size(), size));
}

void ColumnRaster::fill(int firstColumn, int lastColumn, QRgb colour)
{
    std::fill(m_bottom.begin() + firstColumn, m_bottom.begin() + lastColumn, colour & colourBits);
}

void ColumnRaster::blend(int column, std::span<const Share> shares)
{
    constexpr float faintest = 0.25F;
    const float sum = sumOf(shares);
    if (sum <= 0)
        return;
    const float cover = std::clamp(sum, faintest, 1.0F);
    const float scale = cover / sum * 256;
    // In 256ths, with red and blue in one word.
    unsigned redAndBlue = 0;
    unsigned green = 0;
    unsigned used = 0;
    const auto addUpTo = [&](QRgb colour, unsigned level) {
        redAndBlue += (colour & 0xff00ffU) * (level - used);
        green += (colour & 0xff00U) * (level - used);
        used = level;
    };
    float level = 0.5F;
    for (const Share &share : shares) {
        level += share.amount * scale;
        addUpTo(share.colour, std::min(256U, static_cast<unsigned>(level)));
    }
    addUpTo(m_background, 256);
    m_bottom[static_cast<std::size_t>(column)] = ((redAndBlue >> 8U) & 0xff00ffU) | ((green >> 8U) & 0xff00U);
}

void ColumnRaster::stack(int column, std::span<const Share> shares)
{
    const float sum = sumOf(shares);
    if (sum <= 0)
        return;
    m_hasStacks = true;
    m_bottom[static_cast<std::size_t>(column)] = 0;

    // Levels are in 256ths of a pixel. The pixel that an edge crosses takes the colours on both sides by their parts.
    const int fullLevel = m_height * 256;
    const float scale = std::max(static_cast<float>(fullLevel), 256 / sum);
    std::uint32_t *changes = m_changes.data() + column;
    std::uint32_t written = 0;
    const auto setFrom = [&](int line, std::uint32_t colour) {
        changes[static_cast<std::ptrdiff_t>(line) * m_width] += colour - written;
        written = colour;
    };
    int level = 0;
    unsigned redAndBlue = 0;
    unsigned green = 0;
    const auto addPart = [&](QRgb colour, int part) {
        redAndBlue += (colour & 0xff00ffU) * static_cast<unsigned>(part);
        green += (colour & 0xff00U) * static_cast<unsigned>(part);
    };
    const auto addUpTo = [&](QRgb colour, int top, std::uint32_t flag) {
        const int line = level / 256;
        if (top / 256 > line) {
            addPart(colour, 256 - level % 256);
            setFrom(line, ((redAndBlue >> 8U) & 0xff00ffU) | ((green >> 8U) & 0xff00U) | flag);
            setFrom(line + 1, (colour & colourBits) | flag);
            redAndBlue = 0;
            green = 0;
            level = top - top % 256;
        }
        addPart(colour, top - level);
        level = top;
    };
    float exactLevel = 0.5F;
    for (const Share &share : shares) {
        exactLevel += share.amount * scale;
        addUpTo(share.colour, std::min(fullLevel, static_cast<int>(exactLevel)), textured);
    }
    addUpTo(m_background, fullLevel, 0);
}

void ColumnRaster::write(const Pixels &pixels, int top, int firstLine, int lastLine, Texture texture)
{
    if (!m_hasStacks) {
        for (std::uint32_t &colour : m_bottom)
            colour |= opaque;
        for (int y = firstLine; y < lastLine; ++y)
            std::ranges::copy(m_bottom, pixels.line(y));
        return;
    }
    const int period = texture.period;
    m_pattern.assign(static_cast<std::size_t>(m_width) + 2 * static_cast<std::size_t>(period), 0);
    for (auto line = m_pattern.begin(); m_pattern.end() - line >= period; line += period)
        std::fill_n(line, std::max(1, period / 4), 0x1f1f1fU);

    for (int line = 0; line <= m_height; ++line) {
        applyChanges(m_bottom.data(), m_changes.data() + static_cast<std::ptrdiff_t>(line) * m_width, m_width);
        const int y = top + m_height - 1 - line;
        if (y >= firstLine && y < lastLine)
            writeLine(pixels.line(y), m_bottom.data(), m_pattern.data() + (texture.phase + y - top) % period, m_width);
    }
}

} // namespace wideshot
