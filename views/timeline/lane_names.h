#pragma once

#include "views/timeline/timeline_frame.h"

#include <QString>

#include <optional>

class QPainter;

// The name column.
namespace wideshot {

// What the pointer and the keyboard add to it.
struct NameHighlights
{
    const Row *hovered = nullptr;
    std::optional<LaneId> current;
    bool hasFocus = false;
    std::optional<int> dropY; // where dragged lanes would go, in device pixels
};

// Plain text. Under its process's header, a lane has its short name.
[[nodiscard]] QString rowTitle(const Trace &trace, const Row &row);
// Whether the row is tall enough to show its own name.
[[nodiscard]] bool hasName(const TimelineFrame &frame, const Row &row);
// Whether a click on the name expands, collapses, folds or unfolds anything.
[[nodiscard]] bool canToggle(const Trace &trace, const Row &row);
// Empty for a row that has no pin.
[[nodiscard]] QRectF pinRect(const TimelineFrame &frame, const PlacedRow &placed);

void paintLaneNames(QPainter &painter, const ViewState &state, const TimelineFrame &frame,
                    const NameHighlights &highlights = {});
// Across names and lanes, where rows are too thin for headers: else a rank's last lane seems to belong to the next.
void paintProcessLines(QPainter &painter, const ViewState &state, const TimelineFrame &frame);
// The width that the name of this row takes, with its triangle and pin.
[[nodiscard]] int nameWidthOf(const ViewState &state, const Row &row);

} // namespace wideshot
