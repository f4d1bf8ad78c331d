#include "app/window/run_window.h"

#include "app/window/main_window.h"

#include <QApplication>

namespace wideshot {

int runWindow(int &argc, char **argv, WindowRequest request)
{
    const QApplication application(argc, argv);
    QApplication::setApplicationName(QStringLiteral("Wideshot"));
    QApplication::setApplicationVersion(QStringLiteral(WIDESHOT_VERSION));
    QApplication::setStyle(QStringLiteral("Fusion"));
    MainWindow window;
    if (request.isDemo || !request.paths.empty())
        window.open(std::move(request));
    window.show();
    window.appearance().followPortal();
    return QApplication::exec();
}

} // namespace wideshot
