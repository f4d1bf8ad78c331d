#pragma once

#include "model/trace.h"

#include <memory>
#include <optional>
#include <stop_token>
#include <vector>

namespace wideshot {

// Events of one lane at one time are listed in this order, but enters and leaves in their own.
enum class EventKind : std::uint8_t { Sample, Receive, Enter, Leave, Instant, Send };

// "enter", "leave", "instant", "send", "receive" or "sample".
[[nodiscard]] std::string_view eventKindName(EventKind kind);

struct Event
{
    Time time = 0;
    EventKind kind = EventKind::Enter;
    std::optional<LaneId> lane; // none for a sample of a counter that belongs to no lane
    std::uint32_t owner = 0;    // the StackId of an enter or leave, the CounterId of a sample, else the LaneId
    std::size_t position = 0;   // in the owner's events, samples, instants, sends or receives

    bool operator==(const Event &) const = default;
};

// The name of the state, instant, counter or flow; empty for a message that has none.
[[nodiscard]] std::string_view eventName(const Trace &trace, const Event &event);

struct EventFilter
{
    std::optional<std::vector<LaneId>> lanes; // ascending; all if absent
    // A regular expression that the event's name must contain a match of; everything passes an empty one.
    std::string pattern;
    bool searchesArguments = false; // a state or instant also passes if its arguments match
    bool isFind = false;            // only enters and instants: one event for each thing that find can select
};

// Events in the order (time, lane, place in the lane), numbered from 0. No event is copied: the index merges the
// lanes' columns on demand, so making one costs O(lanes) without a pattern and one scan of the names' column with it.
// The queries cost O(log n) per lane. The trace must outlive the index.
class EventIndex
{
public:
    // Throws PatternError and Cancelled.
    EventIndex(const Trace &trace, const EventFilter &filter, const std::stop_token &stop = {});
    ~EventIndex();
    EventIndex(const EventIndex &) = delete;
    EventIndex &operator=(const EventIndex &) = delete;

    [[nodiscard]] std::uint64_t size() const { return m_size; }
    // The number of the first event at or after a time; size() if there is none.
    [[nodiscard]] std::uint64_t firstAt(Time time) const;
    // The number of an event; for one that the filter left out, that of the next.
    [[nodiscard]] std::uint64_t numberOf(const Event &event) const;
    // Up to `count` events from the number `first` on.
    [[nodiscard]] std::vector<Event> read(std::uint64_t first, std::size_t count) const;

    [[nodiscard]] bool contains(const Event &event) const;
    // Adds to counts[c] the events in column c, of one lane or of all. n + 1 ascending edges make n columns.
    void addColumnCounts(std::optional<LaneId> lane, std::span<const Time> edges,
                         std::span<std::uint64_t> counts) const;
    // The names that the pattern matches.
    [[nodiscard]] const NameSet &names() const { return m_names; }

private:
    struct Stream;
    struct Part;

    [[nodiscard]] std::vector<std::size_t> cursorsAt(std::uint64_t number) const;

    const Trace &m_trace;
    std::vector<Stream> m_streams; // in the order that breaks ties
    NameSet m_names;
    std::uint64_t m_size = 0;
};

} // namespace wideshot
