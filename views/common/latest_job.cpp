#include "views/common/latest_job.h"

#include "views/common/damage_alarm.h"
#include "views/common/plain_lines.h"

#include <QCoreApplication>
#include <QPointer>
#include <QThreadPool>

#include <oneapi/tbb/task_arena.h>

#include <sys/resource.h>
#include <unistd.h>

#include <map>
#include <mutex>
#include <utility>

namespace wideshot {

struct LatestJob::Shared
{
    std::mutex mutex;
    LatestJob *owner = nullptr; // null once it is gone; workers read it under the mutex

    // The rest belongs to the owner's thread.
    std::function<Delivery(const std::stop_token &)> waiting;
    std::stop_source stop; // of the piece on the worker
    bool hasWorker = false;
    Priority priority = Priority::Full;
};

namespace {

int pauseCount = 0;
QList<QPointer<LatestJob>> pausedJobs;

// The application waits for this pool before it ends.
QThreadPool &pool()
{
    // Jobs spread their own work over the cores; a long one must not keep a short one waiting for a thread.
    constexpr int leastThreads = 32;
    QThreadPool &threads = *QThreadPool::globalInstance();
    threads.setMaxThreadCount(std::max(threads.maxThreadCount(), leastThreads));
    return threads;
}

// A thread cannot get its priority back, so each has threads of its own.
QThreadPool &poolFor(LatestJob::Priority priority)
{
    if (priority == LatestJob::Priority::Full)
        return pool();
    static std::map<LatestJob::Priority, QPointer<QThreadPool>> pools;
    QPointer<QThreadPool> &threads = pools[priority];
    if (!threads) {
        threads = new QThreadPool(QCoreApplication::instance());
        threads->setMaxThreadCount(pool().maxThreadCount());
    }
    return *threads;
}

void runWith(LatestJob::Priority priority, const std::function<void()> &work)
{
    if (priority == LatestJob::Priority::Full) {
        work();
        return;
    }
    const bool yields = priority == LatestJob::Priority::Yielding;
    if (const int niceness = yields ? 10 : 5; ::getpriority(PRIO_PROCESS, ::gettid()) < niceness)
        ::setpriority(PRIO_PROCESS, ::gettid(), niceness);
    tbb::task_arena(yields ? 1 : tbb::task_arena::automatic, 1, tbb::task_arena::priority::low).execute(work);
}

} // namespace

LatestJob::LatestJob(QObject *parent) : QObject(parent), m_shared(std::make_shared<Shared>())
{
    m_shared->owner = this;
}

LatestJob::~LatestJob()
{
    cancel();
    const std::scoped_lock lock(m_shared->mutex);
    m_shared->owner = nullptr;
}

void LatestJob::setPriority(Priority priority)
{
    m_shared->priority = priority;
}

void LatestJob::cancel()
{
    m_shared->waiting = nullptr;
    m_shared->stop.request_stop();
}

bool LatestJob::isRunning() const
{
    return m_shared->waiting || (m_shared->hasWorker && !m_shared->stop.stop_requested());
}

void LatestJob::startErased(std::function<Delivery(const std::stop_token &)> work)
{
    cancel();
    m_shared->waiting = std::move(work);
    if (!m_shared->hasWorker)
        startWaiting();
}

void LatestJob::startWaiting()
{
    if (pauseCount > 0) {
        pausedJobs.append(this);
        return;
    }
    m_shared->hasWorker = true;
    m_shared->stop = {};
    poolFor(m_shared->priority)
        .start([this, shared = m_shared, priority = m_shared->priority,
                work = std::exchange(m_shared->waiting, nullptr), stop = m_shared->stop.get_token()] {
            Delivery delivery;
            try {
                runWith(priority, [&] { delivery = work(stop); });
            } catch (const Cancelled &) {
                delivery = nullptr;
            } catch (const DamagedFile &damage) {
                delivery = [this, damage] {
                    Q_EMIT failed(DamageAlarm::raise(damage) ? tr("Stopped at a damaged part of the run.")
                                                             : QString::fromUtf8(damage.what()));
                };
            } catch (const std::exception &error) {
                delivery = [this, message = plainLines(QString::fromUtf8(error.what()))] { Q_EMIT failed(message); };
            }
            const std::scoped_lock lock(shared->mutex);
            if (shared->owner != nullptr)
                QMetaObject::invokeMethod(
                    this, [this, delivery = std::move(delivery)] { finish(delivery); }, Qt::QueuedConnection);
        });
}

void LatestJob::finish(const Delivery &delivery)
{
    m_shared->hasWorker = false;
    if (m_shared->waiting)
        startWaiting();
    else if (delivery && !m_shared->stop.stop_requested())
        delivery();
}

JobPause::JobPause(QObject *parent) : QObject(parent)
{
    ++pauseCount;
}

JobPause::~JobPause()
{
    --pauseCount;
    for (const QPointer<LatestJob> &job : std::exchange(pausedJobs, {})) {
        if (job && job->m_shared->waiting && !job->m_shared->hasWorker)
            job->startWaiting();
    }
}

} // namespace wideshot
