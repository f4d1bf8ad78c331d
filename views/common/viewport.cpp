#include "views/common/viewport.h"

#include "model/thread_lanes.h"
#include "views/common/kept_place.h"
#include "views/common/selected_event.h"
#include "views/common/succession.h"

#include <QPaintDevice>

#include <chrono>
#include <cmath>
#include <utility>

namespace wideshot {

namespace {

constexpr Time shortestVisible = 10;
constexpr std::size_t historyLimit = 1000;
constexpr std::chrono::milliseconds scrollPause{400};

// Clamped, so that it can be added to any time of a run.
Time scaled(Time length, double factor)
{
    return std::llround(std::min<double>(static_cast<double>(length) * factor, 2 * maxTime));
}

TimeRange centredOn(TimeRange range, Time length)
{
    const Time begin = range.begin + ((range.length() - length) / 2);
    return {begin, saturatingAdd(begin, length)};
}

std::optional<TimeRange> rangeOf(const Trace &trace, const Selection &selection)
{
    if (const auto *area = std::get_if<Scope>(&selection))
        return area->range;
    if (const auto *state = std::get_if<State>(&selection))
        return TimeRange{state->begin, state->end};
    if (const auto *instant = std::get_if<InstantRef>(&selection)) {
        const Time time = trace.lanes[instant->lane].instants.times[instant->position];
        return TimeRange{time, time};
    }
    if (const auto *sent = std::get_if<Message>(&selection))
        return TimeRange{std::min(sent->sendTime, sent->receiveTime), std::max(sent->sendTime, sent->receiveTime)};
    return std::nullopt;
}

template <typename Value>
bool assign(Value &target, Value value)
{
    if (target == value)
        return false;
    target = std::move(value);
    return true;
}

} // namespace

Viewport::Viewport(ViewState state, QObject *parent) : QObject(parent), m_state(std::move(state))
{
    m_state.visible = withinRun(m_state.visible);
}

void Viewport::extendTo(Time end)
{
    m_sharedEnd = end;
    show(withinRun(m_state.visible));
}

TimeRange Viewport::withinRun(TimeRange range) const
{
    const Time whole = extent().end;
    const Time length = std::min(std::max(saturatingAdd(range.end, -range.begin), shortestVisible), whole);
    const Time begin = std::clamp<Time>(range.begin, 0, whole - length);
    return {begin, begin + length};
}

TimeRange Viewport::followedRange() const
{
    return m_showsWhole ? extent() : withinRun({extent().end - m_state.visible.length(), extent().end});
}

void Viewport::advance(ViewState later)
{
    m_showsWhole = m_showsWhole || m_state.visible == extent();
    const ViewState earlier = std::exchange(m_state, std::move(later));
    const Succession succession(*earlier.trace, trace());
    keepPlace(m_state, earlier, succession);
    // During a gesture, what lies under the pointer must stay there.
    m_state.visible = m_isFollowing && !m_gestureStart ? followedRange() : withinRun(m_state.visible);

    for (std::vector<TimeRange> *history : {&m_undo, &m_redo}) {
        for (TimeRange &range : *history)
            range = succession.range(range);
    }
    if (m_gestureStart)
        m_gestureStart = succession.range(*m_gestureStart);
    if (m_hoverTime)
        m_hoverTime = succession.time(*m_hoverTime);
    m_hoverName = succession.name(m_hoverName);

    Q_EMIT traceChanged(succession);
    if (m_state.selection.index() != earlier.selection.index())
        Q_EMIT selectionChanged();
    if (!trace().isGrowing)
        setFollowing(false);
}

void Viewport::setFollowing(bool follows)
{
    if (!assign(m_isFollowing, follows && trace().isGrowing))
        return;
    if (m_isFollowing) {
        setSelection({});
        setVisible(followedRange());
    }
    Q_EMIT followingChanged();
}

void Viewport::show(TimeRange range)
{
    if (!assign(m_state.visible, range))
        return;
    m_showsWhole = false;
    if (range.end < extent().end)
        setFollowing(false);
    Q_EMIT visibleChanged();
    if (!std::holds_alternative<Scope>(m_state.selection))
        Q_EMIT scopeChanged();
}

void Viewport::remember(TimeRange range)
{
    if (m_undo.size() == historyLimit)
        m_undo.erase(m_undo.begin());
    m_undo.push_back(range);
    m_redo.clear();
    Q_EMIT historyChanged();
}

void Viewport::setVisible(TimeRange range)
{
    const bool isScroll = std::exchange(m_isScrolling, false);
    range = withinRun(range);
    if (range == m_state.visible)
        return;
    if (!m_gestureStart && (!isScroll || m_scrollEnd.hasExpired()))
        remember(m_state.visible);
    m_scrollEnd = isScroll ? QDeadlineTimer(scrollPause) : QDeadlineTimer();
    show(range);
}

void Viewport::zoom(double factor, Time about)
{
    const TimeRange old = m_state.visible;
    Time length = scaled(old.length(), factor);
    if (length == old.length() && factor != 1) // a small step must not be rounded away
        length += factor < 1 ? -1 : 1;
    length = withinRun({0, length}).length();
    const Time lead = (m_isFollowing ? old.end : std::clamp(about, old.begin, old.end)) - old.begin;
    const Time begin = old.begin + lead - scaled(lead, static_cast<double>(length) / static_cast<double>(old.length()));
    setVisible(length == old.length() ? old : TimeRange{begin, saturatingAdd(begin, length)});
}

void Viewport::pan(Time amount)
{
    const TimeRange old = m_state.visible;
    amount = std::clamp(amount, -old.begin, extent().end - old.end);
    setVisible({old.begin + amount, old.end + amount});
}

void Viewport::zoomTo(TimeRange range)
{
    setVisible(centredOn(range, std::max(scaled(range.length(), 1.1), shortestVisible)));
}

void Viewport::continueScroll()
{
    m_isScrolling = true;
}

void Viewport::beginGesture()
{
    endGesture();
    m_gestureStart = m_state.visible;
}

void Viewport::endGesture()
{
    const std::optional<TimeRange> start = std::exchange(m_gestureStart, std::nullopt);
    if (start && *start != m_state.visible)
        remember(*start);
}

void Viewport::abortGesture()
{
    if (const std::optional<TimeRange> start = std::exchange(m_gestureStart, std::nullopt))
        show(*start);
}

bool Viewport::canUndoZoom() const
{
    return !m_undo.empty();
}

bool Viewport::canRedoZoom() const
{
    return !m_redo.empty();
}

void Viewport::travel(std::vector<TimeRange> &from, std::vector<TimeRange> &to)
{
    endGesture();
    if (from.empty())
        return;
    const TimeRange range = from.back();
    from.pop_back();
    to.push_back(m_state.visible);
    m_scrollEnd = {};
    show(withinRun(range));
    Q_EMIT historyChanged();
}

void Viewport::undoZoom()
{
    travel(m_undo, m_redo);
}

void Viewport::redoZoom()
{
    travel(m_redo, m_undo);
}

void Viewport::setSelection(Selection selection)
{
    const bool changesScope =
        std::holds_alternative<Scope>(selection) || std::holds_alternative<Scope>(m_state.selection);
    if (!assign(m_state.selection, std::move(selection)))
        return;
    if (!std::holds_alternative<std::monostate>(m_state.selection))
        setFollowing(false);
    Q_EMIT selectionChanged();
    if (changesScope)
        Q_EMIT scopeChanged();
}

std::optional<TimeRange> Viewport::selectedRange() const
{
    return rangeOf(trace(), m_state.selection);
}

void Viewport::bringIntoSight(TimeRange range)
{
    const TimeRange visible = m_state.visible;
    const bool isInside = visible.contains(range.begin) && range.end <= visible.end;
    const Time inSight = std::min(range.end, visible.end) - std::max(range.begin, visible.begin);
    if (!range.isEmpty() && range.length() < visible.length() / 100)
        setVisible(centredOn(range, range.length() * 20));
    else if (!isInside && inSight <= visible.length() / 10)
        setVisible(centredOn(range, std::max(visible.length(), scaled(range.length(), 1.1))));
}

void Viewport::showLane(LaneId lane, bool needsDepths)
{
    const ProcessId process = trace().lanes[lane].process;
    LaneArrangement lanes = m_state.lanes;
    if (lanes.hidden.contains(threadOf(trace(), lane))) {
        for (const LaneId ofThread : withCompanions(trace(), {&lane, 1}))
            lanes.hidden.erase(ofThread);
    }
    lanes.hidden.erase(lane);
    lanes.foldedProcesses.erase(process);
    lanes.foldedHosts.erase(trace().processes[process].host);
    if (needsDepths && lanes.expanded.insert(lane).second)
        lanes.fitsAll = false; // or the depths may be too thin to see
    if (!LaneFilter(trace(), lanes.filter).passes(lane))
        lanes.filter.clear();
    setLanes(std::move(lanes));
}

void Viewport::reveal(Selection selection)
{
    std::optional<LaneId> lane;
    bool needsDepths = false;
    if (const auto *state = std::get_if<State>(&selection)) {
        lane = state->lane;
        needsDepths = state->descendants() > 0 || state->stack != trace().lanes[state->lane].firstStack;
    } else if (const auto *instant = std::get_if<InstantRef>(&selection)) {
        lane = instant->lane;
        setShowsInstants(true);
    } else if (const auto *sent = std::get_if<Message>(&selection)) {
        lane = sent->from;
        showLane(sent->to, false);
        setShowsMessages(true);
    } else if (const auto *area = std::get_if<Scope>(&selection); area != nullptr && !area->lanes.empty()) {
        lane = area->lanes.front();
    }
    if (lane)
        showLane(*lane, needsDepths);
    if (const std::optional<TimeRange> range = rangeOf(trace(), selection))
        bringIntoSight(*range);
    setSelection(std::move(selection));
    Q_EMIT revealed();
    if (lane)
        Q_EMIT laneRevealed(*lane);
}

void Viewport::reveal(const Event &event)
{
    if (event.kind != EventKind::Sample) {
        reveal(selectionOf(trace(), event));
        return;
    }
    showGraphOf(event.owner);
    revealTime(event.time, event.lane);
}

void Viewport::revealTime(Time time, std::optional<LaneId> lane)
{
    setFollowing(false);
    bringIntoSight({time, time});
    setHover(time);
    Q_EMIT revealed();
    if (lane)
        scrollToLane(*lane);
}

void Viewport::scrollToLane(LaneId lane)
{
    showLane(lane, false);
    Q_EMIT laneRevealed(lane);
}

void Viewport::revealRange(TimeRange range, std::optional<LaneId> lane)
{
    setFollowing(false);
    setVisible(centredOn(range, std::max(scaled(range.length(), 3), shortestVisible)));
    Q_EMIT revealed();
    if (!lane)
        return;
    std::optional<State> state = stateAround(trace(), *lane, range.begin + range.length() / 2);
    if (!state) // as when the lane starts late
        state = stateAround(trace(), *lane, range.end, Boundary::Later);
    // Of the states around its middle, the outermost that is no longer than it; or else the innermost.
    while (const auto parent = state ? parentState(trace(), *state) : std::nullopt) {
        if (parent->duration() > range.length())
            break;
        state = parent;
    }
    if (state)
        setSelection(*state);
    scrollToLane(*lane);
}

void Viewport::showGraphOf(CounterId counter)
{
    const CounterGraph graph = graphOf(trace().counters[counter]);
    if (std::ranges::find(m_state.graphs, graph.name, &CounterGraph::name) != m_state.graphs.end())
        return;
    m_state.graphs.insert(m_state.graphs.begin(), graph);
    Q_EMIT graphsChanged();
}

void Viewport::setMarks(std::vector<Mark> marks)
{
    if (assign(m_state.marks, std::move(marks)))
        Q_EMIT marksChanged();
}

void Viewport::setNotes(QString notes)
{
    if (assign(m_state.notes, std::move(notes)))
        Q_EMIT notesChanged();
}

void Viewport::setLanes(LaneArrangement lanes)
{
    const bool changesScope = lanes.hidden != m_state.lanes.hidden || lanes.filter != m_state.lanes.filter;
    if (!assign(m_state.lanes, std::move(lanes)))
        return;
    Q_EMIT lanesChanged();
    if (changesScope)
        Q_EMIT scopeChanged();
}

void Viewport::setGraphs(std::vector<CounterGraph> graphs)
{
    if (assign(m_state.graphs, std::move(graphs)))
        Q_EMIT graphsChanged();
}

void Viewport::setHits(std::shared_ptr<const EventIndex> hits)
{
    if (assign(m_state.hits, std::move(hits)))
        Q_EMIT hitsChanged();
}

void Viewport::setShowsMessages(bool shows)
{
    if (assign(m_state.showsMessages, shows))
        Q_EMIT looksChanged();
}

void Viewport::setShowsInstants(bool shows)
{
    if (assign(m_state.showsInstants, shows))
        Q_EMIT looksChanged();
}

void Viewport::setShowsWaits(bool shows)
{
    if (assign(m_state.showsWaits, shows))
        Q_EMIT looksChanged();
}

void Viewport::setShowsCriticalPath(bool shows)
{
    if (assign(m_state.showsCriticalPath, shows))
        Q_EMIT looksChanged();
}

void Viewport::setMetric(MetricId metric)
{
    if (assign(m_state.metric, metric))
        Q_EMIT metricChanged();
}

void Viewport::setTheme(Theme theme)
{
    const bool recolours = theme.isDark != m_state.theme.isDark || theme.isPrintSafe != m_state.theme.isPrintSafe;
    if (!assign(m_state.theme, std::move(theme)))
        return;
    if (recolours)
        m_state.palette = std::make_shared<Palette>(m_state.trace, m_state.theme, m_state.palette->styles());
    Q_EMIT looksChanged();
}

void Viewport::setNameStyles(std::map<NameId, NameStyle> styles)
{
    std::erase_if(styles, [](const auto &entry) { return entry.second == NameStyle{}; });
    if (styles == m_state.palette->styles())
        return;
    m_state.palette = std::make_shared<Palette>(m_state.trace, m_state.theme, std::move(styles));
    Q_EMIT looksChanged();
}

void Viewport::setPalette(std::shared_ptr<const Palette> palette)
{
    if (assign(m_state.palette, std::move(palette)))
        Q_EMIT looksChanged();
}

void Viewport::setHover(std::optional<Time> time, std::optional<NameId> name)
{
    const bool hasMoved = assign(m_hoverTime, time);
    if (assign(m_hoverName, name) || hasMoved)
        Q_EMIT hoverChanged();
}

TimeAxis Viewport::axis(TimeRange range, const QPaintDevice &widget) const
{
    return {range, static_cast<double>(m_leftMargin),
            static_cast<double>(widget.width() - m_leftMargin - m_rightMargin), widget.devicePixelRatio()};
}

void Viewport::setMargins(int left, int right)
{
    const bool hasMoved = assign(m_leftMargin, left);
    if (assign(m_rightMargin, right) || hasMoved)
        Q_EMIT marginsChanged();
}

} // namespace wideshot
