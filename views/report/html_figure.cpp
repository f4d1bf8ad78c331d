#include "views/report/html_figure.h"

#include "views/report/report_threads.h"

#include <QBuffer>

namespace wideshot {
namespace {

// A picture as restless as noise gets fewer pixels, so that the report can still be mailed.
constexpr qsizetype mostBytesOfSharpPng = 400'000;
constexpr int pngQuality = 60; // the compression of exported pictures

QByteArray pngOf(const Picture &picture, qreal pixelRatio)
{
    QBuffer buffer;
    if (!renderPicture(picture, pixelRatio).save(&buffer, "png", pngQuality))
        throw std::bad_alloc();
    return buffer.data();
}

Html addressOf(const Picture &picture)
{
    const QByteArray sharp = pngOf(picture, figurePixelRatio);
    return Html::addressOfPng(sharp.size() <= mostBytesOfSharpPng ? sharp : pngOf(picture, 1));
}

Html sizeOf(const Picture &picture)
{
    return Html::of(R"(width="{}" height="{}")", std::to_string(picture.size.width()),
                    std::to_string(picture.size.height()));
}

} // namespace

Html htmlFigure(absl::FunctionRef<Picture(int)> pictureOfWidth, const Html &description)
{
    const Picture forDesk = pictureOfWidth(deskFigureWidth);
    std::future<Html> deskAddress = beside([&] { return addressOf(forDesk); });
    const Picture forPhone = pictureOfWidth(phoneFigureWidth);
    const Html phoneAddress = addressOf(forPhone);
    return Html::of("<figure><picture>\n<source media=\"screen and (max-width:620px)\" {} srcset=\"{}\">\n"
                    "<img alt=\"{}\" {} src=\"{}\">\n</picture></figure>\n",
                    sizeOf(forPhone), phoneAddress, description, sizeOf(forDesk), deskAddress.get());
}

} // namespace wideshot
