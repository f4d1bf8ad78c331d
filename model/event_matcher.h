#pragma once

#include "model/events.h"
#include "model/pattern.h"
#include "model/ranked_bits.h"

#include <optional>
#include <stop_token>
#include <vector>

namespace wideshot {

// Decides which events pass a filter's pattern. Safe from any thread.
class EventMatcher
{
public:
    // Throws PatternError and Cancelled.
    EventMatcher(const Trace &trace, const EventFilter &filter, const std::stop_token &stop);

    [[nodiscard]] const NameSet &names() const { return m_names; }
    [[nodiscard]] bool passesAll() const { return m_passesAll; }
    [[nodiscard]] bool passesCounter(const Counter &counter) const { return m_pattern.matches(counter.name); }

    // Those that pass among an owner's events of a kind, Enter standing for leaves too. Nothing if none can.
    [[nodiscard]] std::optional<RankedBits> passing(EventKind kind, std::uint32_t owner) const;

private:
    [[nodiscard]] std::optional<RankedBits> passingStates(StackId id) const;
    void addStatesByArguments(StackId id, RankedBits &bits) const;
    [[nodiscard]] bool passesArguments(std::int64_t id) const;
    [[nodiscard]] bool passesMessage(LaneId from, std::size_t position) const;

    const Trace &m_trace;
    Pattern m_pattern;
    NameSet m_names;
    std::vector<bool> m_arguments; // empty unless they are searched
    bool m_passesAll;
    bool m_passesLeaves;
};

} // namespace wideshot
