// Attaches the real window, at 1920x1080, to a recording that grows, and prints one line for each way to follow it:
//   name median_ms p99_ms frame_p99_ms cpu_share
// The first two are the time from an event of the first lane until a frame has been painted that holds it. The third is
// the time that a frame holds the GUI thread, and the last is this process's CPU time as a share of one core.

#include "app/window/main_window.h"
#include "app/window/run_tab.h"
#include "app/window/run_view.h"
#include "collectors/recording/target.h"
#include "tests/bench/percentile.h"
#include "views/common/viewport.h"
#include "views/timeline/lane_canvas.h"
#include "views/timeline/timeline_view.h"

#include <QApplication>
#include <QSettings>
#include <QTemporaryDir>

#include <fmt/core.h>

using namespace wideshot;

namespace {

double millisecondsOf(clockid_t clock)
{
    return static_cast<double>(clockTime(clock)) / 1e6;
}

void runFor(std::chrono::milliseconds time)
{
    QEventLoop loop;
    QTimer::singleShot(time, &loop, &QEventLoop::quit);
    loop.exec();
}

class WatchedWindow : public MainWindow
{
public:
    [[nodiscard]] RunView *view() const { return currentTab() != nullptr ? currentTab()->view() : nullptr; }

    void measure(const char *name, std::chrono::seconds time)
    {
        runFor(std::chrono::milliseconds(500));
        m_delays.clear();
        m_frames.clear();
        const double start = millisecondsOf(CLOCK_MONOTONIC);
        const double work = millisecondsOf(CLOCK_PROCESS_CPUTIME_ID);
        runFor(time);
        if (m_delays.empty())
            throw std::runtime_error("the window did not grow");
        fmt::print("{} {:.1f} {:.1f} {:.1f} {:.3f}\n", name, percentile(m_delays, 0.5), percentile(m_delays, 0.99),
                   percentile(m_frames, 0.99),
                   (millisecondsOf(CLOCK_PROCESS_CPUTIME_ID) - work) / (millisecondsOf(CLOCK_MONOTONIC) - start));
    }

protected:
    bool event(QEvent *event) override
    {
        const double start = millisecondsOf(CLOCK_MONOTONIC);
        const bool isHandled = MainWindow::event(event);
        if (event->type() == QEvent::UpdateRequest && view() != nullptr) {
            m_frames.push_back(millisecondsOf(CLOCK_MONOTONIC) - start);
            noteNewEvents();
        }
        return isHandled;
    }

private:
    void noteNewEvents()
    {
        const Trace &trace = view()->viewport().trace();
        if (trace.stacks.empty() || view()->timeline().canvas().exactLayer() == nullptr)
            return;
        const Stack &stack = trace.stacks.front();
        const auto now = static_cast<Time>(clockTime(CLOCK_REALTIME));
        for (std::size_t event = m_shownEvents.value_or(stack.settledCount()); event < stack.settledCount(); ++event)
            m_delays.push_back(static_cast<double>(now - trace.origin - stack.times[event]) / 1e6);
        m_shownEvents = stack.settledCount();
    }

    std::vector<double> m_delays;
    std::vector<double> m_frames;
    std::optional<std::size_t> m_shownEvents;
};

} // namespace

int main(int argc, char **argv)
try {
    if (argc != 3) {
        fmt::print(stderr, "usage: bench_live RECORDING SECONDS\n");
        return 2;
    }
    qputenv("QT_QPA_PLATFORM", "offscreen");
    const QApplication application(argc, argv);
    QApplication::setStyle(QStringLiteral("Fusion"));
    const QTemporaryDir settings;
    QSettings::setPath(QSettings::NativeFormat, QSettings::UserScope, settings.path());
    WatchedWindow window;
    window.resize(1920, 1080);
    window.show();
    window.open({{argv[1]}});
    while (window.view() == nullptr && !window.currentTab()->hasFailed())
        runFor(std::chrono::milliseconds(20));
    if (window.view() == nullptr)
        throw std::runtime_error("the recording cannot be opened");

    const std::chrono::seconds time(std::stoi(argv[2]));
    window.measure("whole", time);
    Viewport &viewport = window.view()->viewport();
    viewport.zoom(2e9 / static_cast<double>(viewport.extent().length()), 0);
    window.measure("sliding", time);
    return 0;
} catch (const std::exception &error) {
    fmt::print(stderr, "bench_live: {}\n", error.what());
    return 1;
}
