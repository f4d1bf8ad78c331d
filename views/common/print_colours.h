#pragma once

#include "model/shares.h"
#include "views/common/theme.h"

#include <QPen>

// The colours of a theme that is print-safe. Those that appear together each have a grey of their own, so that hue is
// never all that tells them apart.
namespace wideshot {

// `step` and `turn`, from -1 to 1, choose a shade of it by lightness and hue. No shade has the grey of another group.
[[nodiscard]] QRgb printColourOfGroup(const Group &group, const Theme &theme, double step = 0, double turn = 0);
// As kernelPartOf() numbers them.
[[nodiscard]] QRgb printColourOfKernelPart(std::size_t part, const Theme &theme);
// Five greys, which come round again in other hues and with other dashes.
[[nodiscard]] QRgb printColourOfSeries(std::size_t series, const Theme &theme);

// Dashes and gaps in turn, in widths of the line. Empty for a solid one, as all are unless the theme is print-safe.
[[nodiscard]] QList<qreal> seriesDashes(std::size_t series, const Theme &theme);
// With those dashes.
[[nodiscard]] QPen seriesPen(std::size_t series, const Theme &theme, const QColor &colour, qreal width);

} // namespace wideshot
