#include "app/live/live_feed.h"

#include "app/window/run_tab.h"
#include "app/window/run_view.h"
#include "loaders/run_follower.h"
#include "model/analysis/applied_rules.h"
#include "model/analysis/counter_derivation.h"
#include "views/common/kept_place.h"
#include "views/common/succession.h"
#include "views/common/viewport.h"
#include "views/events/shared_index.h"
#include "views/find/find_box.h"
#include "views/panel/discard.h"
#include "views/timeline/shown_causes.h"

#include <QApplication>
#include <QThread>
#include <QWindow>

#include <thread>

namespace wideshot {

namespace {

constexpr std::chrono::milliseconds followingPeriod{66};
constexpr std::chrono::milliseconds pausedPeriod{250};
constexpr std::chrono::milliseconds longestRest{4000};
constexpr int restPerSnapshotCost = 2;

// Whichever view lets go of it last.
std::shared_ptr<const Trace> freedOnWorker(std::shared_ptr<const Trace> trace)
{
    const Trace *held = trace.get();
    if (held == nullptr)
        return nullptr;
    return {held, [trace = std::move(trace)](const Trace *) mutable {
                if (const QObject *application = QCoreApplication::instance();
                    application != nullptr && application->thread() == QThread::currentThread())
                    discard(std::move(trace));
                trace.reset();
            }};
}

// All that takes longer than the window may wait.
ViewState preparedState(std::shared_ptr<const Trace> trace, const ViewState &earlier, std::optional<EventFilter> find,
                        const std::stop_token &stop)
{
    ViewState later(std::move(trace), earlier.theme);
    const Succession succession(*earlier.trace, *later.trace);
    keepLegend(later, earlier, succession);
    ViewState placed = later;
    keepPlace(placed, earlier, succession);
    findShownCauses(placed, stop);
    if (find) {
        std::ranges::sort(find->lanes.emplace(placed.shownLanes()));
        later.hits = sharedIndex(later.trace, *find, stop);
    }
    return later;
}

} // namespace

struct LiveFeed::Prepared
{
    ViewState earlier;
    std::optional<ViewState> later;
    bool keepsNumbers = true;
    bool hasEnded = false;
};

std::shared_ptr<const Trace> firstSnapshot(RunFollower &follower, Progress &progress, const std::stop_token &stop)
{
    for (;; std::this_thread::sleep_for(followingPeriod / 2)) {
        throwIfStopped(stop);
        if (RunFollower::Step step = follower.next(progress, stop); step.trace || step.hasEnded)
            return freedOnWorker(std::move(step.trace));
    }
}

LiveFeed::LiveFeed(std::shared_ptr<RunFollower> follower, WindowRequest request, RunView &view)
    : QObject(&view), m_follower(std::move(follower)), m_request(std::move(request)), m_view(view)
{
    for (QTimer *timer : {&m_reading, &m_drawing}) {
        timer->setSingleShot(true);
        timer->setTimerType(Qt::PreciseTimer);
    }
    connect(&m_reading, &QTimer::timeout, this, &LiveFeed::read);
    connect(&m_drawing, &QTimer::timeout, this, &LiveFeed::awaitPicture);
    connect(&m_job, &LatestJob::failed, this, [this](const QString &message) {
        setAttached(false);
        Q_EMIT failed(message);
    });
    connect(&view.viewport(), &Viewport::followingChanged, this, [this] {
        if (m_reading.isActive() && m_view.viewport().isFollowing())
            m_reading.start(0);
    });
    m_reading.start(followingPeriod);
}

LiveFeed::~LiveFeed()
{
    discard(std::move(m_follower));
}

// Work under way is left to finish, as the follower would not give its snapshot again.
void LiveFeed::setAttached(bool isAttached)
{
    m_isAttached = isAttached;
    if (isAttached && !m_job.isRunning() && !m_drawing.isActive())
        m_reading.start(0);
    Q_EMIT changed();
}

bool LiveFeed::isInSight() const
{
    const QWindow *window = m_view.window()->windowHandle();
    return m_view.isVisible() && !m_view.window()->isMinimized() && window != nullptr && window->isExposed();
}

// A drag, a menu or a dialog remembers what it is about by ids and times.
bool LiveFeed::isUserHoldingIds() const
{
    const QObject *owner = QApplication::activeModalWidget();
    while (owner != nullptr && owner != &m_view)
        owner = owner->parent();
    return owner != nullptr || QApplication::activePopupWidget() != nullptr || m_view.viewport().isInGesture();
}

void LiveFeed::read()
{
    if (!m_isAttached)
        return;
    if (!isInSight()) {
        m_reading.start(pausedPeriod);
        return;
    }
    m_sinceRead.start();
    m_job.start(
        [follower = m_follower, request = m_request, unshown = m_unshown, hasEnded = m_hasEnded,
         earlier = m_view.viewport().state(), find = m_view.findBox().filter()](const std::stop_token &stop) {
            Prepared prepared{.earlier = earlier, .hasEnded = hasEnded};
            Progress progress;
            std::shared_ptr<const Trace> trace = unshown;
            if (!hasEnded) {
                RunFollower::Step step = follower->next(progress, stop);
                prepared.hasEnded = step.hasEnded;
                if (step.hasEnded)
                    trace.reset();
                else if (step.trace)
                    trace = freedOnWorker(std::move(step.trace));
            } else if (!trace) {
                trace = freedOnWorker(openRequested(request, {}, EntryUse::Map, progress, stop).trace);
            }
            if (trace && trace != unshown && !request.rules.isEmpty())
                trace = freedOnWorker(withDerivedCounters(withRules(trace, request.rules, stop), stop));
            if (trace) {
                prepared.later = preparedState(trace, earlier, find, stop);
                prepared.keepsNumbers = Succession(*earlier.trace, *trace).keepsNumbers();
            }
            return prepared;
        },
        [this](Prepared prepared) { present(std::move(prepared)); });
}

void LiveFeed::present(Prepared prepared)
{
    const ViewState &now = m_view.viewport().state();
    const ViewState &earlier = prepared.earlier;
    m_unshown = prepared.later ? prepared.later->trace : nullptr;
    if (prepared.hasEnded && !std::exchange(m_hasEnded, true)) {
        discard(std::move(m_follower));
        Q_EMIT changed();
        read();
        return;
    }
    const bool stillSuits = now.palette == earlier.palette && now.theme == earlier.theme && now.hits == earlier.hits &&
                            now.showsWaits == earlier.showsWaits &&
                            now.showsCriticalPath == earlier.showsCriticalPath && !m_view.findBox().isSearching();
    if (prepared.later && m_isAttached && stillSuits &&
        !(isUserHoldingIds() && (!prepared.keepsNumbers || m_view.lacksPanelsFor(*m_unshown)))) {
        m_unshown = nullptr;
        m_view.advance(std::move(*prepared.later));
    }
    discard(std::move(prepared));
    if (m_view.viewport().trace().isGrowing)
        m_drawing.start(0);
    else
        Q_EMIT changed();
}

void LiveFeed::awaitPicture()
{
    const std::chrono::milliseconds cost(m_sinceRead.elapsed());
    if (!isInSight()) {
        m_reading.start(pausedPeriod);
    } else if (m_view.isDrawing()) {
        m_drawing.start(std::min(cost / 8 + std::chrono::milliseconds(1), pausedPeriod));
    } else {
        const std::chrono::milliseconds period = m_view.viewport().isFollowing() ? followingPeriod : pausedPeriod;
        // One that is slow for once, as when the machine is busy, says nothing about the next.
        const std::chrono::milliseconds usualCost = std::min(cost, std::exchange(m_lastCost, cost));
        m_reading.start(std::max(period - cost, std::min(restPerSnapshotCost * usualCost, longestRest)));
    }
}

} // namespace wideshot
