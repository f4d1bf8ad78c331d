#pragma once

#include "model/trace.h"
#include "views/common/theme.h"

#include <QRgb>
#include <QString>

#include <map>
#include <memory>
#include <optional>

namespace wideshot {

// What the user changed about one name in the legend.
struct NameStyle
{
    std::optional<Rgb> colour;
    std::optional<QString> label;
    bool isHidden = false; // its states show what lies around them instead

    bool operator==(const NameStyle &) const = default;
};

// The colour, label and visibility of every name, the same in every view. Immutable, so workers may read it.
class Palette
{
public:
    Palette(std::shared_ptr<const Trace> trace, const Theme &theme, std::map<NameId, NameStyle> styles = {});

    [[nodiscard]] const Trace &trace() const { return *m_trace; }
    [[nodiscard]] QRgb colour(NameId name) const { return m_colours[name]; }
    // Before the palette is shared: makes a name look as it does in another run. Its group stays.
    void setShade(NameId name, QRgb shade) { m_colours[name] = shade; }
    // Printable plain text: the user's label or the name itself.
    [[nodiscard]] QString label(NameId name) const;
    [[nodiscard]] bool isHidden(NameId name) const { return m_isHidden[name]; }
    [[nodiscard]] const std::map<NameId, NameStyle> &styles() const { return m_styles; }

    // The path itself, or its nearest ancestor that is not hidden; rootPath if there is none. O(1).
    [[nodiscard]] PathId visiblePath(PathId path) const { return m_visiblePaths.empty() ? path : m_visiblePaths[path]; }

    [[nodiscard]] const Grouping &grouping() const { return m_grouping; }
    [[nodiscard]] QRgb groupColour(GroupId group) const { return m_groupColours[group]; }
    // The group that time in this call path is shown as.
    [[nodiscard]] GroupId groupOf(PathId path) const;
    // Of a stack, by groupOf(): the trace's own while nothing is recoloured or hidden, else built on first use and
    // kept. Safe from any thread.
    [[nodiscard]] const ShareIndex &shares(StackId stack) const;
    // Before the palette is shared: builds a stack's index from that of an earlier snapshot, reading only what is new.
    void continueShares(StackId stack, const ShareIndex &earlier);
    // Whether shares() answers without building anything.
    [[nodiscard]] bool hasShares(StackId stack) const;

    [[nodiscard]] static QRgb categoryColour(Category category, const Theme &theme);
    // For the n-th line of a graph; neighbours differ most.
    [[nodiscard]] static QRgb seriesColour(std::size_t series, const Theme &theme);

private:
    class LazyShares;

    std::shared_ptr<const Trace> m_trace;
    std::map<NameId, NameStyle> m_styles;
    std::vector<QRgb> m_colours;
    std::vector<bool> m_isHidden;
    std::vector<PathId> m_visiblePaths; // empty while nothing is hidden
    Grouping m_grouping;
    std::vector<QRgb> m_groupColours;
    std::shared_ptr<LazyShares> m_shares;
};

} // namespace wideshot
