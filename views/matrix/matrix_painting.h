#pragma once

#include "model/analysis/charts/message_matrix.h"
#include "views/common/theme.h"

#include <QRect>

class QPainter;

namespace wideshot {

// Where the parts of a matrix lie in an area: senders at the left, receivers above, and the scale at the right.
class MatrixGeometry
{
public:
    MatrixGeometry(const Trace &trace, const MatrixCells &cells, const Theme &theme, const QRect &area);

    // What to give MatrixCells for an area.
    [[nodiscard]] static int mostCellsIn(const Theme &theme, QSize area);
    // What a matrix of so many lanes can use of an area's width.
    [[nodiscard]] static int widthFor(const Trace &trace, const MessageMatrix &matrix, const Theme &theme, QSize area);

    [[nodiscard]] QRect grid() const { return m_grid; }
    // A point is a column and a row.
    [[nodiscard]] QRect rectOf(QPoint cell) const;
    // The nearest.
    [[nodiscard]] QPoint cellAt(QPoint point) const;

private:
    QRect m_grid;
    int m_side;
};

// The cell that holds the pair, if it is in the window.
[[nodiscard]] std::optional<QPoint> cellOfPair(const MatrixCells &cells, LaneId from, LaneId to);

void paintMatrix(QPainter &painter, const Trace &trace, const MatrixCells &cells, const Theme &theme,
                 const QRect &area);

} // namespace wideshot
