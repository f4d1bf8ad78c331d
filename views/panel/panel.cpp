#include "views/panel/panel.h"

namespace wideshot {

using namespace std::chrono_literals;

Panel::Panel(Viewport &viewport, const QString &title) : m_viewport(viewport)
{
    setWindowTitle(title);
    setAccessibleName(title);
    m_timer.setSingleShot(true);
    connect(&m_timer, &QTimer::timeout, this, [this] {
        m_isStale = !isVisible();
        if (!m_isStale)
            refresh();
    });
}

bool Panel::isBusy() const
{
    return m_timer.isActive() || m_job.isRunning();
}

void Panel::refreshAtRest()
{
    schedule(70ms);
}

void Panel::refreshSoon()
{
    schedule(0ms);
}

void Panel::schedule(std::chrono::milliseconds delay)
{
    m_isStale = true;
    m_job.cancel();
    if (isVisible())
        m_timer.start(delay);
}

void Panel::showEvent(QShowEvent *)
{
    if (m_isStale)
        refreshSoon();
}

} // namespace wideshot
