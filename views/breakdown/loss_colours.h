#pragma once

#include "model/analysis/diagnosis/division.h"

#include <QRectF>
#include <QRgb>
#include <QString>

#include <span>

class QPainter;

// How productive time and each kind of loss look, the same in every view.
namespace wideshot {

struct Theme;

// Neighbours differ in lightness as well as in hue.
[[nodiscard]] QRgb timePartColour(TimePart part, const Theme &theme);
// For a legend: "Productive", "Waiting" and so on.
[[nodiscard]] QString timePartName(TimePart part);

struct BarSegment
{
    double amount = 0;
    QRgb colour = 0;
};

// From the left; `whole` would fill the area, as does a sum that is greater. Edges lie on whole pixels.
void paintStackedBar(QPainter &painter, const QRectF &area, std::span<const BarSegment> segments, double whole = 0);
void paintStackedBar(QPainter &painter, const QRectF &area, const PartTimes &times, const Theme &theme,
                     double whole = 0);

} // namespace wideshot
