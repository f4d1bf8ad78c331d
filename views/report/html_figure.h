#pragma once

#include "views/export/picture_export.h"
#include "views/report/html.h"

#include <absl/functional/function_ref.h>

namespace wideshot {

// Of a figure's two pictures, in logical pixels. Each is laid out for its width, so its text is never shrunk to fit.
constexpr int deskFigureWidth = 880;
constexpr int phoneFigureWidth = 366;
constexpr qreal figurePixelRatio = 2;

// `pictureOfWidth` is called on this thread. `description` is for those who cannot see the picture.
[[nodiscard]] Html htmlFigure(absl::FunctionRef<Picture(int)> pictureOfWidth, const Html &description);

} // namespace wideshot
