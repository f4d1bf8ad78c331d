#pragma once

#include "model/analysis/charts/flame_layout.h"
#include "views/common/theme.h"

#include <QRect>
#include <QString>

#include <functional>

class QPainter;

namespace wideshot {

// How the frames of one tree look. The functions may be called on any thread, and must own what they use.
struct FlameLook
{
    Theme theme;
    // Of a named frame.
    std::function<QColor(const FlameLayout &, const FlameFrame &)> colour;
    // Plain text that follows the label where there is room, such as "1.25 s". Of any frame.
    std::function<QString(const FlameFrame &)> figure;
    // Rich text that follows the label in the tooltip. Of any frame.
    std::function<QString(const FlameLayout &, const FlameFrame &)> toolTip;
};

// Frames that stand out.
struct FlameMarks
{
    const FlameMatches *matches = nullptr; // the others are dimmed
    std::optional<std::uint32_t> selected;
    std::optional<std::uint32_t> current; // of the keyboard
    std::optional<std::uint32_t> hovered;
};

// Where frames lie: the root at the top, and each row below the one before.
struct FlameGeometry
{
    QRect area;
    int rowHeight = 1;
    int scroll = 0; // pixels above the area

    [[nodiscard]] static int rowHeightFor(const Theme &theme);
    // What to give a FlameLayout for this many logical pixels.
    [[nodiscard]] static double narrowestFor(int width);

    [[nodiscard]] QRectF rectOf(const FlameFrame &frame) const;
    [[nodiscard]] std::optional<std::uint32_t> frameAt(const FlameLayout &layout, QPointF point) const;
};

// Plain text: its label, "All", or "12 more".
[[nodiscard]] QString frameLabel(const FlameLayout &layout, const FlameFrame &frame);

void paintFlame(QPainter &painter, const FlameLayout &layout, const FlameLook &look, const FlameGeometry &geometry,
                const FlameMarks &marks = {});

// For a picture: fits the rows to the area, as far as they stay readable. Gives "40 of 95 rows shown", or nothing.
QString paintFittedFlame(QPainter &painter, const FlameLayout &layout, const FlameLook &look, const QRect &area,
                         const FlameMarks &marks = {});
// The same note, for a title that is painted first.
[[nodiscard]] QString fittedFlameNote(const FlameLayout &layout, const Theme &theme, const QRect &area);

} // namespace wideshot
