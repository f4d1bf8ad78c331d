#pragma once

#include <QImage>

#include <stop_token>

namespace wideshot {

// With the image's resolution, and without transparency. Throws Cancelled.
[[nodiscard]] QByteArray encodePng(const QImage &image, const std::stop_token &stop = {});

} // namespace wideshot
