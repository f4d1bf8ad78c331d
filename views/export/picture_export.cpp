#include "views/export/picture_export.h"

#include "model/progress.h"
#include "views/export/png_encoding.h"
#include "views/output/output_file.h"
#include "views/output/picture_page.h"

#include <QBuffer>
#include <QFontInfo>
#include <QPainter>
#include <QPdfWriter>
#include <QPicture>
#include <QRegularExpression>
#include <QSvgGenerator>

#include <fmt/format.h>

#include <cmath>

namespace wideshot {

namespace {

constexpr double pointsPerInch = 72;
constexpr double millimetresPerInch = 25.4;

// Fonts are sized in points, so every device must have the resolution at which the picture was laid out.
int layoutResolution()
{
    return QImage(1, 1, QImage::Format_RGB32).logicalDpiY();
}

QImage rasterOf(const Picture &picture, const PageLayout &page, const std::stop_token &stop)
{
    QImage image(page.pixels, QImage::Format_RGB32);
    if (image.isNull())
        throw std::bad_alloc();
    image.setDevicePixelRatio(page.pixelRatio);
    image.fill(Qt::white);
    QPainter painter(&image);
    picture.paint(painter, stop);
    painter.end();
    return image;
}

QByteArray pngOf(const Picture &picture, const PageLayout &page, const std::stop_token &stop)
{
    QImage image = rasterOf(picture, page, stop);
    const int dotsPerMetre = qRound(page.dpi * 1000 / millimetresPerInch);
    image.setDotsPerMeterX(dotsPerMetre);
    image.setDotsPerMeterY(dotsPerMetre);
    return encodePng(image, stop);
}

QByteArray svgOf(const Picture &picture, const PageLayout &page, const std::stop_token &stop)
{
    QBuffer out;
    QSvgGenerator svg;
    svg.setOutputDevice(&out);
    svg.setResolution(layoutResolution());
    svg.setSize(picture.size);
    svg.setViewBox(QRect(QPoint(), picture.size));
    svg.setTitle(QStringLiteral("Wideshot"));
    svg.setDescription(QStringLiteral("A view of a run"));
    QPainter painter(&svg);
    picture.paint(painter, stop);
    painter.end();
    // Qt ties the size on paper to that of the fonts.
    QByteArray bytes = out.data();
    const QRegularExpressionMatch size =
        QRegularExpression(R"(width="[^"]*" height="[^"]*")").match(QString::fromLatin1(bytes.left(200)));
    const QSizeF paper = page.inches * millimetresPerInch;
    return bytes.replace(size.capturedStart(), size.capturedLength(),
                         fmt::format(R"(width="{:g}mm" height="{:g}mm")", paper.width(), paper.height()).c_str());
}

QByteArray pdfOf(const Picture &picture, const PageLayout &page, const std::stop_token &stop)
{
    QBuffer out;
    out.open(QIODevice::WriteOnly);
    QPdfWriter pdf(&out);
    pdf.setCreator(QStringLiteral("Wideshot"));
    pdf.setResolution(layoutResolution());
    const QSize points = (page.inches * pointsPerInch).toSize(); // Qt's pages have whole ones
    pdf.setPageSize(QPageSize(points, {}, QPageSize::ExactMatch));
    pdf.setPageMargins({});
    QPainter painter(&pdf);
    const QSizeF dots = QSizeF(points) / pointsPerInch * pdf.resolution();
    painter.scale(dots.width() / picture.size.width(), dots.height() / picture.size.height());
    picture.paint(painter, stop);
    painter.end();
    return out.data();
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

PageLayout::PageLayout(const PicturePage &page) : dpi(page.dpi)
{
    const PicturePage onPaper = page.in(LengthUnit::Inches);
    inches = {onPaper.width, onPaper.height};
    pixels = (inches * dpi).toSize();
    const double logicalPerInch =
        page.textPoints ? QFontInfo(QFont()).pixelSize() * pointsPerInch / *page.textPoints : PicturePage::screenDpi;
    size.setWidth(qRound(inches.width() * logicalPerInch));
    pixelRatio = static_cast<qreal>(pixels.width()) / size.width();
    size.setHeight(static_cast<int>(std::ceil((pixels.height() - 0.49) / pixelRatio))); // it covers every pixel
}

PageLayout::PageLayout(QSize logical, qreal ratio)
    : size(logical), pixels(logical * ratio), inches(QSizeF(logical) / PicturePage::screenDpi), pixelRatio(ratio),
      dpi(PicturePage::screenDpi * ratio)
{
}

QImage renderPicture(const Picture &picture, qreal pixelRatio, const std::stop_token &stop)
{
    return rasterOf(picture, {picture.size, pixelRatio}, stop);
}

void writePicture(const Picture &picture, const std::filesystem::path &path, PictureFormat format,
                  const PageLayout &page, const std::stop_token &stop)
{
    const QSize pixels = page.pixels;
    if (pixels.isEmpty() || std::max(pixels.width(), pixels.height()) > maxPictureSide) {
        throw OutputError(fmt::format("{}: cannot draw {}x{} pixels; choose a size of up to {} on each side",
                                      path.string(), pixels.width(), pixels.height(), maxPictureSide));
    }
    OutputFile file(path);
    const auto encode = format == PictureFormat::Png ? pngOf : format == PictureFormat::Svg ? svgOf : pdfOf;
    const QByteArray bytes = encode(picture, page, stop);
    throwIfStopped(stop);
    file.write({bytes.constData(), static_cast<std::size_t>(bytes.size())});
    file.commit();
}

void writePicture(const Picture &picture, const std::filesystem::path &path, PictureFormat format, qreal pixelRatio)
{
    writePicture(picture, path, format, {picture.size, pixelRatio});
}

} // namespace wideshot
