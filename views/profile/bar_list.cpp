#include "views/profile/bar_list.h"

#include "views/common/text_line.h"
#include "views/common/theme.h"

#include <QPainter>

namespace wideshot {

int BarList::lineHeight(const QFontMetrics &metrics)
{
    return metrics.height() + 6;
}

std::size_t BarList::rowsIn(int height, const QFontMetrics &metrics)
{
    return static_cast<std::size_t>(std::max(0, (height / lineHeight(metrics)) - 1));
}

void BarList::fitLabels(std::span<const BarRow> rows, const QFontMetrics &metrics)
{
    labelWidth = TextLine::widthOf(metrics, headings.front(), false);
    for (const BarRow &row : rows)
        labelWidth = std::max(labelWidth, TextLine::widthOf(metrics, row.label, false));
}

void BarList::paint(QPainter &painter, const Theme &theme, const QRect &area, std::span<const BarRow> rows,
                    bool isStretched) const
{
    constexpr int padding = 8;
    const int line = lineHeight(painter.fontMetrics());
    const int spread = (area.height() - line) / std::max(1, static_cast<int>(rows.size()));
    const int rowHeight = isStretched ? std::min(2 * line, spread) : line;
    const int figureCount = static_cast<int>(headings.size()) - 1;
    const int figureWidth = std::min(painter.fontMetrics().horizontalAdvance(QStringLiteral("000,000,000")) + padding,
                                     area.width() / (2 * figureCount + 1));
    const int splitWidth = splitHeading.isEmpty() ? 0 : area.width() / 5;
    const int splitLeft = area.right() + 1 - splitWidth + (2 * padding);
    const int barLeft = area.left() + std::min(labelWidth + padding, area.width() / (splitWidth == 0 ? 3 : 4));
    const int figuresLeft = area.right() + 1 - splitWidth - (figureCount * figureWidth);

    const auto paintTexts = [&](int top, int height, const QString &label, const QStringList &figures, QColor colour) {
        TextLine(painter, QRect(area.left(), top + 1, barLeft - area.left() - padding, height)).add(label, colour);
        for (int index = 0; index < figures.size(); ++index)
            TextLine(painter, QRect(figuresLeft + (index * figureWidth), top + 1, figureWidth, height))
                .addLast(figures[index], colour);
    };
    paintTexts(area.top(), line, headings.front(), headings.sliced(1), theme.mutedText);
    if (splitWidth > 0)
        TextLine(painter, QRect(QPoint(splitLeft, area.top() + 1), QPoint(area.right(), area.top() + line)))
            .add(splitHeading, theme.mutedText);
    int top = area.top() + line;
    for (const BarRow &row : rows) {
        painter.fillRect(area.left(), top, area.width(), 1, theme.grid);
        paintTexts(top, rowHeight, row.label, row.figures, theme.text);
        const int inset = rowHeight / 5;
        const auto bar = [&](int left, int right) {
            return QRectF(left, top + inset + 1, std::max(0, right - left), rowHeight - (2 * inset) - 1);
        };
        // However short, a bar shows.
        if (!row.segments.empty() && figuresLeft > barLeft)
            painter.fillRect(bar(barLeft, barLeft + 1),
                             QColor(std::ranges::max(row.segments, {}, &BarSegment::amount).colour));
        paintStackedBar(painter, bar(barLeft, figuresLeft), row.segments, longest);
        if (splitWidth > 0)
            paintStackedBar(painter, bar(splitLeft, area.right() + 1), row.segments);
        top += rowHeight;
    }
}

} // namespace wideshot
