// Debian's Qt is not built for ThreadSanitizer, which so cannot see it hand work from one thread to another. The linker
// sends those calls through here, where they are announced.

#include <QEvent>
#include <QThreadPool>

#include <functional>

extern "C" {
void announce(void *token) asm("__tsan_release");
void takeOver(void *token) asm("__tsan_acquire");
}

namespace {

char postedCalls;
char finishedWork;

class AnnouncedWork final : public QRunnable
{
public:
    explicit AnnouncedWork(std::function<void()> work) : m_work(std::move(work)) {}
    AnnouncedWork(const AnnouncedWork &) = delete;
    AnnouncedWork &operator=(const AnnouncedWork &) = delete;
    ~AnnouncedWork() override
    {
        m_work = nullptr;
        announce(&finishedWork);
    }

    void run() override
    {
        takeOver(this);
        m_work();
    }

private:
    std::function<void()> m_work;
};

bool beforeEvent(void **arguments)
{
    if (static_cast<const QEvent *>(arguments[1])->type() == QEvent::MetaCall)
        takeOver(&postedCalls);
    return false;
}

[[gnu::constructor]] void watchEvents()
{
    QInternal::registerCallback(QInternal::EventNotifyCallback, beforeEvent);
}

} // namespace

#define WIDESHOT_INVOKE                                                                                                \
    "_ZN11QMetaObject16invokeMethodImplEP7QObjectPN9QtPrivate15QSlotObjectBaseEN2Qt14ConnectionTypeEPv"

extern "C" {
bool realInvoke(QObject *, void *, Qt::ConnectionType, void *) asm("__real_" WIDESHOT_INVOKE);
bool wrapInvoke(QObject *object, void *slot, Qt::ConnectionType type, void *result) asm("__wrap_" WIDESHOT_INVOKE);
void wrapStart(QThreadPool *pool, std::function<void()> work,
               int priority) asm("__wrap__ZN11QThreadPool5startESt8functionIFvvEEi");
bool realWait(QThreadPool *, int) asm("__real__ZN11QThreadPool11waitForDoneEi");
bool wrapWait(QThreadPool *pool, int milliseconds) asm("__wrap__ZN11QThreadPool11waitForDoneEi");
void realDestroy(QThreadPool *) asm("__real__ZN11QThreadPoolD1Ev");
void wrapDestroy(QThreadPool *pool) asm("__wrap__ZN11QThreadPoolD1Ev");
int realClone(int (*)(void *), void *, int, void *, ...) asm("__clone");
int plainClone(int (*child)(void *), void *stack, int flags, void *argument, void *descriptor) asm("clone");

// QProcess clones a child that shares its memory, which the sanitizer would take for a fork.
int plainClone(int (*child)(void *), void *stack, int flags, void *argument, void *descriptor)
{
    return realClone(child, stack, flags, argument, descriptor, nullptr, nullptr);
}

bool wrapInvoke(QObject *object, void *slot, Qt::ConnectionType type, void *result)
{
    announce(&postedCalls);
    return realInvoke(object, slot, type, result);
}

void wrapStart(QThreadPool *pool, std::function<void()> work, int priority)
{
    auto *announced = new AnnouncedWork(std::move(work));
    announce(announced);
    pool->start(announced, priority);
}

bool wrapWait(QThreadPool *pool, int milliseconds)
{
    const bool isDone = realWait(pool, milliseconds);
    takeOver(&finishedWork);
    return isDone;
}

void wrapDestroy(QThreadPool *pool)
{
    realDestroy(pool);
    takeOver(&finishedWork);
}
}
