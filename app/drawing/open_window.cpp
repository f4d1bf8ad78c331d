#include "app/drawing/open_window.h"

#include "app/commands/part.h"
#include "app/commands/user_cache.h"
#include "app/saved_view/run_memory.h"
#include "app/window/run_window.h"

#include <QGuiApplication>

#include <array>

namespace wideshot {
namespace {

struct DisplayGuard
{
    std::function<int(const std::string &)> instead;
    std::string reason; // Qt's first complaint
    QtMessageHandler usualHandler = nullptr;
};

// A message handler takes no context.
DisplayGuard guard;

// Qt cannot be asked whether it can reach the display: it tries, and aborts after a fatal message.
void catchMissingDisplay(QtMsgType type, const QMessageLogContext &context, const QString &message)
{
    if (!QGuiApplication::platformName().isEmpty()) {
        guard.usualHandler(type, context, message);
        return;
    }
    if (guard.reason.empty() && type != QtDebugMsg)
        guard.reason = message.simplified().toStdString();
    if (type == QtFatalMsg)
        std::_Exit(guard.instead("Qt reports: " + guard.reason));
}

} // namespace

int openWindow(const Request &request, char *program, std::function<int(const std::string &)> instead)
{
    if (std::ranges::all_of(std::array{"DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"}, qEnvironmentVariableIsEmpty))
        return instead("DISPLAY is not set");
    guard.instead = std::move(instead);
    guard.usualHandler = qInstallMessageHandler(catchMissingDisplay);

    WindowRequest window{.paths = request.paths,
                         .isDemo = request.isDemo,
                         .clocks = request.clocks,
                         .shifts = request.shifts,
                         .rules = request.rules,
                         .namePattern = request.part.pattern,
                         .choosesRecording = request.isAttach() && request.paths.empty()};
    window.view = request.part.view;
    window.choosesClocks = request.choosesClocks;
    if (request.part.from || request.part.to || request.part.steps || !request.part.ranks.empty())
        window.scope = [part = request.part](const Trace &trace) { return scopeOf(trace, part); };
    std::array<char *, 2> arguments{program, nullptr};
    int count = 1;
    return runWindow(count, arguments.data(), std::move(window), userCache(request), userStateFolder());
}

} // namespace wideshot
