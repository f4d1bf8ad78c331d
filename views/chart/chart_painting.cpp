#include "views/chart/chart_painting.h"

#include <QPainter>

#include <cmath>

namespace wideshot {

QRectF labelRect(const QPainter &painter, QPointF point, Qt::Alignment sides, const QString &text)
{
    const QFontMetrics metrics = painter.fontMetrics();
    const QSizeF size(metrics.horizontalAdvance(text), metrics.height());
    const auto before = [sides](Qt::AlignmentFlag start, Qt::AlignmentFlag end) {
        return sides.testFlag(start) ? 0 : sides.testFlag(end) ? 1 : 0.5;
    };
    return {QPointF(std::round(point.x() - (size.width() * before(Qt::AlignLeft, Qt::AlignRight))),
                    std::round(point.y() - (size.height() * before(Qt::AlignTop, Qt::AlignBottom)))),
            size};
}

QRectF drawLabel(QPainter &painter, QPointF point, Qt::Alignment sides, const QString &text)
{
    const QRectF rect = labelRect(painter, point, sides, text);
    painter.drawText(QPointF(rect.left(), rect.top() + painter.fontMetrics().ascent()), text);
    return rect;
}

QColor blend(const QColor &from, const QColor &to, float part)
{
    return QColor::fromRgbF(std::lerp(from.redF(), to.redF(), part), std::lerp(from.greenF(), to.greenF(), part),
                            std::lerp(from.blueF(), to.blueF(), part));
}

void drawOutline(QPainter &painter, const QRectF &rect, const QColor &colour, double thickness)
{
    const double inner = std::max(0.0, rect.height() - (2 * thickness));
    const double side = std::min(thickness, rect.width());
    painter.fillRect(QRectF(rect.left(), rect.top(), rect.width(), thickness), colour);
    painter.fillRect(QRectF(rect.left(), rect.bottom() - thickness, rect.width(), thickness), colour);
    painter.fillRect(QRectF(rect.left(), rect.top() + thickness, side, inner), colour);
    painter.fillRect(QRectF(rect.right() - side, rect.top() + thickness, side, inner), colour);
}

void drawDragged(QPainter &painter, const QRectF &rect, const Theme &theme)
{
    painter.fillRect(rect, withAlpha(theme.accent, 0.16F));
    drawOutline(painter, rect, theme.accent);
}

void paintAmountAxis(QPainter &painter, const Theme &theme, const QRectF &plot, double top, ChartUnit unit)
{
    painter.setFont(theme.smallFont());
    painter.setPen(theme.mutedText);
    const double spacing = std::clamp(plot.height() / 8, 1.5 * painter.fontMetrics().height(), 80.0);
    const double least = top * spacing / std::max(plot.height(), 1.0);
    auto step = static_cast<double>(roundAmount(least, unit));
    if (step > top) // a low plot may have no round amount far enough from 0
        step = std::min(top, 9e18);
    for (int tick = 0; tick * step <= std::min(top, 9e18); ++tick) {
        const double y = std::round(plot.bottom() - (plot.height() * tick * step / top));
        painter.fillRect(QRectF(plot.left(), y, plot.width(), 1), tick == 0 ? theme.border : theme.grid);
        drawLabel(painter, {plot.left() - 6, y}, Qt::AlignRight,
                  tick == 0 ? QStringLiteral("0") : tickText(std::llround(tick * step), unit));
    }
}

void paintEmptyText(QPainter &painter, const Theme &theme, const QRect &area, const QString &text)
{
    painter.setFont(theme.font);
    painter.setPen(theme.mutedText);
    painter.drawText(area.adjusted(12, 0, -12, 0), Qt::AlignCenter | Qt::TextWordWrap, text);
}

} // namespace wideshot
