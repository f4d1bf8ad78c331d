#pragma once

#include "views/timeline/strip_painter.h"

#include <QRect>

#include <vector>

class QPainter;

// What is drawn at a point of a row: instants, and the hits of find.
namespace wideshot {

class TimeAxis;

// A triangle for one instant, or for those of a lane that are too close to tell apart.
struct InstantMark
{
    QRect rect; // in device pixels of the lanes
    LaneId lane = 0;
    std::size_t position = 0; // of the first
    std::size_t count = 1;
    QRgb fill = 0;
    QRgb outline = 0;
};

// `axis` has a pixel for each column.
[[nodiscard]] std::vector<InstantMark> layOutInstants(const StripContext &context, const PlacedRow &placed,
                                                      const TimeAxis &axis);
void paintInstants(const Pixels &pixels, std::span<const InstantMark> marks);
void paintInstants(QPainter &painter, std::span<const InstantMark> marks);

// Flags each column in which a hit begins, however short the hit is.
void paintHits(const StripContext &context, const PlacedRow &placed);

} // namespace wideshot
