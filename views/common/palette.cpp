#include "views/common/palette.h"

#include "model/analysis/applied_rules.h"
#include "model/analysis/roles.h"
#include "model/short_name.h"
#include "model/states.h"
#include "views/common/kernel_parts.h"
#include "views/common/print_colours.h"
#include "views/common/qt_text.h"
#include "views/common/tone.h"

#include <array>
#include <atomic>
#include <mutex>
#include <set>

namespace wideshot {

namespace {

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

Tone toneOf(const Group &group, const Theme &theme)
{
    Tone tone = group.hue ? hueTones.at(*group.hue) : categoryTones.at(static_cast<std::size_t>(group.category));
    if (theme.isDark) // large light areas would glare, and idle time should stay near the background
        tone.lightness = group.category == Category::Idle ? 0.38 : 0.10 + (0.76 * tone.lightness);
    return tone;
}

QRgb colourOfGroup(const Group &group, const Theme &theme)
{
    return theme.isPrintSafe ? printColourOfGroup(group, theme) : toRgb(toneOf(group, theme));
}

constexpr std::size_t lightnessCount = 5;
constexpr std::size_t shadeCount = 3 * lightnessCount;
using Shades = std::array<QRgb, shadeCount>;

// Five steps of lightness at three nearly equal hues, so that neighbouring names seldom look the same. Computation has
// most of the names, and so the widest steps.
Shades shadesOf(const Group &group, const Theme &theme)
{
    const Tone tone = toneOf(group, theme);
    const bool isWide = !group.hue && group.category == Category::Computation;
    Shades shades{};
    std::size_t next = 0;
    for (const double turn : {-1.0, 0.0, 1.0}) {
        for (const double step : {-2.0, -1.0, 0.0, 1.0, 2.0}) {
            if (theme.isPrintSafe) {
                shades.at(next++) = printColourOfGroup(group, theme, step / 2, turn);
                continue;
            }
            shades.at(next++) = toRgb(
                isWide ? Tone{tone.lightness + (0.052 * step), tone.chroma - (0.012 * step), tone.degrees + (13 * turn)}
                       : Tone{tone.lightness + (0.035 * step), tone.chroma, tone.degrees + (7 * turn)});
        }
    }
    return shades;
}

// The names that cover much of the timeline, the most first, from a grid of samples over lanes and time.
std::vector<NameId> prominentNames(const Trace &trace)
{
    constexpr std::size_t mostStacks = 16;
    constexpr Time samplesPerStack = 127;
    constexpr std::size_t rarest = 50; // one sample in so many

    std::map<NameId, std::size_t> counts;
    std::size_t total = 0;
    for (std::size_t index = 0; index < trace.stacks.size(); index += (trace.stacks.size() / mostStacks) + 1) {
        for (Time sample = 0; sample < samplesPerStack; ++sample) {
            if (const auto state =
                    stateAt(trace, static_cast<StackId>(index), trace.duration / samplesPerStack * sample)) {
                ++counts[state->name];
                ++total;
            }
        }
    }
    std::vector<NameId> names;
    for (const auto &[name, count] : counts) {
        if (count * rarest >= total)
            names.push_back(name);
    }
    std::ranges::stable_sort(names, std::greater(), [&](NameId name) { return counts[name]; });
    return names;
}

// How unlike the nearest of the taken shades it looks, up to what is plain to see.
int contrast(std::size_t shade, std::span<const std::size_t> taken)
{
    const auto apart = [](std::size_t one, std::size_t other) {
        return static_cast<int>(std::max(one, other) - std::min(one, other));
    };
    int least = 6;
    for (const std::size_t other : taken) {
        least = std::min(least, (2 * apart(shade % lightnessCount, other % lightnessCount)) +
                                    apart(shade / lightnessCount, other / lightnessCount));
    }
    return least;
}

// By a hash of the name, so that runs agree. Within a category, a prominent name gives way to a more prominent one
// that it would be mistaken for.
std::vector<std::size_t> shadesOfNames(const Trace &trace, const Theme &theme)
{
    constexpr std::array<std::size_t, lightnessCount> printSteps{4, 0, 2, 3, 1};
    std::vector<std::size_t> shades;
    shades.reserve(trace.names.size());
    for (const Name &name : trace.names)
        shades.push_back(nameHash(isProfilerStep(name.text) ? anyProfilerStep : name.text) % shadeCount);
    std::map<GroupId, std::vector<std::size_t>> takenInGroup;
    for (const NameId name : prominentNames(trace)) {
        const GroupId group = trace.grouping.ofName[name];
        if (trace.grouping.groups[group].hue || isProfilerStep(trace.names[name].text))
            continue;
        std::vector<std::size_t> &taken = takenInGroup[group];
        for (std::size_t shade = 0; shade < shadeCount; ++shade) {
            if (contrast(shade, taken) > contrast(shades[name], taken))
                shades[name] = shade;
        }
        // In print only lightness counts, and there is little of it: the first two get both its ends.
        if (theme.isPrintSafe && taken.size() < printSteps.size())
            shades[name] = (shades[name] / lightnessCount * lightnessCount) + printSteps.at(taken.size());
        taken.push_back(shades[name]);
    }
    return shades;
}

QRgb opaque(Rgb colour)
{
    return 0xff000000U | colour;
}

// Files name pure colours, which glare as large areas. The hue stays.
QRgb softened(Rgb colour)
{
    constexpr int mostSaturated = 190;
    constexpr int brightest = 228;
    const QColor given(colour);
    if (given.hsvSaturation() <= mostSaturated)
        return opaque(colour);
    return QColor::fromHsv(given.hsvHue(), mostSaturated, std::min(given.value(), brightest)).rgb();
}

bool isColourOfRule(const Trace &trace, Rgb colour)
{
    return std::ranges::any_of(rulesOf(trace).categories,
                               [&](const CategoryRule &rule) { return rule.colour == colour; });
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

    const ShareIndex &get(const Palette &palette, StackId stack, const ShareIndex *earlier)
    {
        Entry &entry = entries[stack];
        std::call_once(entry.once, [&] {
            entry.index =
                ShareIndex(palette.trace(), stack, [&](PathId path) { return palette.groupOf(path); }, earlier);
            entry.isBuilt = true;
        });
        return entry.index;
    }

    std::vector<Entry> entries;
};

Palette::Palette(std::shared_ptr<const Trace> trace, const Theme &theme, std::map<NameId, NameStyle> styles)
    : m_trace(std::move(trace)), m_styles(std::move(styles)), m_isHidden(m_trace->names.size())
{
    // Nothing says that a file's own colours can be told apart in print.
    const bool dropsFileColours =
        theme.isPrintSafe && std::ranges::any_of(m_trace->grouping.groups, [this](const Group &group) {
            return group.colour && !isColourOfRule(*m_trace, *group.colour);
        });
    const auto chosenColour = [&](NameId name) {
        const auto style = m_styles.find(name);
        std::optional<Rgb> given = m_trace->names[name].colour;
        if (dropsFileColours && given && !isColourOfRule(*m_trace, *given))
            given.reset();
        return style != m_styles.end() && style->second.colour ? style->second.colour : given;
    };
    std::set<Rgb> usersColours;
    bool hides = false;
    for (const auto &[name, style] : m_styles) {
        if (style.colour)
            usersColours.insert(*style.colour);
        hides = hides || style.isHidden;
        m_isHidden[name] = style.isHidden;
    }
    const bool recolours = dropsFileColours || !usersColours.empty();
    for (const CategoryRule &rule : rulesOf(*m_trace).categories) {
        if (rule.colour)
            usersColours.insert(*rule.colour);
    }
    m_grouping = recolours ? groupNames(*m_trace, chosenColour) : m_trace->grouping;
    if (hides)
        m_visiblePaths = nearestVisiblePaths(*m_trace, m_isHidden);
    if (recolours || hides)
        m_shares = std::make_shared<LazyShares>(m_trace->stacks.size());

    const auto shown = [&](Rgb colour) { return usersColours.contains(colour) ? opaque(colour) : softened(colour); };
    std::vector<Shades> shades;
    for (const Group &group : m_grouping.groups) {
        if (group.category == Category::Kernel && group.hue) {
            m_groupColours.push_back(kernelPartColour(*group.hue, theme));
            shades.emplace_back().fill(m_groupColours.back());
            continue;
        }
        m_groupColours.push_back(group.colour ? shown(*group.colour) : colourOfGroup(group, theme));
        shades.push_back(shadesOf(group, theme));
    }
    m_groupColours.at(noGroup) = (theme.isDark ? Theme::dark() : Theme::light()).background.rgb();

    const std::vector<std::size_t> shadeOfName = shadesOfNames(*m_trace, theme);
    m_colours.reserve(m_trace->names.size());
    for (NameId name = 0; name < m_trace->names.size(); ++name) {
        const std::optional<Rgb> chosen = chosenColour(name);
        m_colours.push_back(chosen ? shown(*chosen) : shades[m_grouping.ofName[name]].at(shadeOfName[name]));
    }
}

QString Palette::label(NameId name) const
{
    const auto style = m_styles.find(name);
    const std::optional<QString> own = style == m_styles.end() ? std::nullopt : style->second.label;
    return own ? plainText(own->toStdString()) : plainText(shortName(m_trace->names[name].text));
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
    return m_shares->get(*this, stack, nullptr);
}

void Palette::continueShares(StackId stack, const ShareIndex &earlier)
{
    if (m_shares)
        m_shares->get(*this, stack, &earlier);
}

bool Palette::hasShares(StackId stack) const
{
    return !m_shares || m_shares->entries[stack].isBuilt;
}

QRgb Palette::categoryColour(Category category, const Theme &theme)
{
    return colourOfGroup({.category = category}, theme);
}

QRgb Palette::seriesColour(std::size_t series, const Theme &theme)
{
    if (theme.isPrintSafe)
        return printColourOfSeries(series, theme);
    // Thin lines need more contrast than bars do. Each further round of the hues has another lightness.
    constexpr std::array<double, 3> onLight{0.58, 0.72, 0.45};
    constexpr std::array<double, 3> onDark{0.74, 0.60, 0.86};
    constexpr std::array<double, 7> hues{250, 62, 155, 305, 205, 105, 340};
    const double lightness = (theme.isDark ? onDark : onLight).at(series / hues.size() % onLight.size());
    return toRgb({lightness + (series % 2 == 1 ? 0.06 : 0), 0.135, hues.at(series % hues.size())});
}

} // namespace wideshot
