#pragma once

#include "app/window/settings.h"

#include <QFileDialog>

#include <functional>

namespace wideshot {

// The dialog starts in the folder of `beside`, if that has a path. Among ExistingFiles, a recording counts as a file.
// Formats are known by their content, so no file is filtered out by its name.
void askForPaths(QWidget &parent, const QString &title, QFileDialog::FileMode mode, const RunPaths &beside,
                 const std::function<void(const RunPaths &)> &take);

} // namespace wideshot
