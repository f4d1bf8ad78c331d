// Opens a run in the real window at 1920x1080, and zooms and pans with each panel in front. Prints a line for each:
//   name first_ms p50_ms max_ms
// The first is the time until the panel is filled; the others, the longest that a new range holds the GUI thread.

#include "app/window/application.h"
#include "app/window/main_window.h"
#include "app/window/panel_dock.h"
#include "app/window/panel_layout.h"
#include "app/window/panel_list.h"
#include "app/window/run_tab.h"
#include "app/window/run_view.h"
#include "tests/bench/percentile.h"
#include "views/common/viewport.h"

#include <QElapsedTimer>
#include <QSettings>
#include <QThread>

#include <fmt/core.h>

using namespace wideshot;

namespace {

double millisecondsOf(const QElapsedTimer &timer)
{
    return static_cast<double>(timer.nsecsElapsed()) / 1e6;
}

// Gives the longest turn.
double turnUntil(const std::function<bool()> &isDone)
{
    double longest = 0;
    for (bool isFirst = true; isFirst || !isDone(); isFirst = false) {
        QThread::usleep(isFirst ? 0 : 500);
        QElapsedTimer turn;
        turn.start();
        QCoreApplication::processEvents();
        longest = std::max(longest, millisecondsOf(turn));
    }
    return longest;
}

void measurePanel(RunView &view, PanelDock &dock)
{
    constexpr int ranges = 12;
    const auto isSettled = [&] {
        return !view.isDrawing() && std::ranges::none_of(view.findChildren<Panel *>(), &Panel::isBusy);
    };
    Viewport &viewport = view.viewport();
    const Time whole = viewport.trace().range().length();
    viewport.setVisible({0, whole});
    turnUntil(isSettled);
    QElapsedTimer filling;
    filling.start();
    dock.bringToFront();
    turnUntil(isSettled);
    const double first = millisecondsOf(filling);
    std::vector<double> turns;
    for (int step = 1; step <= ranges; ++step) {
        const Time begin = whole / (4 * ranges) * step;
        viewport.setVisible({begin, begin + (whole / (1 + (step * step / 2))) + 1});
        turns.push_back(turnUntil(isSettled));
    }
    fmt::print("{} {:.1f} {:.1f} {:.1f}\n", dock.kind().key, first, percentile(turns, 0.5), std::ranges::max(turns));
}

} // namespace

int main(int argc, char **argv)
try {
    if (argc != 3) {
        std::fputs("usage: bench_panels TRACE SETTINGS_FOLDER\n", stderr);
        return 2;
    }
    qputenv("QT_QPA_PLATFORM", "offscreen");
    const Application application(argc, argv);
    QApplication::setStyle(QStringLiteral("Fusion"));
    QSettings::setPath(QSettings::NativeFormat, QSettings::UserScope, QString::fromLocal8Bit(argv[2]));
    MainWindow window;
    window.resize(1920, 1080);
    window.show();
    window.open({{argv[1]}});
    const RunTab &tab = *window.currentTab();
    turnUntil([&] { return tab.view() != nullptr || tab.hasFailed(); });
    if (tab.view() == nullptr)
        throw std::runtime_error("the run cannot be opened");
    for (PanelDock *dock : tab.view()->panels().docks())
        measurePanel(*tab.view(), *dock);
    std::fflush(stdout);
    std::_Exit(0);
} catch (const std::exception &error) {
    std::fprintf(stderr, "bench_panels: %s\n", error.what());
    return 1;
}
