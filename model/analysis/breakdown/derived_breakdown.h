#pragma once

#include "model/analysis/breakdown/member_parts.h"

#include <mutex>

namespace wideshot {

// The breakdown of a scope of a trace, or of a stored profile. It keeps sums by interval, and reads the scope again
// for members.
class DerivedBreakdown final : public Breakdown
{
public:
    // On all cores; throws Cancelled.
    DerivedBreakdown(std::shared_ptr<const Trace> trace, const Scope &scope, const std::stop_token &stop);

    [[nodiscard]] const std::vector<Interval> &intervals() const override { return m_intervals; }
    [[nodiscard]] const std::vector<Processor> &processors() const override { return m_processors; }
    [[nodiscard]] std::vector<std::string> notes() const override { return m_roster.notes(); }
    [[nodiscard]] std::vector<Member> members(IntervalId interval, const std::stop_token &stop) const override;
    void forEachMember(IntervalId interval, const std::stop_token &stop,
                       absl::FunctionRef<void(const Member &)> visit) const override;
    [[nodiscard]] std::optional<Visit> worstVisit(IntervalId interval, std::optional<std::uint32_t> processor,
                                                  const std::stop_token &stop) const override;

private:
    // The members of the intervals [first, last).
    struct Batch
    {
        IntervalId first = 0;
        IntervalId last = 0;
        std::shared_ptr<const MemberParts> members;
    };

    [[nodiscard]] Batch batchAround(IntervalId interval) const;
    [[nodiscard]] Batch batchWith(IntervalId interval, const std::stop_token &stop) const;

    Roster m_roster;
    std::vector<Processor> m_processors;
    std::vector<Interval> m_intervals;
    std::vector<NodeId> m_nodes; // of each interval

    mutable std::mutex m_mutex;
    mutable std::array<Batch, 2> m_batches; // the latest first
};

} // namespace wideshot
