#pragma once

#include "views/breakdown/loss_colours.h"

#include <QRect>
#include <QStringList>

#include <span>
#include <vector>

class QFontMetrics;
class QPainter;

namespace wideshot {

struct Theme;

struct BarRow
{
    QString label;
    std::vector<BarSegment> segments;
    QStringList figures;
};

// Rows of a label, a stacked bar and some figures, under a line of headings.
struct BarList
{
    QStringList headings; // of the labels, then of each figure
    QString splitHeading; // unless it is empty, each row ends in its bar again, stretched to full length
    double longest = 0;   // the sum that fills a bar's room
    int labelWidth = 0;   // wanted; see fitLabels()

    [[nodiscard]] static int lineHeight(const QFontMetrics &metrics);
    // How many fit below the headings.
    [[nodiscard]] static std::size_t rowsIn(int height, const QFontMetrics &metrics);
    void fitLabels(std::span<const BarRow> rows, const QFontMetrics &metrics);
    // In the painter's font. The rows are a line high, or up to two where `isStretched` and there is room.
    void paint(QPainter &painter, const Theme &theme, const QRect &area, std::span<const BarRow> rows,
               bool isStretched) const;
};

} // namespace wideshot
