#include "app/window/run_window.h"

#include "app/window/application.h"
#include "app/window/main_window.h"

#include <QScreen>

namespace wideshot {

int runWindow(int &argc, char **argv, WindowRequest request, const RunCache &cache,
              const std::filesystem::path &stateFolder)
{
    const Application application(argc, argv);
    QApplication::setApplicationName(QStringLiteral("Wideshot"));
    QApplication::setApplicationVersion(QStringLiteral(WIDESHOT_VERSION));
    QApplication::setDesktopFileName(QStringLiteral("wideshot")); // by which Wayland finds the icon
    QApplication::setStyle(QStringLiteral("Fusion"));
    MainWindow window(cache, stateFolder);
    const bool choosesRecording = request.choosesRecording;
    if (request.isDemo || !request.paths.empty())
        window.open(std::move(request));
    // Or its title bar would push its bottom off a small screen.
    if (window.height() >= window.screen()->availableSize().height())
        window.setWindowState(Qt::WindowMaximized);
    window.show();
    if (choosesRecording)
        window.askForRecording();
    window.appearance().followPortal();
    return QApplication::exec();
}

} // namespace wideshot
