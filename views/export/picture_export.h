#pragma once

#include "views/output/picture_format.h"

#include <QImage>
#include <QSize>

#include <filesystem>
#include <functional>

class QPainter;

namespace wideshot {

// Paints a picture into (0, 0, size), in logical pixels. It owns all that it needs.
struct Picture
{
    QSize size;
    std::function<void(QPainter &)> paint;
};

[[nodiscard]] QImage renderPicture(const Picture &picture, qreal pixelRatio = 1);
// The file appears whole or not at all. Throws OutputError.
void writePicture(const Picture &picture, const std::filesystem::path &path, PictureFormat format,
                  qreal pixelRatio = 1);

} // namespace wideshot
