#pragma once

#include <QIcon>
#include <QPalette>

namespace wideshot {

// One of resources/icons, sharp at any size. Its `currentColor` is that of the application's palette when painted.
[[nodiscard]] QIcon icon(const char *name, QPalette::ColorRole role = QPalette::ButtonText);

} // namespace wideshot
