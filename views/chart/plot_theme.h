#pragma once

#include "views/common/theme.h"

#include <qcustomplot.h>

namespace wideshot {

// Its ticks, their labels and its grid.
inline void themeAxis(QCPAxis &axis, const Theme &theme)
{
    axis.setTickLabelColor(theme.mutedText);
    axis.setTickLabelFont(theme.smallFont());
    axis.setTickPen(QPen(theme.border));
    axis.grid()->setPen(QPen(theme.grid));
}

} // namespace wideshot
