#include "views/timeline/arrows.h"

#include "model/text.h"
#include "views/common/theme.h"

#include <QPainter>

#include <algorithm>
#include <array>
#include <cmath>

namespace wideshot {
namespace {

double arrowWidth(const Arrow &arrow, double pixelRatio)
{
    return pixelRatio * (arrow.isSelected ? 1.5 : 1 + 0.2 * std::log2(static_cast<double>(arrow.count)));
}

void paintArrow(QPainter &painter, const Arrow &arrow, const QColor &colour, double width, double headLength)
{
    QLineF shaft = arrow.line;
    const double length = shaft.length();
    if (length < headLength) {
        painter.setPen(Qt::NoPen);
        painter.setBrush(colour);
        painter.drawEllipse(shaft.center(), width + length / 2, width + length / 2);
        return;
    }
    if (arrow.hasHead) {
        const QPointF along = (shaft.p2() - shaft.p1()) * (headLength / length);
        const QPointF across = QPointF(-along.y(), along.x()) * 0.36;
        shaft.setP2(shaft.p2() - along);
        const std::array head{arrow.line.p2(), shaft.p2() + across, shaft.p2() - across};
        painter.setPen(Qt::NoPen);
        painter.setBrush(colour);
        painter.drawConvexPolygon(head.data(), static_cast<int>(head.size()));
    }
    painter.setPen(QPen(colour, width, arrow.isBackward() ? Qt::DashLine : Qt::SolidLine, Qt::FlatCap));
    painter.drawLine(shaft);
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

void paintArrows(QPainter &painter, const Arrows &arrows, const Theme &theme, double pixelRatio)
{
    const QColor burstColour = withAlpha(theme.arrow, 0.45F);
    for (const Burst &burst : arrows.bursts)
        painter.fillRect(burst.rect, burstColour);

    // The more there are, the more they give way to the states. A wide one is as much fainter.
    const auto crowd = static_cast<float>(std::min<std::size_t>(arrows.arrows.size(), 600)) / 600;
    const bool hasSelection = !arrows.arrows.empty() && arrows.arrows.back().isSelected;
    const float opacity = (0.7F - 0.3F * crowd) * (hasSelection ? 0.55F : 1);
    painter.save();
    painter.setRenderHint(QPainter::Antialiasing);
    for (const Arrow &arrow : arrows.arrows) {
        const double width = arrowWidth(arrow, pixelRatio);
        QColor colour = arrow.isBackward() ? theme.warning : arrow.isSelected ? theme.text : theme.arrow;
        if (!arrow.isSelected && !arrow.isBackward())
            colour.setAlphaF(opacity * static_cast<float>(pixelRatio / width));
        paintArrow(painter, arrow, colour, width, (6 - 1.5 * crowd) * pixelRatio + width);
    }
    painter.restore();
}

} // namespace wideshot
