#pragma once

#include "model/messages.h"
#include "views/timeline/lane_layout.h"

#include <QLineF>
#include <QRect>
#include <QString>

#include <optional>
#include <vector>

class QPainter;

namespace wideshot {

struct Pixels;
class TimeAxis;
struct Theme;

// One message, or a bundle of those between two rows at about one time. Places are device pixels of the lanes.
struct Arrow
{
    QLineF line;          // the part in sight
    bool hasHead = false; // the receive is in sight
    bool isSelected = false;
    Message first;
    std::uint64_t count = 1;
    std::optional<std::int64_t> bytes; // unknown if any message's size is
    TimeRange span;                    // of all its sends and receives

    [[nodiscard]] bool isBackward() const { return first.receiveTime < first.sendTime; }
};

// The messages that a row sends in a stretch of time, where arrows would hide everything.
struct Burst
{
    QRect rect;
    const Row *row = nullptr;
    TimeRange range;
    std::uint64_t count = 0;
};

struct Arrows
{
    std::vector<Arrow> arrows; // the selected ones last
    std::vector<Burst> bursts;
    std::uint64_t messageCount = 0; // in sight
    bool isTooDense = false;        // for arrows, even in bundles
    bool isSelectionThinned = false;
    bool isSubdued = false; // by a find or the critical path

    // Says what is not drawn singly; empty if all are.
    [[nodiscard]] QString note() const;
};

// Adds an entry of a `bytes` column; one that is unknown makes the sum unknown.
inline void addBytes(std::optional<std::int64_t> &sum, std::int64_t bytes)
{
    sum = sum && bytes != unknownInColumn ? std::optional(saturatingAdd(*sum, bytes)) : std::nullopt;
}

// The finest picture of the messages that leaves the states readable. `axis` has a pixel for each column.
[[nodiscard]] Arrows layOutArrows(const ViewState &state, const LaneLayout &layout, int scroll, const TimeAxis &axis);
void paintArrows(const Pixels &pixels, const Arrows &arrows, const Theme &theme, double pixelRatio);
void paintArrows(QPainter &painter, const Arrows &arrows, const Theme &theme, double pixelRatio);

} // namespace wideshot
