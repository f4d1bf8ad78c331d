#include "views/export/picture_export.h"

#include "views/output/output_file.h"

#include <QBuffer>
#include <QImageWriter>
#include <QPainter>
#include <QPdfWriter>
#include <QPicture>
#include <QSvgGenerator>

#include <fmt/format.h>

namespace wideshot {

namespace {

// Fonts are sized in points, so every device must have the resolution at which the picture was laid out.
int layoutResolution()
{
    return QImage(1, 1, QImage::Format_RGB32).logicalDpiY();
}

void paintOn(QPaintDevice &device, const Picture &picture)
{
    QPainter painter(&device);
    picture.paint(painter);
}

void encodePng(const Picture &picture, qreal pixelRatio, QIODevice &out)
{
    QImageWriter writer(&out, "png");
    writer.setCompression(40); // of 100: half the time of the default, and nearly as small
    if (!writer.write(renderPicture(picture, pixelRatio)))
        throw OutputError(fmt::format("cannot make a PNG of the picture: {}", writer.errorString().toStdString()));
}

void encodeSvg(const Picture &picture, QIODevice &out)
{
    QSvgGenerator svg;
    svg.setOutputDevice(&out);
    svg.setResolution(layoutResolution());
    svg.setSize(picture.size);
    svg.setViewBox(QRect(QPoint(), picture.size));
    svg.setTitle(QStringLiteral("Wideshot"));
    svg.setDescription(QStringLiteral("A view of a run"));
    paintOn(svg, picture);
}

void encodePdf(const Picture &picture, QIODevice &out)
{
    constexpr double pointsPerInch = 72;
    QPdfWriter pdf(&out);
    pdf.setCreator(QStringLiteral("Wideshot"));
    pdf.setResolution(layoutResolution());
    const QSizeF page = QSizeF(picture.size) * pointsPerInch / pdf.resolution();
    pdf.setPageSize(QPageSize(page, QPageSize::Point, {}, QPageSize::ExactMatch));
    pdf.setPageMargins({});
    paintOn(pdf, picture);
}

} // namespace

std::function<void(QPainter &)> replayOf(const QPicture &recording, QPoint topLeft)
{
    return [bytes = QByteArray(recording.data(), recording.size()), topLeft](QPainter &painter) {
        if (bytes.isEmpty())
            return;
        QPicture copy; // playing moves its position, so it cannot be shared between threads
        copy.setData(bytes.constData(), bytes.size());
        painter.drawPicture(topLeft, copy);
    };
}

QImage renderPicture(const Picture &picture, qreal pixelRatio)
{
    QImage image(picture.size * pixelRatio, QImage::Format_RGB32);
    if (image.isNull())
        throw std::bad_alloc();
    image.setDevicePixelRatio(pixelRatio);
    image.fill(Qt::white);
    paintOn(image, picture);
    return image;
}

void writePicture(const Picture &picture, const std::filesystem::path &path, PictureFormat format, qreal pixelRatio)
{
    const QSize pixels = picture.size * pixelRatio;
    if (pixels.isEmpty() || std::max(pixels.width(), pixels.height()) > maxPictureSide) {
        throw OutputError(fmt::format("{}: cannot draw {}x{} pixels; choose a size of up to {} on each side",
                                      path.string(), pixels.width(), pixels.height(), maxPictureSide));
    }
    OutputFile file(path);
    QBuffer buffer;
    buffer.open(QIODevice::WriteOnly);
    if (format == PictureFormat::Png)
        encodePng(picture, pixelRatio, buffer);
    else if (format == PictureFormat::Svg)
        encodeSvg(picture, buffer);
    else
        encodePdf(picture, buffer);
    file.write({buffer.data().constData(), static_cast<std::size_t>(buffer.size())});
    file.commit();
}

} // namespace wideshot
