#include "views/export/png_encoding.h"

#include "model/progress.h"

#include <QScopeGuard>

#include <png.h>

namespace wideshot {

// Qt's writer tries every filter on every row, which takes three times as long and makes flat colours no smaller.
QByteArray encodePng(const QImage &image, const std::stop_token &stop)
{
    const QImage rows = image.convertToFormat(QImage::Format_RGB888);
    const auto fail = [](png_structp, png_const_charp) { throw std::bad_alloc(); }; // nothing else can go wrong
    const auto append = [](png_structp png, png_bytep bytes, std::size_t size) {
        static_cast<QByteArray *>(png_get_io_ptr(png))->append(QByteArrayView(bytes, static_cast<qsizetype>(size)));
    };
    png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, nullptr, fail, nullptr);
    png_infop info = png_create_info_struct(png);
    const QScopeGuard destroy([&] { png_destroy_write_struct(&png, &info); });
    if (info == nullptr)
        throw std::bad_alloc();

    QByteArray bytes;
    png_set_write_fn(png, &bytes, append, [](png_structp) {});
    png_set_filter(png, PNG_FILTER_TYPE_BASE, PNG_FILTER_NONE);
    png_set_compression_level(png, 3);
    png_set_IHDR(png, info, rows.width(), rows.height(), 8, PNG_COLOR_TYPE_RGB, PNG_INTERLACE_NONE,
                 PNG_COMPRESSION_TYPE_BASE, PNG_FILTER_TYPE_BASE);
    png_set_pHYs(png, info, image.dotsPerMeterX(), image.dotsPerMeterY(), PNG_RESOLUTION_METER);
    png_write_info(png, info);
    for (int row = 0; row < rows.height(); ++row) {
        throwIfStopped(stop);
        png_write_row(png, rows.constScanLine(row));
    }
    png_write_end(png, nullptr);
    return bytes;
}

} // namespace wideshot
