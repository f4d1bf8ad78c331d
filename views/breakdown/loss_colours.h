#pragma once

#include "model/types.h"

#include <QRectF>
#include <QRgb>
#include <QString>

#include <array>
#include <span>

class QPainter;

// How productive time and each kind of loss look, the same in every view.
namespace wideshot {

class Figures;

// In the order in which they are stacked. No moment is in two of them.
enum class TimePart : std::uint8_t {
    Productive,
    Communication, // without the waiting in it, where that is known
    Waiting,       // real synchronization
    Insufficient,  // parallelism
    Idle
};
constexpr std::size_t timePartCount = 5;
constexpr std::array<TimePart, timePartCount> timeParts{TimePart::Productive, TimePart::Communication,
                                                        TimePart::Waiting, TimePart::Insufficient, TimePart::Idle};

// Neighbours differ in lightness as well as in hue.
[[nodiscard]] QRgb timePartColour(TimePart part, bool isDark);
// For a legend: "Productive", "Waiting" and so on.
[[nodiscard]] QString timePartName(TimePart part);

// By TimePart. What is unknown takes no room.
using PartTimes = std::array<Time, timePartCount>;
[[nodiscard]] PartTimes partTimesOf(const Figures &figures);

struct BarSegment
{
    double amount = 0;
    QRgb colour = 0;
};

// From the left; `whole` would fill the area, as does a sum that is greater. Edges lie on whole pixels.
void paintStackedBar(QPainter &painter, const QRectF &area, std::span<const BarSegment> segments, double whole = 0);
void paintStackedBar(QPainter &painter, const QRectF &area, const PartTimes &times, bool isDark, double whole = 0);

} // namespace wideshot
