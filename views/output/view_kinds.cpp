#include "views/output/view_kinds.h"

#include "views/output/run_contents.h"

#include <array>

namespace wideshot {

std::span<const ViewKind> viewKinds()
{
    static constexpr auto kinds = std::to_array<ViewKind>({
        {PictureView::Timeline, "timeline", hasTimeline},
        {PictureView::Counters, "counters", hasTimeline},
        {PictureView::Profile, "profile", hasProfile},
        {PictureView::Breakdown, "breakdown", hasBreakdown},
        {PictureView::Flame, "flame", hasProfile},
        {PictureView::Matrix, "matrix", hasMessages},
        {PictureView::Histogram, "histogram", hasStates},
        {PictureView::Mountain, "mountain", hasStates},
        {PictureView::Kernel, "kernel", hasProfile},
        {PictureView::Steps, "steps", hasStates},
        {PictureView::Summary, "summary", hasBreakdown},
    });
    return kinds;
}

} // namespace wideshot
