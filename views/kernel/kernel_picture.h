#pragma once

#include "views/export/view_pictures.h"

namespace wideshot {

// As many of the KernelBars of the state's scope as fit.
[[nodiscard]] Picture kernelPicture(ViewState state, QSize size, const PictureOptions &options);

} // namespace wideshot
