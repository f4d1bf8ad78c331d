#pragma once

#include "views/export/view_pictures.h"

namespace wideshot {

// It is diagnosed when it is painted. What does not fit is drawn smaller.
[[nodiscard]] Picture summaryPictureOf(ViewState state, Scope scope, QSize size);
[[nodiscard]] Picture summaryPicture(ViewState state, QSize size, const PictureOptions &options);

} // namespace wideshot
