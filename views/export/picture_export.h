#pragma once

#include "views/export/picture_style.h"
#include "views/output/picture_format.h"

#include <QImage>
#include <QSize>

#include <concepts>
#include <filesystem>
#include <functional>
#include <stop_token>

class QPainter;
class QPicture;

namespace wideshot {

struct PicturePage;

// A function that paints. One with long work to do first also takes a stop token, and throws Cancelled.
class Painting
{
public:
    Painting() = default;
    template <std::invocable<QPainter &> Paint>
        requires(!std::same_as<Paint, Painting>)
    Painting(Paint paint)
        : m_paint([paint = std::move(paint)](QPainter &painter, const std::stop_token &) { paint(painter); })
    {
    }
    template <std::invocable<QPainter &, std::stop_token> Paint>
        requires(!std::same_as<Paint, Painting>)
    Painting(Paint paint) : m_paint(std::move(paint))
    {
    }

    void operator()(QPainter &painter, const std::stop_token &stop = {}) const { m_paint(painter, stop); }

private:
    std::function<void(QPainter &, const std::stop_token &)> m_paint;
};

// Paints a picture into (0, 0, size), in logical pixels. It owns all that it needs.
struct Picture
{
    QSize size;
    Painting paint;
};

// Called on the GUI thread, so it leaves long work to Picture::paint.
using PictureMaker = std::function<Picture(QSize size, qreal pixelRatio, const PictureStyle &style)>;

// Paints what was recorded, from any thread: for QCustomPlot, which draws only on the GUI thread.
[[nodiscard]] std::function<void(QPainter &)> replayOf(const QPicture &recording, QPoint topLeft = {});

// A page in the terms of the views, whose text is that of the application's font.
struct PageLayout
{
    explicit PageLayout(const PicturePage &page);
    PageLayout(QSize logical, qreal ratio);

    QSize size; // in logical pixels
    QSize pixels;
    QSizeF inches;
    qreal pixelRatio = 1;
    double dpi = 0;

    // What to make a picture with. A drawing has no pixels, and would only grow with a higher ratio.
    [[nodiscard]] qreal ratioFor(PictureFormat format) const { return format == PictureFormat::Png ? pixelRatio : 1; }
};

// These throw Cancelled. A file appears whole or not at all, or else they throw OutputError.
[[nodiscard]] QImage renderPicture(const Picture &picture, qreal pixelRatio = 1, const std::stop_token &stop = {});
void writePicture(const Picture &picture, const std::filesystem::path &path, PictureFormat format,
                  const PageLayout &page, const std::stop_token &stop = {});
void writePicture(const Picture &picture, const std::filesystem::path &path, PictureFormat format,
                  qreal pixelRatio = 1);

} // namespace wideshot
