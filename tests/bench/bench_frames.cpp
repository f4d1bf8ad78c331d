// Zooms and pans the real timeline widget at 1920x1080, and prints one line for each shape of the lanes:
//   name p50_ms p99_ms max_ms exact_p99_ms
// The first three are the time that a frame holds the GUI thread; the last, the time until the picture is exact.

#include "loaders/open_run.h"
#include "tests/bench/percentile.h"
#include "views/common/viewport.h"
#include "views/timeline/lane_canvas.h"
#include "views/timeline/lane_edits.h"
#include "views/timeline/shown_causes.h"
#include "views/timeline/timeline_view.h"

#include <QApplication>

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <cmath>

using namespace wideshot;

namespace {

using Clock = std::chrono::steady_clock;

double millisecondsSince(Clock::time_point start)
{
    return std::chrono::duration<double, std::milli>(Clock::now() - start).count();
}

// From the whole run down to a few states, with a pan at each zoom.
std::vector<TimeRange> journey(const Trace &trace)
{
    constexpr int zooms = 60;
    constexpr int pansPerZoom = 4;
    const auto whole = static_cast<double>(trace.range().length());
    const double statesPerLane = static_cast<double>(trace.stateCount) / static_cast<double>(trace.lanes.size());
    const double depth = std::max(10.0, statesPerLane / 2);
    std::vector<TimeRange> ranges;
    for (int zoom = 1; zoom <= zooms; ++zoom) {
        const double length = whole / std::pow(depth, 1.0 * zoom / zooms);
        for (int pan = 0; pan <= pansPerZoom; ++pan) {
            const double begin = (whole - length) * 0.4 + std::min(length, whole - length) * 0.05 * pan;
            ranges.push_back({std::llround(begin), std::llround(begin + length)});
        }
    }
    return ranges;
}

void awaitExactPicture(const LaneCanvas &canvas)
{
    while (canvas.exactLayer() == nullptr)
        QCoreApplication::processEvents(QEventLoop::WaitForMoreEvents);
    QCoreApplication::processEvents();
}

void measure(const char *name, Viewport &viewport, const LaneCanvas &canvas, const LaneArrangement &lanes)
{
    viewport.setVisible(viewport.trace().range());
    viewport.setLanes(lanes);
    awaitExactPicture(canvas);

    std::vector<double> frames;
    std::vector<double> exact;
    for (const TimeRange range : journey(viewport.trace())) {
        const Clock::time_point start = Clock::now();
        viewport.setVisible(range);
        QCoreApplication::sendPostedEvents(nullptr, QEvent::UpdateRequest);
        frames.push_back(millisecondsSince(start));
        awaitExactPicture(canvas);
        exact.push_back(millisecondsSince(start));
    }
    fmt::print("{} {:.2f} {:.2f} {:.2f} {:.2f}\n", name, percentile(frames, 0.5), percentile(frames, 0.99),
               percentile(frames, 1), percentile(exact, 0.99));
}

} // namespace

int main(int argc, char **argv)
try {
    if (argc != 2) {
        std::fputs("usage: bench_frames TRACE\n", stderr);
        return 2;
    }
    if (qEnvironmentVariableIsEmpty("QT_QPA_PLATFORM"))
        qputenv("QT_QPA_PLATFORM", "offscreen");
    const std::filesystem::path path = argv[1];
    const QApplication application(argc, argv);
    Viewport viewport(ViewState(openRun(path), Theme::light()));
    TimelineView view(viewport);
    view.resize(1920, 1080);
    view.show();

    LaneArrangement collapsed = viewport.state().lanes;
    collapsed.expanded.clear();
    LaneArrangement fitted = collapsed;
    fitted.fitsAll = true;
    const LaneArrangement expanded = withAllExpanded(viewport.state());
    measure("collapsed", viewport, view.canvas(), collapsed);
    measure("expanded", viewport, view.canvas(), expanded);
    measure("fit-all", viewport, view.canvas(), fitted);
    viewport.setShowsWaits(true);
    viewport.setShowsCriticalPath(true);
    findShownCauses(viewport.state());
    measure("causes", viewport, view.canvas(), collapsed);
    measure("causes-expanded", viewport, view.canvas(), expanded);
    measure("causes-fit-all", viewport, view.canvas(), fitted);
    return 0;
} catch (const std::exception &error) {
    std::fprintf(stderr, "bench_frames: %s\n", error.what());
    return 1;
}
