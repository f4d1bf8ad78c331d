#include "views/report/html_figure.h"

#include "views/export/png_encoding.h"
#include "views/report/report_threads.h"

namespace wideshot {
namespace {

constexpr qsizetype mostBytesOfPng = 400'000;

// A picture as restless as noise gets fewer pixels, and then fewer colours, so that the report can still be mailed.
Html addressOf(const Picture &picture)
{
    QByteArray png = encodePng(renderPicture(picture, figurePixelRatio));
    if (png.size() > mostBytesOfPng) {
        const QImage smaller = renderPicture(picture);
        png = encodePng(smaller);
        if (png.size() > mostBytesOfPng)
            png = encodePng(smaller.convertToFormat(QImage::Format_Indexed8, Qt::ThresholdDither));
    }
    return Html::addressOfPng(png);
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
