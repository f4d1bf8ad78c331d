#pragma once

#include "views/common/view_state.h"
#include "views/export/picture_export.h"

#include <optional>

namespace wideshot {

struct PictureOptions
{
    qreal pixelRatio = 1;         // columns per logical pixel; give the same to writePicture()
    std::optional<NameSet> names; // the profile shows only these
};

// Call it on the thread of a QApplication; it is quick. The picture may then be painted on any thread.
[[nodiscard]] Picture viewPicture(PictureView view, ViewState state, QSize size, const PictureOptions &options = {});

} // namespace wideshot
