#pragma once

#include "views/common/view_state.h"
#include "views/timeline/arrows.h"
#include "views/timeline/point_marks.h"
#include "views/timeline/strip_painter.h"
#include "views/timeline/timeline_frame.h"

#include <QImage>

#include <memory>
#include <stop_token>
#include <vector>

namespace wideshot {

// The picture of the lanes, and the lists of what is in it. Places are the image's pixels.
struct LaneLayer
{
    TimelineFrame frame;
    QImage image;
    std::vector<Bar> bars;
    std::vector<InstantMark> instants;
    Arrows arrows;
    QString causesNote; // explains the waits and the critical path, or their absence
};

// Makes layers, one at a time and on all cores, and keeps what the next one can use again.
class LaneLayerMaker
{
public:
    LaneLayerMaker();
    ~LaneLayerMaker();
    LaneLayerMaker(const LaneLayerMaker &) = delete;
    LaneLayerMaker &operator=(const LaneLayerMaker &) = delete;

    // Waits and the critical path are left out until their analyses have finished.
    // Everything is in the image. `spare` lends its memory. Incomplete if it is stopped.
    [[nodiscard]] LaneLayer make(const ViewState &state, const TimelineFrame &frame, QImage spare = {},
                                 const std::stop_token &stop = {});
    // For SVG and PDF: paints the summaries as an image, and wide states, labels, instants and arrows as shapes.
    LaneLayer paintAsVectors(QPainter &painter, const ViewState &state, const TimelineFrame &frame);

private:
    struct Kept;

    [[nodiscard]] LaneLayer makeStates(const ViewState &state, const TimelineFrame &frame, QImage spare,
                                       const std::stop_token &stop);

    std::unique_ptr<Kept> m_kept;
};

// Paints the layer into a frame: as it is if it was made for that frame, else moved and scaled as a stand-in.
void paintLayer(QPainter &painter, const LaneLayer &layer, const TimelineFrame &frame, const Theme &theme);

} // namespace wideshot
