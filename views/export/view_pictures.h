#pragma once

#include "views/common/view_state.h"
#include "views/export/picture_export.h"

#include <optional>

namespace wideshot {

struct PictureOptions
{
    qreal pixelRatio = 1;               // columns per logical pixel; give the same to writePicture()
    std::optional<NameSet> names;       // views of names show only these
    std::optional<NameId> name;         // of the histogram; without one, the view chooses
    std::optional<IntervalId> interval; // of the breakdown, in that of the state's scope; without one, the first
    ViewChoices choices;
};

// Call it on the thread of a QApplication; it is quick. The picture may then be painted on any thread.
// The exception is a view that QCustomPlot draws, whose data must be there first: its panel has a maker of its own.
[[nodiscard]] Picture viewPicture(PictureView view, ViewState state, QSize size, const PictureOptions &options = {});
// Calls viewPicture(), with the pixel ratio that it is given.
[[nodiscard]] PictureMaker viewPictureMaker(PictureView view, ViewState state, PictureOptions options = {});

} // namespace wideshot
