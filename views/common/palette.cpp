#include "views/common/palette.h"

#include "views/common/qt_text.h"

#include <array>
#include <atomic>
#include <cmath>
#include <mutex>
#include <numbers>

namespace wideshot {

namespace {

// A colour in OKLCH, where equal steps look equal.
struct Tone
{
    double lightness = 0;
    double chroma = 0;
    double degrees = 0;
};

constexpr std::array<Tone, categoryCount> categoryTones{{
    {0.755, 0.085, 243}, // computation: blue
    {0.600, 0.160, 23},  // communication: red
    {0.840, 0.125, 85},  // synchronization: amber
    {0.545, 0.120, 305}, // I/O: purple
    {0.715, 0.135, 148}, // GPU: green
    {0.490, 0.060, 65},  // kernel: brown
    {0.645, 0.070, 200}, // runtime: teal
    {0.885, 0.008, 250}, // idle: grey
}};

// None is red, which stands for communication.
constexpr std::array<Tone, hueCount> hueTones{{
    {0.720, 0.095, 245},
    {0.780, 0.110, 65},
    {0.690, 0.105, 155},
    {0.660, 0.105, 300},
    {0.780, 0.080, 200},
    {0.840, 0.110, 98},
    {0.600, 0.095, 265},
    {0.780, 0.085, 330},
}};

int encodeSrgb(double linear)
{
    const double part = std::clamp(linear, 0.0, 1.0);
    const double encoded = part <= 0.0031308 ? 12.92 * part : (1.055 * std::pow(part, 1 / 2.4)) - 0.055;
    return static_cast<int>(std::lround(255 * encoded));
}

// By the matrices that define Oklab.
QRgb toRgb(Tone tone)
{
    const double angle = tone.degrees * std::numbers::pi / 180;
    const double a = tone.chroma * std::cos(angle);
    const double b = tone.chroma * std::sin(angle);
    const double l = std::pow(tone.lightness + (0.3963377774 * a) + (0.2158037573 * b), 3);
    const double m = std::pow(tone.lightness - (0.1055613458 * a) - (0.0638541728 * b), 3);
    const double s = std::pow(tone.lightness - (0.0894841775 * a) - (1.2914855480 * b), 3);
    return qRgb(encodeSrgb((4.0767416621 * l) - (3.3077115913 * m) + (0.2309699292 * s)),
                encodeSrgb((-1.2684380046 * l) + (2.6097574011 * m) - (0.3413193965 * s)),
                encodeSrgb((-0.0041960863 * l) - (0.7034186147 * m) + (1.7076147010 * s)));
}

Tone toneOf(const Group &group, bool isDark)
{
    Tone tone = group.hue ? hueTones.at(*group.hue) : categoryTones.at(static_cast<std::size_t>(group.category));
    if (isDark) // large light areas would glare, and idle time should stay near the background
        tone.lightness = group.category == Category::Idle ? 0.38 : 0.10 + (0.76 * tone.lightness);
    return tone;
}

constexpr std::size_t shadeCount = 15;
using Shades = std::array<QRgb, shadeCount>;

// Five steps of lightness at three nearly equal hues, so that neighbouring names seldom look the same.
Shades shadesOf(Tone tone)
{
    Shades shades{};
    std::size_t next = 0;
    for (const double turn : {-7.0, 0.0, 7.0}) {
        for (const double lighter : {-0.07, -0.035, 0.0, 0.035, 0.07})
            shades.at(next++) = toRgb({tone.lightness + lighter, tone.chroma, tone.degrees + turn});
    }
    return shades;
}

QRgb opaque(Rgb colour)
{
    return 0xff000000U | colour;
}

std::vector<PathId> nearestVisiblePaths(const Trace &trace, const std::vector<bool> &isHidden)
{
    std::vector<PathId> visible(trace.paths.size(), rootPath);
    for (PathId path = rootPath + 1; path < trace.paths.size(); ++path)
        visible[path] = isHidden[trace.paths[path].name] ? visible[trace.paths[path].parent] : path;
    return visible;
}

} // namespace

class Palette::LazyShares
{
public:
    struct Entry
    {
        std::once_flag once;
        std::atomic<bool> isBuilt = false;
        ShareIndex index;
    };

    explicit LazyShares(std::size_t stacks) : entries(stacks) {}

    std::vector<Entry> entries;
};

Palette::Palette(std::shared_ptr<const Trace> trace, bool isDark, std::map<NameId, NameStyle> styles)
    : m_trace(std::move(trace)), m_styles(std::move(styles)), m_isHidden(m_trace->names.size())
{
    const auto chosenColour = [this](NameId name) {
        const auto style = m_styles.find(name);
        return style != m_styles.end() && style->second.colour ? style->second.colour : m_trace->names[name].colour;
    };
    bool recolours = false;
    bool hides = false;
    for (const auto &[name, style] : m_styles) {
        recolours = recolours || style.colour;
        hides = hides || style.isHidden;
        m_isHidden[name] = style.isHidden;
    }
    m_grouping = recolours ? groupNames(*m_trace, chosenColour) : m_trace->grouping;
    if (hides)
        m_visiblePaths = nearestVisiblePaths(*m_trace, m_isHidden);
    if (recolours || hides)
        m_shares = std::make_shared<LazyShares>(m_trace->stacks.size());

    std::vector<Shades> shades;
    for (const Group &group : m_grouping.groups) {
        m_groupColours.push_back(group.colour ? opaque(*group.colour) : toRgb(toneOf(group, isDark)));
        shades.push_back(shadesOf(toneOf(group, isDark)));
    }
    m_groupColours.at(noGroup) = (isDark ? Theme::dark() : Theme::light()).background.rgb();

    m_colours.reserve(m_trace->names.size());
    for (NameId name = 0; name < m_trace->names.size(); ++name) {
        const std::optional<Rgb> chosen = chosenColour(name);
        const std::size_t shade = nameHash(m_trace->names[name].text) % shadeCount;
        m_colours.push_back(chosen ? opaque(*chosen) : shades[m_grouping.ofName[name]].at(shade));
    }
}

QString Palette::label(NameId name) const
{
    const auto style = m_styles.find(name);
    const std::optional<QString> own = style == m_styles.end() ? std::nullopt : style->second.label;
    return own ? plainText(own->toStdString()) : plainText(m_trace->names[name].text);
}

GroupId Palette::groupOf(PathId path) const
{
    const PathId visible = visiblePath(path);
    return visible == rootPath ? noGroup : m_grouping.ofName[m_trace->paths[visible].name];
}

const ShareIndex &Palette::shares(StackId stack) const
{
    if (!m_shares)
        return m_trace->shares[stack];
    LazyShares::Entry &entry = m_shares->entries[stack];
    std::call_once(entry.once, [&] {
        entry.index = ShareIndex(*m_trace, stack, [this](PathId path) { return groupOf(path); });
        entry.isBuilt = true;
    });
    return entry.index;
}

bool Palette::hasShares(StackId stack) const
{
    return !m_shares || m_shares->entries[stack].isBuilt;
}

QRgb Palette::categoryColour(Category category, bool isDark)
{
    return toRgb(toneOf({.category = category}, isDark));
}

QRgb Palette::seriesColour(std::size_t series, bool isDark)
{
    // Thin lines need more contrast than bars do. Each further round of the hues has another lightness.
    constexpr std::array<double, 3> onLight{0.58, 0.72, 0.45};
    constexpr std::array<double, 3> onDark{0.74, 0.60, 0.86};
    constexpr std::array<double, 7> hues{250, 62, 155, 305, 205, 105, 340};
    const double lightness = (isDark ? onDark : onLight).at(series / hues.size() % onLight.size());
    return toRgb({lightness + (series % 2 == 1 ? 0.06 : 0), 0.135, hues.at(series % hues.size())});
}

} // namespace wideshot
