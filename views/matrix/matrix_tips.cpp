#include "views/matrix/matrix_tips.h"

#include "model/text.h"
#include "views/chart/chart_text.h"
#include "views/common/qt_text.h"

#include <QPoint>

namespace wideshot {

QString pairToolTip(const Trace &trace, const Traffic &pair)
{
    QString rows =
        figureRow(QObject::tr("Messages"), amountText(static_cast<std::int64_t>(pair.count), ChartUnit::Count)) +
        figureRow(QObject::tr("Size"), amountText(pair.bytes, ChartUnit::Bytes));
    if (pair.bytes && pair.count > 1)
        rows += figureRow(QObject::tr("Mean size"),
                          amountText(*pair.bytes / static_cast<std::int64_t>(pair.count), ChartUnit::Bytes));
    rows += figureRow(QObject::tr("Time"), amountText(pair.time, ChartUnit::Time));
    if (pair.longest && pair.count > 1)
        rows += figureRow(QObject::tr("Slowest"), amountText(pair.longest, ChartUnit::Time));
    QString tip =
        tipTitle(plainText(trace.lanes[pair.from].label + " → " + trace.lanes[pair.to].label)) + figureTable(rows);
    if (pair.backwardCount > 0) {
        tip += tipHint(QObject::tr("The time leaves out %1 received before being sent.")
                           .arg(plainText(formatCountOf(pair.backwardCount, "message"))));
    }
    return tip;
}

QString matrixToolTip(const Trace &trace, const MatrixCells &cells, QPoint cell)
{
    const MatrixCells::Cell &shown = cells.at(cell.y(), cell.x());
    QString tip = pairToolTip(trace, *shown.greatest);
    if (shown.pairCount > 1)
        tip += tipHint(QObject::tr("The greatest of %1 in this cell. Drag to zoom in.")
                           .arg(plainText(formatCountOf(shown.pairCount, "pair"))));
    if (shown.pairCount > 1 && shown.unknownCount > 0)
        tip += tipHint(
            QObject::tr("The amount of %1 is unknown.").arg(plainText(formatCountOf(shown.unknownCount, "pair"))));
    return tip;
}

} // namespace wideshot
