#include "views/timeline/timeline_picture.h"

#include "model/analysis/steps/step_index.h"
#include "views/timeline/lane_layer.h"
#include "views/timeline/lane_names.h"
#include "views/timeline/overlays.h"
#include "views/timeline/shown_causes.h"

#include <QPaintEngine>
#include <QPainter>

#include <algorithm>

namespace wideshot {

void prepareTimeline(const ViewState &state, const std::stop_token &stop)
{
    findShownCauses(state, stop);
    // Finding the steps reads every event, which nothing else in the picture needs to.
    constexpr std::uint64_t mostStatesRead = 100'000'000;
    if (state.trace->stateCount <= mostStatesRead)
        std::ignore = stepIndexOf(*state.trace, stop);
}

void paintTimeline(QPainter &painter, const ViewState &state, const QRect &area, int leftMargin, int rightMargin,
                   std::optional<int> scroll)
{
    // On paper and in a drawing program, the summaries should bear some magnifying.
    const bool isRaster = painter.paintEngine()->type() == QPaintEngine::Raster;
    const double ratio = isRaster ? painter.deviceTransform().m11() : 2;
    const auto layout = std::make_shared<LaneLayout>(state, TimelineFrame::lanesHeight(area, ratio), ratio,
                                                     state.lanes.fitsAll || !scroll);
    const TimelineFrame frame{
        .area = area,
        .axis = TimeAxis(state.visible, area.left() + leftMargin, area.width() - leftMargin - rightMargin, ratio),
        .layout = layout,
        .scroll = std::clamp(static_cast<int>(std::lround(scroll.value_or(0) * ratio)), 0, layout->maxScroll())};

    prepareTimeline(state);
    painter.save();
    painter.setRenderHint(QPainter::Antialiasing, false);
    LaneLayerMaker maker;
    const LaneLayer layer = isRaster ? maker.make(state, frame) : maker.paintAsVectors(painter, state, frame);
    if (isRaster)
        paintLayer(painter, layer, frame, state.theme);
    paintAroundLayer(painter, state, frame, &layer, nullptr);
    painter.restore();
}

int preferredTimelineHeight(const ViewState &state)
{
    return TimelineFrame::rulerHeight + std::max(LaneLayout::comfortableHeight(state), 24);
}

int preferredNameWidth(const ViewState &state, int least)
{
    constexpr std::size_t mostMeasured = 200;
    const LaneLayout layout(state, 1000, 1, false);
    const std::span<const Row> rows = layout.rows();
    int width = 0;
    for (std::size_t index = 0; index < rows.size(); index += rows.size() / mostMeasured + 1)
        width = std::max(width, nameWidthOf(state, rows[rows.size() - 1 - index]));
    return std::clamp(width, least, 250);
}

} // namespace wideshot
