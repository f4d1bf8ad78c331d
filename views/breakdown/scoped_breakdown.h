#pragma once

#include "model/analysis/breakdown/breakdown.h"
#include "model/memo.h"

namespace wideshot {

// The breakdown of one scope, made once for all the parts of the view. Safe from any thread.
class ScopedBreakdown
{
public:
    ScopedBreakdown(std::shared_ptr<const Trace> trace, Scope scope);

    [[nodiscard]] const std::shared_ptr<const Trace> &trace() const { return m_trace; }
    [[nodiscard]] const Scope &scope() const { return m_scope; }

    // These two are for a worker, and throw Cancelled.
    [[nodiscard]] const std::shared_ptr<const Breakdown> &breakdown(const std::stop_token &stop) const;
    std::optional<Time> findIdealTime(const std::stop_token &stop) const;

    // The rest never wait.
    [[nodiscard]] const Breakdown *finishedBreakdown() const;
    [[nodiscard]] bool isIdealTimePending() const;
    // Only the program as a whole has one.
    [[nodiscard]] std::optional<Time> idealTimeOf(IntervalId interval) const;

private:
    std::shared_ptr<const Trace> m_trace;
    Scope m_scope;
    mutable Memo m_memo;
};

// What the chart and the tables beside the tree are about.
struct ChosenInterval
{
    std::shared_ptr<const ScopedBreakdown> source;
    IntervalId id = 0;

    // Null until the breakdown is made, and if it has no intervals.
    [[nodiscard]] const Interval *interval() const;
    bool operator==(const ChosenInterval &) const = default;
};

} // namespace wideshot
