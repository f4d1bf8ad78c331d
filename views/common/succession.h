#pragma once

#include "views/common/view_state.h"

#include <absl/container/flat_hash_map.h>

namespace wideshot {

// What the things of one trace are in another of the same run: a later snapshot, an earlier one, or the run read again.
// Each function gives nothing for what the other lacks. Both traces must outlive it. For one thread at a time.
class Succession
{
public:
    // O(lanes).
    Succession(const Trace &from, const Trace &to);

    [[nodiscard]] const Trace &from() const { return m_from; }
    [[nodiscard]] const Trace &to() const { return m_to; }
    // Whether every time, lane, name and counter has kept its number. Call paths may not have.
    [[nodiscard]] bool keepsNumbers() const;

    [[nodiscard]] Time time(Time time) const { return time + m_shift; }
    [[nodiscard]] TimeRange range(TimeRange range) const { return {time(range.begin), time(range.end)}; }
    [[nodiscard]] std::optional<LaneId> lane(std::optional<LaneId> lane) const;
    [[nodiscard]] std::optional<ProcessId> process(ProcessId process) const;
    [[nodiscard]] std::optional<StackId> stack(StackId stack) const;
    [[nodiscard]] std::optional<NameId> name(std::optional<NameId> name) const;
    [[nodiscard]] std::optional<CounterId> counter(CounterId counter) const;
    [[nodiscard]] std::optional<Event> event(const std::optional<Event> &event) const;
    [[nodiscard]] Scope scope(const Scope &scope) const;
    // A state that was still open has its later end.
    [[nodiscard]] Selection selection(const Selection &selection) const;

    // In the same order.
    template <typename Ids>
    [[nodiscard]] Ids lanes(const Ids &ids) const
    {
        Ids kept;
        for (const LaneId id : ids) {
            if (const std::optional<LaneId> found = lane(id))
                kept.insert(kept.end(), *found);
        }
        return kept;
    }

private:
    [[nodiscard]] Selection state(const State &state) const;
    [[nodiscard]] Selection message(const Message &message) const;

    const Trace &m_from;
    const Trace &m_to;
    Time m_shift;
    std::vector<std::optional<LaneId>> m_lanes;
    mutable absl::flat_hash_map<std::string_view, NameId> m_names; // of m_to, once one has been found to have moved
};

} // namespace wideshot
