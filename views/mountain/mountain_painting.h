#pragma once

#include "model/analysis/charts/mountain.h"
#include "views/common/time_axis.h"
#include "views/export/view_pictures.h"

namespace wideshot {

// Those of the state's scope whose states are work.
[[nodiscard]] std::vector<LaneId> mountainLanes(const ViewState &state);
// With hidden names as the timeline shows them. On all cores; throws Cancelled.
[[nodiscard]] Mountain shownMountain(const ViewState &state, std::vector<Time> edges, const std::stop_token &stop = {});

[[nodiscard]] QString bandLabel(const ViewState &state, const MountainBand &band);
[[nodiscard]] QColor bandColour(const ViewState &state, const MountainBand &band);

// Between the legend above and the ruler below.
[[nodiscard]] QRectF mountainPlot(const Theme &theme, const TimeAxis &axis, const QRect &area);

// The axis need not be the one that it was measured for. With `stressed`, the other bands are dimmed.
void paintMountain(QPainter &painter, const ViewState &state, const Mountain &mountain, const TimeAxis &axis,
                   const QRect &area, const std::vector<bool> &stressed = {});

[[nodiscard]] Picture mountainPicture(ViewState state, QSize size, const PictureOptions &options);

} // namespace wideshot
