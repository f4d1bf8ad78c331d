#pragma once

#include "model/analysis/compare/run_times.h"
#include "views/breakdown/loss_colours.h"

#include <QColor>
#include <QRect>
#include <QString>

#include <vector>

class QPainter;

// How a change of time and its parts look, in the window and in pictures.
namespace wideshot {

struct ComparedRuns;
struct Comparison;
struct FlameLook;
struct Theme;

struct SplitPart
{
    QString name;
    Time time = 0;
    QRgb colour = 0;
};

// `share` runs from -1, for all time saved, to 1, for all time new.
[[nodiscard]] QColor differentialColour(double share, const Theme &theme);

// They add up to the time. Those that cannot be told apart are one.
[[nodiscard]] std::vector<SplitPart> partsOf(const TimeSplit &split, const Theme &theme);

struct RunBar
{
    std::vector<BarSegment> segments; // none if the run's time is unknown
    double whole = 0;                 // the time of the longer run
};

[[nodiscard]] RunBar barOfRun(const Comparison &comparison, std::size_t run, const Theme &theme);
// The greater of what its parts add and what they save.
[[nodiscard]] Time reachOf(const TimeSplit &change);

// The change in figures, and beside it a bar: parts that grew go right from its middle, and those that shrank left.
// A reach of `fullReach` fills its half.
void paintChange(QPainter &painter, const QRect &area, const TimeSplit &change, Time fullReach, const Theme &theme,
                 const std::optional<Metric> &metric);

// The change of the run's time with its split, over a bar for each run. `reserved` pixels of the first line stay free.
void paintHeadline(QPainter &painter, const QRect &area, const ComparedRuns &runs, const Theme &theme,
                   int reserved = 0);
[[nodiscard]] int headlineHeight(const Theme &theme);
// "1.25 s on 4 processors", and the range if it is not the whole run.
[[nodiscard]] QString timeAndScopeText(const RunTimes &run);

// Red where B is slower, and blue where it is faster.
[[nodiscard]] FlameLook differentialLook(const Theme &theme, const std::optional<Metric> &metric);
void paintDifferentialLegend(QPainter &painter, const QRect &area, const Theme &theme);
[[nodiscard]] int differentialLegendWidth(const Theme &theme);

} // namespace wideshot
