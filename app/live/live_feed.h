#pragma once

#include "app/window/run_window.h"
#include "views/common/latest_job.h"

#include <QElapsedTimer>
#include <QTimer>

namespace wideshot {

class RunFollower;
class RunView;

// Keeps a view up to date with a recording that grows, and in the end gives it the finished run. It reads only while
// the view is in sight, and the more a snapshot costs to make and draw, the longer it waits before the next.
class LiveFeed : public QObject
{
    Q_OBJECT

public:
    // A child of the view, which shows the follower's latest snapshot.
    LiveFeed(std::shared_ptr<RunFollower> follower, WindowRequest request, RunView &view);
    ~LiveFeed() override;
    Q_DISABLE_COPY_MOVE(LiveFeed)

    [[nodiscard]] bool isAttached() const { return m_isAttached; }
    void setAttached(bool isAttached);
    // The recording has ended, and the finished run is being read.
    [[nodiscard]] bool isEnding() const { return m_hasEnded; }

Q_SIGNALS:
    void changed();
    // It is then detached.
    void failed(const QString &message);

private:
    struct Prepared;

    void read();
    void present(Prepared prepared);
    void awaitPicture();
    [[nodiscard]] bool isInSight() const;
    [[nodiscard]] bool isUserHoldingIds() const;

    std::shared_ptr<RunFollower> m_follower;
    WindowRequest m_request;
    RunView &m_view;
    std::shared_ptr<const Trace> m_unshown; // read, but the view could not take it yet
    bool m_isAttached = true;
    bool m_hasEnded = false;
    QElapsedTimer m_sinceRead;
    std::chrono::milliseconds m_lastCost{0};
    QTimer m_reading;
    QTimer m_drawing;
    LatestJob m_job;
};

// For a worker: waits for a recording's first event. Null if it ends without a snapshot. Throws as the follower does.
[[nodiscard]] std::shared_ptr<const Trace> firstSnapshot(RunFollower &follower, Progress &progress,
                                                         const std::stop_token &stop);

} // namespace wideshot
