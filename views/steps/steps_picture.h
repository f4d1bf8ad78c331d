#pragma once

#include "views/export/view_pictures.h"

namespace wideshot {

// The steps are found when it is painted. With PictureOptions::names, they are the states of those names.
[[nodiscard]] Picture stepsPictureOf(ViewState state, Scope scope, QSize size, const PictureOptions &options);
[[nodiscard]] Picture stepsPicture(ViewState state, QSize size, const PictureOptions &options);

} // namespace wideshot
