#include "views/events/events_panel.h"

#include "model/analysis/event_table.h"
#include "views/common/selected_event.h"
#include "views/common/viewport.h"
#include "views/events/shared_index.h"
#include "views/panel/discard.h"
#include "views/panel/pattern_edit.h"

#include <mutex>

namespace wideshot {

// Built by the first worker that needs it, and kept while only the range changes.
class EventsPanel::LazyIndex
{
public:
    explicit LazyIndex(EventFilter filter) : m_filter(std::move(filter)) {}

    [[nodiscard]] bool isFor(const EventFilter &filter) const
    {
        return filter.lanes == m_filter.lanes && filter.pattern == m_filter.pattern;
    }
    [[nodiscard]] std::shared_ptr<const EventIndex> get(const std::shared_ptr<const Trace> &trace,
                                                        const std::stop_token &stop)
    {
        const std::scoped_lock lock(m_mutex);
        if (!m_index)
            m_index = sharedIndex(trace, m_filter, stop);
        return m_index;
    }

private:
    EventFilter m_filter;
    std::mutex m_mutex;
    std::shared_ptr<const EventIndex> m_index;
};

EventsPanel::EventsPanel(Viewport &viewport) : TablePanel(viewport, tr("Events"))
{
    connect(&viewport, &Viewport::traceChanged, this, [this](const Succession &succession) {
        m_current = succession.event(m_current);
        m_followed = succession.event(m_followed);
        discard(std::exchange(m_index, nullptr));
    });
}

EventsPanel::~EventsPanel()
{
    discard(std::move(m_index));
}

// A selected state that began before the visible range must still have its row.
Scope EventsPanel::scope() const
{
    Scope covered = TablePanel::scope();
    const ViewState &state = viewport().state();
    const std::optional<TimeRange> selected = viewport().selectedRange();
    if (m_followed && m_followed == eventOf(*state.trace, state.selection) && selected->end > covered.range.begin)
        covered.range.begin = std::min(covered.range.begin, m_followed->time);
    return covered;
}

QString EventsPanel::captionOf(const Scope &scope) const
{
    const Scope plain = TablePanel::scope();
    return scope == plain ? TablePanel::captionOf(plain)
                          : tr("%1, and back to the selection's begin").arg(TablePanel::captionOf(plain));
}

TablePanel::Query EventsPanel::query(const Scope &scope)
{
    EventFilter wanted{.pattern = filter().expression()};
    if (scope.lanes.size() < viewport().trace().lanes.size())
        wanted.lanes = scope.lanes;
    if (!m_index || !m_index->isFor(wanted))
        discard(std::exchange(m_index, std::make_shared<LazyIndex>(std::move(wanted))));
    return [trace = viewport().state().trace, lazy = m_index, range = scope.range,
            current = m_current](const std::stop_token &stop) {
        const std::shared_ptr<const EventIndex> index = lazy->get(trace, stop);
        TableContent content{.table = eventTable(trace, index, range), .isLong = true};
        if (current && range.contains(current->time) && index->contains(*current))
            content.currentRow = index->numberOf(*current) - index->firstAt(range.begin);
        return content;
    };
}

QString EventsPanel::emptyReason() const
{
    return tr("No events in this range.");
}

void EventsPanel::lead(const TableRow &row, Lead how)
{
    const Event event = *row.subject.event;
    m_current = sinceShown().event(event);
    if (!m_current)
        return;
    const Time time = m_current->time;
    if (event.kind != EventKind::Sample)
        leadTo([trace = shownState().trace, event](const std::stop_token &) { return selectionOf(*trace, event); },
               how);
    else if (how == Lead::Reveal)
        viewport().reveal(Event(*m_current));
    viewport().setHover(time);
}

void EventsPanel::followSelection()
{
    m_followed = eventOf(viewport().trace(), viewport().state().selection);
    if (!m_followed)
        return;
    m_current = m_followed;
    refreshSoon();
}

} // namespace wideshot
