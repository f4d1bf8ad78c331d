#pragma once

#include "views/output/picture_format.h"

#include <QImage>
#include <QSize>

#include <filesystem>
#include <functional>

class QPainter;
class QPicture;

namespace wideshot {

// Paints a picture into (0, 0, size), in logical pixels. It owns all that it needs.
struct Picture
{
    QSize size;
    std::function<void(QPainter &)> paint;
};

// Called on the GUI thread, so it leaves long work to Picture::paint.
using PictureMaker = std::function<Picture(QSize size, qreal pixelRatio)>;

// Paints what was recorded, from any thread: for QCustomPlot, which draws only on the GUI thread.
[[nodiscard]] std::function<void(QPainter &)> replayOf(const QPicture &recording, QPoint topLeft = {});

[[nodiscard]] QImage renderPicture(const Picture &picture, qreal pixelRatio = 1);
// The file appears whole or not at all. Throws OutputError.
void writePicture(const Picture &picture, const std::filesystem::path &path, PictureFormat format,
                  qreal pixelRatio = 1);

} // namespace wideshot
