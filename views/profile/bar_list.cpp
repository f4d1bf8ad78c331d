#include "views/profile/bar_list.h"

#include "views/common/text_line.h"
#include "views/common/theme.h"

#include <QPainter>

#include <numeric>

namespace wideshot {

namespace {

constexpr int barListPadding = 8;

// No figure is cut: where they would take more than half the width, the last ones are left out.
std::vector<int> figureWidthsOf(const QStringList &headings, std::span<const BarRow> rows, const QFontMetrics &metrics,
                                int width)
{
    const int count = static_cast<int>(headings.size()) - 1;
    const int usual =
        std::min(metrics.horizontalAdvance(QStringLiteral("000,000,000")) + barListPadding, width / (2 * count + 1));
    std::vector<int> widths;
    int sum = 0;
    for (int index = 0; index < count; ++index) {
        int widest = TextLine::widthOf(metrics, headings[index + 1], false);
        for (const BarRow &row : rows)
            widest = std::max(widest, TextLine::widthOf(metrics, row.figures.value(index), false));
        widest = std::max(widest, usual);
        sum += widest;
        if (index > 0 && sum > width / 2)
            break;
        widths.push_back(widest);
    }
    return widths;
}

} // namespace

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
    const int line = lineHeight(painter.fontMetrics());
    const int spread = (area.height() - line) / std::max(1, static_cast<int>(rows.size()));
    const int rowHeight = isStretched ? std::min(2 * line, spread) : line;
    const std::vector<int> figureWidths = figureWidthsOf(headings, rows, painter.fontMetrics(), area.width());
    const int splitWidth = splitHeading.isEmpty() ? 0 : area.width() / 5;
    const int splitLeft = area.right() + 1 - splitWidth + (2 * barListPadding);
    const int barLeft = area.left() + std::min(labelWidth + barListPadding, area.width() / (splitWidth == 0 ? 3 : 4));
    const int figuresLeft = area.right() + 1 - splitWidth - std::reduce(figureWidths.begin(), figureWidths.end());

    const auto paintTexts = [&](int top, int height, const QString &label, const QStringList &figures, QColor colour) {
        TextLine(painter, QRect(area.left(), top + 1, barLeft - area.left() - barListPadding, height))
            .add(label, colour);
        int left = figuresLeft;
        qsizetype index = 0;
        for (const int width : figureWidths) {
            TextLine(painter, QRect(left, top + 1, width, height)).addLast(figures.value(index++), colour);
            left += width;
        }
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
