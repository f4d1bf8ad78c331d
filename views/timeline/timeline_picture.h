#pragma once

#include <QRect>

#include <optional>
#include <stop_token>

class QPainter;

namespace wideshot {

struct ViewState;

// Does the long analyses that paintTimeline() would wait for. Throws Cancelled.
void prepareTimeline(const ViewState &state, const std::stop_token &stop = {});
// Paints the ruler, the lane names and the lanes. The margins lie inside `area`, on either side of the time axis, and
// the names fill the left one. Without a scroll position, lanes that do not fit the height are fitted to it.
// Safe on a worker.
void paintTimeline(QPainter &painter, const ViewState &state, const QRect &area, int leftMargin, int rightMargin,
                   std::optional<int> scroll = {});

// The height at which every shown lane has a comfortable row, with the ruler.
[[nodiscard]] int preferredTimelineHeight(const ViewState &state);
// The left margin that fits the lane names, within reason.
[[nodiscard]] int preferredNameWidth(const ViewState &state, int least = 110);

} // namespace wideshot
