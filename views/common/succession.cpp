#include "views/common/succession.h"

#include <algorithm>

namespace wideshot {

namespace {

Time timeInFile(const Trace &trace, LaneId lane, Time time)
{
    return trace.origin + time - trace.processes[trace.lanes[lane].process].clockOffset;
}

// What stays when a lane gets another label, as it does when its process learns its rank.
using LaneBeginning = std::optional<std::tuple<LaneKind, Time, std::string_view>>;

LaneBeginning beginningOf(const Trace &trace, LaneId id)
{
    const Lane &lane = trace.lanes[id];
    if (lane.stackCount == 0 || trace.stacks[lane.firstStack].eventCount() == 0)
        return std::nullopt;
    const Stack &stack = trace.stacks[lane.firstStack];
    return {{lane.kind, timeInFile(trace, id, stack.times[0]), trace.nameOfPath(stack.pathOf(0)).text}};
}

class LaneMatcher
{
public:
    LaneMatcher(const Trace &from, const Trace &to)
        : m_from(from), m_to(to), m_matches(from.lanes.size()), m_isTaken(to.lanes.size())
    {
    }

    [[nodiscard]] std::vector<std::optional<LaneId>> match() &&
    {
        for (LaneId lane = 0; lane < std::min(m_from.lanes.size(), m_to.lanes.size()); ++lane) {
            if (m_from.lanes[lane].label == m_to.lanes[lane].label &&
                beginningOf(m_from, lane) == beginningOf(m_to, lane))
                join(lane, lane);
        }
        if (m_from.isGrowing || m_to.isGrowing) {
            joinByKey(beginningOf);
            joinThreadsOfJoined();
        }
        joinByKey(
            [](const Trace &trace, LaneId lane) { return std::optional<std::string_view>(trace.lanes[lane].label); });
        return std::move(m_matches);
    }

private:
    void join(LaneId from, LaneId to)
    {
        if (!m_matches[from] && !m_isTaken[to]) {
            m_matches[from] = to;
            m_isTaken[to] = true;
        }
    }

    // A key that several lanes have joins none.
    template <typename KeyOf>
    void joinByKey(KeyOf keyOf)
    {
        std::map<std::invoke_result_t<KeyOf, const Trace &, LaneId>, std::optional<LaneId>> free;
        for (LaneId lane = 0; lane < m_to.lanes.size(); ++lane) {
            if (const auto key = m_isTaken[lane] ? std::nullopt : keyOf(m_to, lane)) {
                if (const auto [entry, isNew] = free.emplace(key, lane); !isNew)
                    entry->second.reset();
            }
        }
        for (LaneId lane = 0; lane < m_from.lanes.size() && !free.empty(); ++lane) {
            if (const auto found = free.find(keyOf(m_from, lane)); found != free.end() && found->second)
                join(lane, *found->second);
        }
    }

    // A thread may have no states but those of its Kernel or Sampled lane.
    void joinThreadsOfJoined()
    {
        for (LaneId lane = 0; lane < m_from.lanes.size(); ++lane) {
            const std::optional<LaneId> thread = m_from.lanes[lane].thread;
            if (thread && m_matches[lane] && m_to.lanes[*m_matches[lane]].thread)
                join(*thread, *m_to.lanes[*m_matches[lane]].thread);
        }
    }

    const Trace &m_from;
    const Trace &m_to;
    std::vector<std::optional<LaneId>> m_matches;
    std::vector<bool> m_isTaken;
};

} // namespace

// A file that is read again may be of another run of the program, whose times count from its own start.
Succession::Succession(const Trace &from, const Trace &to)
    : m_from(from), m_to(to), m_shift(from.isGrowing || to.isGrowing ? from.origin - to.origin : 0),
      m_lanes(&from == &to ? decltype(m_lanes)() : LaneMatcher(from, to).match())
{
}

bool Succession::keepsNumbers() const
{
    const auto keepsAll = [](std::size_t count, auto successorOf) {
        return std::ranges::all_of(std::views::iota(0U, static_cast<std::uint32_t>(count)),
                                   [&](std::uint32_t id) { return successorOf(id) == id; });
    };
    return m_shift == 0 && keepsAll(m_from.lanes.size(), [this](LaneId id) { return lane(id); }) &&
           keepsAll(m_from.names.size(), [this](NameId id) { return name(id); }) &&
           keepsAll(m_from.counters.size(), [this](CounterId id) { return counter(id); });
}

std::optional<LaneId> Succession::lane(std::optional<LaneId> lane) const
{
    if (!lane || *lane >= m_from.lanes.size())
        return std::nullopt;
    return &m_from == &m_to ? lane : m_lanes[*lane];
}

std::optional<ProcessId> Succession::process(ProcessId process) const
{
    for (const LaneId each : m_from.processes[process].lanes()) {
        if (const std::optional<LaneId> found = lane(each))
            return m_to.lanes[*found].process;
    }
    return std::nullopt;
}

std::optional<NameId> Succession::name(std::optional<NameId> name) const
{
    if (!name || *name >= m_from.names.size())
        return std::nullopt;
    const std::string &text = m_from.names[*name].text;
    if (*name < m_to.names.size() && m_to.names[*name].text == text)
        return name;
    for (auto id = static_cast<NameId>(m_names.empty() ? 0 : m_to.names.size()); id < m_to.names.size(); ++id)
        m_names.emplace(m_to.names[id].text, id);
    const auto found = m_names.find(text);
    return found == m_names.end() ? std::nullopt : std::optional(found->second);
}

std::optional<CounterId> Succession::counter(CounterId counter) const
{
    if (counter >= m_from.counters.size())
        return std::nullopt;
    const Counter &sought = m_from.counters[counter];
    const auto isIt = [&](const Counter &other) {
        return other.name == sought.name &&
               (other.owner == sought.owner || (other.lane && other.lane == lane(sought.lane)));
    };
    if (counter < m_to.counters.size() && isIt(m_to.counters[counter]))
        return counter;
    const auto found = std::ranges::find_if(m_to.counters, isIt);
    return found == m_to.counters.end() ? std::nullopt : std::optional<CounterId>(found - m_to.counters.begin());
}

std::optional<StackId> Succession::stack(StackId stack) const
{
    const LaneId before = m_from.stacks[stack].lane;
    const std::optional<LaneId> after = lane(before);
    const StackId offset = stack - m_from.lanes[before].firstStack;
    return after && offset < m_to.lanes[*after].stackCount ? std::optional(m_to.lanes[*after].firstStack + offset)
                                                           : std::nullopt;
}

// Events are known by their places on their lanes, which other clocks leave alone.
std::optional<Event> Succession::event(const std::optional<Event> &event) const
{
    if (!event)
        return std::nullopt;
    const bool isOfState = event->kind == EventKind::Enter || event->kind == EventKind::Leave;
    const bool isSample = event->kind == EventKind::Sample;
    const auto owner = isOfState ? stack(event->owner) : isSample ? counter(event->owner) : lane(event->owner);
    if (!owner)
        return std::nullopt;
    const Column &times = isOfState                           ? m_to.stacks[*owner].times
                          : isSample                          ? m_to.counters[*owner].times
                          : event->kind == EventKind::Instant ? m_to.lanes[*owner].instants.times
                          : event->kind == EventKind::Send    ? m_to.lanes[*owner].sends.times
                                                              : m_to.lanes[*owner].receives.times;
    if (event->position >= times.size())
        return std::nullopt;
    return Event{times[event->position], event->kind, lane(event->lane), *owner, event->position};
}

Scope Succession::scope(const Scope &scope) const
{
    Scope kept{{std::max<Time>(time(scope.range.begin), 0), std::min(time(scope.range.end), m_to.range().end)},
               lanes(scope.lanes)};
    std::ranges::sort(kept.lanes);
    return kept;
}

Selection Succession::state(const State &state) const
{
    const std::optional<Event> enter = event(Event{.owner = state.stack, .position = state.enter});
    if (!enter)
        return {};
    const State found = stateOfEvent(m_to, enter->owner, enter->position);
    return found.enter == state.enter && found.name == name(state.name) ? Selection(found) : Selection();
}

// An earlier send of its lane may have been matched since, so its place there may be another.
Selection Succession::message(const Message &message) const
{
    const std::optional<LaneId> sender = lane(message.from);
    if (!sender)
        return {};
    const Column &times = m_to.lanes[*sender].sends.times;
    const Time sent = timeInFile(m_from, message.from, message.sendTime) - timeInFile(m_to, *sender, 0);
    for (std::size_t position = times.lowerBound(sent); position < times.size() && times[position] == sent;
         ++position) {
        if (const Message found = wideshot::message(m_to, *sender, position);
            found.to == lane(message.to) && found.tag == message.tag)
            return found;
    }
    return {};
}

Selection Succession::selection(const Selection &selection) const
{
    if (&m_from == &m_to)
        return selection;
    if (const auto *selected = std::get_if<State>(&selection))
        return state(*selected);
    if (const auto *sent = std::get_if<Message>(&selection))
        return message(*sent);
    if (const auto *instant = std::get_if<InstantRef>(&selection)) {
        const auto found =
            event(Event{.kind = EventKind::Instant, .owner = instant->lane, .position = instant->position});
        const auto nameAt = [&](const Trace &trace, LaneId owner) {
            return static_cast<NameId>(trace.lanes[owner].instants.names[instant->position]);
        };
        if (found && nameAt(m_to, found->owner) == name(nameAt(m_from, instant->lane)))
            return InstantRef{found->owner, found->position};
    }
    if (const auto *area = std::get_if<Scope>(&selection)) {
        // A run of counters alone has no lanes to lose.
        if (Scope kept = scope(*area); kept.lanes.empty() == area->lanes.empty() && !kept.range.isEmpty())
            return kept;
    }
    return {};
}

} // namespace wideshot
