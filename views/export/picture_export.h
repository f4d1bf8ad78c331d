#pragma once

#include <QImage>
#include <QSize>

#include <filesystem>
#include <functional>
#include <optional>

class QPainter;

namespace wideshot {

// Paints a picture into (0, 0, size), in logical pixels. It owns all that it needs.
struct Picture
{
    QSize size;
    std::function<void(QPainter &)> paint;
};

// Of each side, in device pixels.
constexpr int minPictureSide = 100;
constexpr int maxPictureSide = 16'384;

enum class PictureFormat : std::uint8_t { Png, Svg, Pdf };

// By the suffix, in any case.
[[nodiscard]] std::optional<PictureFormat> pictureFormatOf(const std::filesystem::path &path);

[[nodiscard]] QImage renderPicture(const Picture &picture, qreal pixelRatio = 1);
// The file appears whole or not at all. Throws OutputError.
void writePicture(const Picture &picture, const std::filesystem::path &path, PictureFormat format,
                  qreal pixelRatio = 1);

} // namespace wideshot
