#pragma once

#include "model/table.h"

#include <QString>

#include <functional>

class QPainter;
class QRect;

namespace wideshot {

// Paints a column's cells in place of their text, as for a stacked bar. The column still sorts by its cells.
// Both functions get the whole row, with the cells of hidden columns too; columnOf() finds one by its key.
struct CellPainter
{
    // The background is painted already, and `area` lies within the cell's margins. Without it, the text is shown.
    std::function<void(QPainter &, const QRect &area, const std::vector<TableColumn> &, const TableRow &)> paint;
    // Rich text, so escape names with htmlText(). Optional.
    std::function<QString(const std::vector<TableColumn> &, const TableRow &)> toolTip;
    int width = 160;
    QString title; // replaces the column's, unless it is empty
};

} // namespace wideshot
