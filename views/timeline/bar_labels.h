#pragma once

#include "views/timeline/strip_painter.h"

#include <QFont>
#include <QImage>

#include <absl/container/node_hash_map.h>

#include <span>
#include <vector>

class QPainter;

namespace wideshot {

class Palette;

// The theme's font at a size in pixels, so that text measures the same on every device.
[[nodiscard]] QFont fontOfSize(QFont font, int pixels);

// Writes names into bars. Each name is shaped and drawn once, and from then on copied.
class BarLabels
{
public:
    BarLabels(const QFont &font, double pixelRatio);

    [[nodiscard]] bool suits(const QFont &font, double pixelRatio) const;
    void paint(const Pixels &pixels, const Palette &palette, std::span<const Bar> bars);
    // The same as real text, in device pixels.
    void paintText(QPainter &painter, const Palette &palette, std::span<const Bar> bars) const;

private:
    struct Mask
    {
        QImage coverage;
        std::vector<int> glyphEdges; // ascending
    };

    // In device pixels; 0 if the bar has no room for a label.
    [[nodiscard]] int fontSize(const Bar &bar) const;
    [[nodiscard]] int padding() const;
    [[nodiscard]] Mask makeMask(const QString &text, int size) const;
    void copyLabel(const Pixels &pixels, const Bar &bar, QRgb ink, const Mask &label, const Mask &ellipsis) const;

    QFont m_font;
    double m_pixelRatio;
    absl::node_hash_map<std::pair<NameId, int>, Mask> m_names; // by name and size
    absl::node_hash_map<int, Mask> m_ellipses;
};

} // namespace wideshot
