#pragma once

#include "model/analysis/charts/message_matrix.h"

class QPoint;
class QString;

// Tooltips, as rich text.
namespace wideshot {

[[nodiscard]] QString pairToolTip(const Trace &trace, const Traffic &pair);
// Of a cell that has a message.
[[nodiscard]] QString matrixToolTip(const Trace &trace, const MatrixCells &cells, QPoint cell);

} // namespace wideshot
