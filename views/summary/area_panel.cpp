#include "views/summary/area_panel.h"

#include "views/common/viewport.h"

#include <QScopedValueRollback>

namespace wideshot {

AreaPanel::AreaPanel(Viewport &viewport, const QString &title) : ChartPanel(viewport, title)
{
    followSelection();
    connect(&viewport, &Viewport::selectionChanged, this, &AreaPanel::followSelection);
    if (viewport.trace().hasTimeAxis())
        disconnect(&viewport, &Viewport::scopeChanged, this, nullptr);
    connect(&viewport, &Viewport::traceChanged, this, [this](const Succession &succession) {
        m_asked.reset();
        if (m_area)
            m_area = succession.scope(*m_area);
    });
}

Scope AreaPanel::scope() const
{
    if (!viewport().trace().hasTimeAxis())
        return ChartPanel::scope();
    return m_area ? *m_area : viewport().trace().wholeScope();
}

QString AreaPanel::captionOf(const Scope &scope) const
{
    const QString usual = ChartPanel::captionOf(scope);
    return m_area ? tr("Selection") + usual.mid(usual.indexOf(u':')) : usual;
}

void AreaPanel::refresh()
{
    if (Scope wanted = scope(); m_asked != wanted) {
        m_asked = std::move(wanted);
        ChartPanel::refresh();
    }
}

void AreaPanel::recompute()
{
    m_asked.reset();
    refreshSoon();
}

void AreaPanel::reveal(TimeRange range, std::optional<LaneId> lane)
{
    const QScopedValueRollback revealing(m_isRevealing, true);
    viewport().revealRange(sinceShown().range(range), sinceShown().lane(lane));
}

void AreaPanel::followSelection()
{
    const auto *area = std::get_if<Scope>(&viewport().state().selection);
    if (m_isRevealing || (!area && !m_area))
        return;
    m_area = area ? std::optional(*area) : std::nullopt;
    if (job().isRunning())
        m_asked.reset();
    refreshAtRest();
}

} // namespace wideshot
