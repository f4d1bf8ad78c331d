#pragma once

#include "views/export/picture_export.h"
#include "views/output/picture_page.h"

namespace wideshot {

// What the export dialog asks, and remembers from one picture to the next.
struct PictureChoices
{
    PictureFormat format = PictureFormat::Png;
    std::optional<PicturePage> page; // without one, as on the screen
    PictureStyle style;

    // A title comes back only for the picture of the same name.
    [[nodiscard]] static PictureChoices remembered(const QString &name);
    void remember(const QString &name) const;
};

} // namespace wideshot
