#include "views/common/print_colours.h"

#include "model/analysis/recorded_kernel.h"
#include "views/common/tone.h"

#include <array>

namespace wideshot {
namespace {

struct Ink
{
    double onLight = 0; // the lightness of its grey
    double onDark = 0;
    double chroma = 0;
    double degrees = 0;
    double spread = 0.012; // of its shades' greys, either way

    [[nodiscard]] QRgb colour(const Theme &theme, double step = 0, double turn = 0) const
    {
        // Colour-blind readers lose most of a turn of hue, but not the change of chroma that goes with it.
        return printedAs(
            {(theme.isDark ? onDark : onLight) + (spread * step), chroma * (1 - (0.25 * turn)), degrees + (7 * turn)});
    }
};

// Those with the most names have the widest bands.
constexpr std::array<Ink, categoryCount> categoryInks{{
    {0.755, 0.580, 0.095, 245, 0.05}, // computation: blue
    {0.545, 0.705, 0.150, 38, 0.03},  // communication: vermilion
    {0.865, 0.880, 0.135, 95},        // synchronization: yellow
    {0.450, 0.460, 0.130, 305},       // I/O: purple
    {0.640, 0.800, 0.105, 175, 0.02}, // GPU: bluish green
    {0.280, 0.390, 0.045, 65},        // kernel: brown
    {0.365, 0.955, 0.055, 205},       // runtime: teal
    {0.940, 0.310, 0.004, 250},       // idle: grey
}};

constexpr std::array<Ink, hueCount> hueInks{{
    {0.745, 0.620, 0.095, 245},
    {0.660, 0.780, 0.130, 60},
    {0.575, 0.700, 0.100, 170},
    {0.490, 0.460, 0.130, 300},
    {0.830, 0.860, 0.070, 200},
    {0.915, 0.940, 0.110, 100},
    {0.320, 0.380, 0.100, 265},
    {0.405, 0.540, 0.110, 345},
}};

// The common ones lie furthest apart. They leave a grey free for user mode.
constexpr std::array<Ink, kernelPartCount> kernelInks{{
    {0.565, 0.665, 0.130, 250}, // SYSCALL
    {0.695, 0.830, 0.135, 62},  // IRQ
    {0.435, 0.555, 0.090, 165}, // BH
    {0.900, 0.340, 0.045, 305}, // SCHED
    {0.760, 0.775, 0.095, 205}, // EXCEPT
    {0.630, 0.720, 0.120, 105}, // SIGNAL
    {0.500, 0.610, 0.135, 340}, // SOCKET
    {0.370, 0.415, 0.120, 30},  // TCP
    {0.230, 0.885, 0.040, 130}, // ICMP
    {0.300, 0.945, 0.120, 300}, // SCHED, preempted
}};

constexpr std::array<Ink, 10> seriesInks{{
    {0.48, 0.73, 0.135, 250},
    {0.70, 0.84, 0.150, 65},
    {0.26, 0.51, 0.090, 300},
    {0.59, 0.62, 0.110, 170},
    {0.37, 0.95, 0.120, 30},
    {0.48, 0.73, 0.130, 45},
    {0.70, 0.84, 0.100, 225},
    {0.26, 0.51, 0.050, 120},
    {0.59, 0.62, 0.110, 100},
    {0.37, 0.95, 0.100, 265},
}};

} // namespace

QRgb printColourOfGroup(const Group &group, const Theme &theme, double step, double turn)
{
    const Ink &ink = group.hue ? hueInks.at(*group.hue) : categoryInks.at(static_cast<std::size_t>(group.category));
    return ink.colour(theme, step, turn);
}

QRgb printColourOfKernelPart(std::size_t part, const Theme &theme)
{
    return kernelInks.at(part).colour(theme);
}

QRgb printColourOfSeries(std::size_t series, const Theme &theme)
{
    return seriesInks.at(series % seriesInks.size()).colour(theme);
}

QList<qreal> seriesDashes(std::size_t series, const Theme &theme)
{
    switch (theme.isPrintSafe ? series % 4 : 0) {
    case 1:
        return {5, 2};
    case 2:
        return {1, 1.5};
    case 3:
        return {5, 1.5, 1, 1.5};
    default:
        return {};
    }
}

QPen seriesPen(std::size_t series, const Theme &theme, const QColor &colour, qreal width)
{
    QPen pen(colour, width);
    if (const QList<qreal> dashes = seriesDashes(series, theme); !dashes.isEmpty()) {
        pen.setCapStyle(Qt::FlatCap);
        pen.setDashPattern(dashes);
    }
    return pen;
}

} // namespace wideshot
