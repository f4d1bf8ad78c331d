#include "views/find/find_box.h"

#include "model/analysis/applied_rules.h"
#include "model/text.h"
#include "views/common/qt_text.h"
#include "views/common/selected_event.h"
#include "views/common/succession.h"
#include "views/common/viewport.h"
#include "views/events/shared_index.h"
#include "views/panel/controls.h"
#include "views/panel/discard.h"
#include "views/panel/icons.h"
#include "views/panel/pattern_edit.h"

#include <QHBoxLayout>
#include <QToolButton>

namespace wideshot {
namespace {

struct Hit
{
    std::uint64_t number = 0;
    Event event;
};

// The hit that lies some steps from the selection, if that is in sight, or else from the edge of the visible range.
// With no steps, the selection itself if it is a hit. Steps wrap round.
std::optional<Hit> hitAfter(const EventIndex &hits, const std::optional<Event> &selected, TimeRange visible, int steps)
{
    const bool isOnHit = selected && hits.contains(*selected);
    if (hits.size() == 0 || (steps == 0 && !isOnHit))
        return std::nullopt;
    const std::uint64_t from =
        selected ? hits.numberOf(*selected) : hits.firstAt(steps > 0 ? visible.begin : visible.end);
    const auto count = static_cast<std::int64_t>(hits.size());
    const std::int64_t place = static_cast<std::int64_t>(from) + (steps > 0 && !isOnHit ? steps - 1 : steps);
    const std::uint64_t number = (place % count + count) % count;
    return Hit{number, hits.read(number, 1).front()};
}

} // namespace

FindBox::FindBox(Viewport &viewport, QWidget *parent)
    : QWidget(parent), m_viewport(viewport), m_edit(new PatternEdit(tr("Find (press /)"), "search")),
      m_count(new ElidedLabel), m_next(new QAction(icon("down"), tr("Find &Next"), this)),
      m_previous(new QAction(icon("up"), tr("Find &Previous"), this)),
      m_arguments(new QAction(icon("arguments"), tr("Find in &Arguments Too"), this))
{
    m_edit->setAccessibleName(tr("Find"));
    m_edit->setFixedWidth(240);
    m_count->setAccessibleName(tr("Hits"));
    m_count->setAlignment(Qt::AlignRight | Qt::AlignVCenter);
    m_count->setContentsMargins(6, 0, 4, 0);
    m_count->setMinimumWidth(fontMetrics().horizontalAdvance(QStringLiteral("000 of 0,000")) + 10);
    m_next->setShortcut(Qt::Key_F3);
    m_previous->setShortcut(Qt::SHIFT | Qt::Key_F3);
    m_arguments->setShortcut(Qt::CTRL | Qt::SHIFT | Qt::Key_A);
    m_arguments->setCheckable(true);
    m_arguments->setEnabled(!viewport.trace().arguments.isEmpty());

    auto *layout = new QHBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(2);
    layout->addWidget(m_count, 1);
    layout->addWidget(m_edit);
    for (QAction *action : {m_previous, m_next, m_arguments})
        layout->addWidget(toolButton(action));

    connect(m_edit, &PatternEdit::patternChanged, this, &FindBox::search);
    connect(m_edit, &PatternEdit::entered, this, [this](bool isShifted) { step(isShifted ? -1 : 1); });
    connect(m_next, &QAction::triggered, this, [this] { step(1); });
    connect(m_previous, &QAction::triggered, this, [this] { step(-1); });
    connect(m_arguments, &QAction::toggled, this, &FindBox::search);
    connect(&viewport, &Viewport::selectionChanged, this, &FindBox::locate);
    connect(&viewport, &Viewport::lanesChanged, this, [this] {
        if (m_edit->pattern() && m_viewport.state().shownLanes() != m_lanes)
            search();
    });
    connect(&viewport, &Viewport::traceChanged, this, [this] {
        m_arguments->setEnabled(!m_viewport.trace().arguments.isEmpty());
        m_lanes = m_edit->pattern() ? m_viewport.state().shownLanes() : std::vector<LaneId>();
        if (m_edit->pattern() && (!m_viewport.state().hits || isSearching()))
            search();
        else
            locate();
    });
    connect(&m_searching, &LatestJob::failed, m_count, &ElidedLabel::setFullText);
    showCount({});
}

QString FindBox::status() const
{
    return m_count->fullText();
}

void FindBox::begin()
{
    m_edit->setFocus(Qt::ShortcutFocusReason);
    m_edit->selectAll();
}

void FindBox::findName(NameId name)
{
    m_edit->setText(QString::fromStdString(exactPattern(m_viewport.trace().names[name].text)));
}

std::optional<EventFilter> FindBox::filter() const
{
    if (!m_edit->pattern())
        return std::nullopt;
    return EventFilter{.pattern = m_edit->expression(), .searchesArguments = m_arguments->isChecked(), .isFind = true};
}

void FindBox::search()
{
    m_steps = 0;
    m_locating.cancel();
    std::optional<EventFilter> sought = filter();
    if (!sought) {
        m_searching.cancel();
        setHits(nullptr);
        return;
    }
    m_lanes = m_viewport.state().shownLanes();
    std::ranges::sort(sought->lanes.emplace(m_lanes));
    if (sought->searchesArguments)
        m_count->setFullText(tr("Finding…"));
    m_searching.start([trace = m_viewport.state().trace,
                       filter = *sought](const std::stop_token &stop) { return sharedIndex(trace, filter, stop); },
                      [this](std::shared_ptr<const EventIndex> hits) { setHits(std::move(hits)); });
}

void FindBox::setHits(std::shared_ptr<const EventIndex> hits)
{
    std::shared_ptr<const EventIndex> before = m_viewport.state().hits;
    m_viewport.setHits(std::move(hits));
    discard(std::move(before));
    showCount({});
    locate();
}

void FindBox::step(int distance)
{
    m_steps += distance;
    locate();
}

void FindBox::locate()
{
    const ViewState &state = m_viewport.state();
    if (!state.hits || m_searching.isRunning())
        return;
    std::optional<Event> selected = eventOf(*state.trace, state.selection);
    if (const auto range = m_viewport.selectedRange();
        selected && m_steps != 0 && (range->end < state.visible.begin || range->begin >= state.visible.end))
        selected.reset();
    m_locating.start([hits = state.hits, selected, visible = state.visible,
                      steps = m_steps](const std::stop_token &) { return hitAfter(*hits, selected, visible, steps); },
                     [this](const std::optional<Hit> &hit) {
                         showCount(hit ? std::optional(hit->number) : std::nullopt);
                         if (std::exchange(m_steps, 0) != 0 && hit)
                             m_viewport.reveal(hit->event);
                     });
}

void FindBox::showCount(std::optional<std::uint64_t> place)
{
    const std::shared_ptr<const EventIndex> &hits = m_viewport.state().hits;
    const auto count = static_cast<std::int64_t>(hits ? hits->size() : 0);
    m_next->setEnabled(count > 0);
    m_previous->setEnabled(count > 0);
    setRole(*m_count, m_edit->fault().isEmpty() ? "muted" : "error");
    if (!hits)
        m_count->setFullText(m_edit->fault());
    else if (place)
        m_count->setFullText(
            plainText(formatCount(static_cast<std::int64_t>(*place) + 1) + " of " + formatCount(count)));
    else
        m_count->setFullText(count == 0 ? tr("No hits") : plainText(formatCountOf(count, "hit")));
}

} // namespace wideshot
