#include "views/timeline/arrows.h"

#include "model/text.h"
#include "views/common/theme.h"
#include "views/timeline/pixels.h"

#include <QPainter>

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <array>
#include <cmath>

namespace wideshot {
namespace {

struct ArrowShape
{
    QLineF shaft;
    std::optional<std::array<QPointF, 3>> head;
    double width = 0;
    bool isDashed = false;
    QColor colour;
};

// How much of each part of the picture the arrows cover.
class Crowding
{
public:
    Crowding(std::span<const Arrow> arrows, double pixelRatio) : m_cellSize(32 * pixelRatio)
    {
        for (const Arrow &arrow : arrows)
            forEachCell(arrow, [&](Cell cell, double length) {
                m_covers[cell] += length * pixelRatio / (m_cellSize * m_cellSize);
            });
    }

    // The mean along the arrow; above 1 where arrows lie on each other.
    [[nodiscard]] double around(const Arrow &arrow) const
    {
        double sum = 0;
        forEachCell(arrow, [&](Cell cell, double length) { sum += m_covers.at(cell) * length; });
        return sum / std::max(1.0, arrow.line.length());
    }

private:
    using Cell = std::pair<int, int>;

    template <typename Visit>
    void forEachCell(const Arrow &arrow, Visit visit) const
    {
        const double length = arrow.line.length();
        const int steps = static_cast<int>(length / m_cellSize) + 1;
        for (int step = 0; step < steps; ++step) {
            const QPointF cell = arrow.line.pointAt((step + 0.5) / steps) / m_cellSize;
            visit(Cell(static_cast<int>(cell.x()), static_cast<int>(cell.y())), length / steps);
        }
    }

    double m_cellSize;
    absl::flat_hash_map<Cell, double> m_covers;
};

QColor burstColour(const Theme &theme)
{
    return withAlpha(theme.arrow, 0.45F);
}

void addHead(ArrowShape &shape, double headLength)
{
    const QPointF tip = shape.shaft.p2();
    const QPointF along = (tip - shape.shaft.p1()) * std::min(1.0, headLength / shape.shaft.length());
    const QPointF across = QPointF(-along.y(), along.x()) * 0.36;
    shape.shaft.setP2(tip - along);
    shape.head = {tip, tip - along + across, tip - along - across};
}

std::vector<ArrowShape> shapesOf(const Arrows &arrows, const Theme &theme, double pixelRatio)
{
    const bool hasSelection = !arrows.arrows.empty() && arrows.arrows.back().isSelected;
    const double strongest = hasSelection || arrows.isSubdued ? 0.4 : 0.7;
    const Crowding crowding(arrows.arrows, pixelRatio);
    std::vector<ArrowShape> shapes;
    for (const Arrow &arrow : arrows.arrows) {
        const double weight = arrow.isSelected ? 1.5 : 1 + 0.2 * std::log2(static_cast<double>(arrow.count));
        // Arrows in a crowd give way to the states, and a wide one is as much fainter.
        const double opacity = std::max(0.1, strongest / weight / (1 + 3 * crowding.around(arrow)));
        ArrowShape shape{.shaft = arrow.line,
                         .width = weight * pixelRatio,
                         .isDashed = arrow.isBackward(),
                         .colour = arrow.isBackward() ? theme.warning
                                   : arrow.isSelected ? theme.text
                                                      : withAlpha(theme.arrow, static_cast<float>(opacity))};
        if (const QPointF reach(1.5 * pixelRatio, 0); arrow.line.length() < 2 * reach.x())
            shape.shaft = {arrow.line.center() - reach, arrow.line.center() + reach};
        if (arrow.hasHead)
            addHead(shape, 5 * pixelRatio + shape.width);
        shapes.push_back(shape);
    }
    return shapes;
}

} // namespace

QString Arrows::note() const
{
    std::uint64_t single = 0;
    std::uint64_t bundled = 0;
    std::uint64_t backward = 0;
    std::uint64_t selected = 0;
    for (const Arrow &arrow : arrows) {
        (arrow.isSelected ? selected : arrow.count == 1 ? single : bundled) += arrow.count;
        backward += arrow.isBackward() && !arrow.isSelected ? arrow.count : 0;
    }
    QStringList parts;
    const auto shown = [this](std::uint64_t count) {
        return QString::fromStdString(formatCount(static_cast<std::int64_t>(std::min(count, messageCount))) + " of " +
                                      formatCountOf(messageCount, "message") + " shown");
    };
    if (bundled > 0)
        parts << shown(single) + QStringLiteral(" singly, the rest in bundles");
    else if (!bursts.empty())
        parts << shown(selected) + QStringLiteral(" singly, the rest as dashes");
    else if (isTooDense)
        parts << shown(selected) + QStringLiteral("; zoom in for the rest");
    if (isSelectionThinned)
        parts << QStringLiteral("the selected state has more messages than are shown");
    if (backward > 0)
        parts << QString::fromStdString(formatCountOf(backward, "message") + " backward in time (clock skew)");
    return parts.join(QStringLiteral(" · "));
}

void paintArrows(const Pixels &pixels, const Arrows &arrows, const Theme &theme, double pixelRatio)
{
    const QRgb ofBursts = burstColour(theme).rgba();
    for (const Burst &burst : arrows.bursts)
        pixels.fill(burst.rect, ofBursts);
    for (const ArrowShape &shape : shapesOf(arrows, theme, pixelRatio)) {
        pixels.stroke(shape.shaft, shape.width, shape.isDashed ? static_cast<int>(4 * shape.width) : 0,
                      shape.colour.rgba());
        if (shape.head)
            pixels.fillTriangle(*shape.head, shape.colour.rgba());
    }
}

void paintArrows(QPainter &painter, const Arrows &arrows, const Theme &theme, double pixelRatio)
{
    painter.setPen(Qt::NoPen);
    painter.setBrush(burstColour(theme));
    for (const Burst &burst : arrows.bursts)
        painter.drawRect(burst.rect);
    for (const ArrowShape &shape : shapesOf(arrows, theme, pixelRatio)) {
        painter.setPen(QPen(shape.colour, shape.width, shape.isDashed ? Qt::DashLine : Qt::SolidLine, Qt::FlatCap));
        painter.drawLine(shape.shaft);
        if (shape.head) {
            painter.setPen(Qt::NoPen);
            painter.setBrush(shape.colour);
            painter.drawConvexPolygon(shape.head->data(), static_cast<int>(shape.head->size()));
        }
    }
}

} // namespace wideshot
