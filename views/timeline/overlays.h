#pragma once

#include "views/timeline/timeline_frame.h"

class QPainter;

// What lies above and around the lane layer. All of it is cheap enough to paint at every move of the pointer.
namespace wideshot {

struct LaneLayer;
struct NameHighlights;
struct Theme;

// The ruler, the names, the marks and the selection. `layer` may be null; a picture that is exported has no
// `highlights`, and no button on its selection.
void paintAroundLayer(QPainter &painter, const ViewState &state, const TimelineFrame &frame, const LaneLayer *layer,
                      const NameHighlights *highlights);

// The range that a drag would zoom to.
void paintZoomBand(QPainter &painter, const Theme &theme, const TimelineFrame &frame, TimeRange range);
void paintHoverLine(QPainter &painter, const ViewState &state, const TimelineFrame &frame, Time time);
void paintOutlines(QPainter &painter, const Theme &theme, const LaneLayer &layer, NameId name);

// Empty unless an area is selected and in sight.
[[nodiscard]] QRectF zoomButtonRect(const ViewState &state, const TimelineFrame &frame);
// The place in ViewState::marks of the one whose flag in the ruler is at the point.
[[nodiscard]] std::optional<std::size_t> markAt(const ViewState &state, const TimelineFrame &frame, QPointF point);

} // namespace wideshot
