#include "views/report/report_threads.h"

#include "model/progress.h"

#include <QCoreApplication>
#include <QThread>

namespace wideshot {

Picture madeOnApplicationThread(std::function<Picture()> make, const std::stop_token &stop)
{
    if (QThread::currentThread() == QCoreApplication::instance()->thread())
        return make();
    const auto task = std::make_shared<std::packaged_task<Picture()>>(std::move(make));
    std::future<Picture> picture = task->get_future();
    QMetaObject::invokeMethod(QCoreApplication::instance(), [task] { (*task)(); }, Qt::QueuedConnection);
    // A window that closes stops its work, and then waits for it without running events.
    while (picture.wait_for(std::chrono::milliseconds(20)) != std::future_status::ready)
        throwIfStopped(stop);
    return picture.get();
}

} // namespace wideshot
