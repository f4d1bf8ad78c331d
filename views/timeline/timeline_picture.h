#pragma once

#include <QRect>

#include <optional>

class QPainter;

namespace wideshot {

struct ViewState;

// Paints the ruler, the lane names and the lanes. The margins lie inside `area`, on either side of the time axis, and
// the names fill the left one. Without a scroll position, lanes that do not fit the height are fitted to it.
// Safe on a worker.
void paintTimeline(QPainter &painter, const ViewState &state, const QRect &area, int leftMargin, int rightMargin,
                   std::optional<int> scroll = {});

// The height at which every shown lane has a comfortable row, with the ruler.
[[nodiscard]] int preferredTimelineHeight(const ViewState &state);
// The left margin that fits the lane names, within reason.
[[nodiscard]] int preferredNameWidth(const ViewState &state);

} // namespace wideshot
