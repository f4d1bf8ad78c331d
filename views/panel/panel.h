#pragma once

#include "views/common/latest_job.h"

#include <QTimer>
#include <QWidget>

namespace wideshot {

class Viewport;

// A view whose contents are computed on a worker: only while it is visible, and only once the timeline rests.
class Panel : public QWidget
{
    Q_OBJECT

public:
    Panel(Viewport &viewport, const QString &title);

    // Whether it is visible and what it shows is not yet up to date.
    [[nodiscard]] virtual bool isBusy() const;

protected:
    [[nodiscard]] Viewport &viewport() const { return m_viewport; }
    [[nodiscard]] LatestJob &job() { return m_job; }

    // Has refresh() called once no such call has come for a moment, as during a zoom they come with every frame.
    void refreshAtRest();
    void refreshSoon();
    virtual void refresh() = 0;

    void showEvent(QShowEvent *event) override;

private:
    void schedule(std::chrono::milliseconds delay);

    Viewport &m_viewport;
    LatestJob m_job;
    QTimer m_timer;
    bool m_isStale = true;
};

} // namespace wideshot
