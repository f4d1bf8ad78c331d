#pragma once

#include "app/commands/part.h"
#include "views/export/picture_export.h"

namespace wideshot {

struct ViewState;

// What the request chooses of a run. Needs a QApplication.
[[nodiscard]] ViewState viewStateFor(const Request &request, const Part &part);
// Calls `work` while there is a QApplication that needs no display.
void runOffscreen(const std::function<void()> &work);
// Writes a picture to the request's output, which is made while there is a QApplication. Throws OutputError.
void renderOffscreen(const Request &request, const PictureMaker &makePicture);

// Writes the picture that the request asks for. Needs no display. Throws OutputError, and LoadError for a run that
// has nothing to show in that view.
void render(const Request &request, const Part &part);

} // namespace wideshot
