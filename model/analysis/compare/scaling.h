#pragma once

#include "model/analysis/compare/run_times.h"

// Runs of one program at several sizes, each measured against the smallest.
namespace wideshot {

class Pattern;

struct ScaledRun
{
    std::string title;
    std::shared_ptr<const RunTimes> times;
    std::vector<std::optional<Time>> executions; // of each interval of the smallest run; nothing where it lacks one
};

struct Scaling
{
    std::vector<ScaledRun> runs; // by size; never empty
    std::vector<std::string> notes;

    // Its intervals are those that are followed.
    [[nodiscard]] const RunTimes &smallest() const { return *runs.front().times; }
    // The run's size over the smallest's.
    [[nodiscard]] double idealSpeedUp(std::size_t run) const;
    // The smallest run's execution time over this one's.
    [[nodiscard]] std::optional<double> speedUp(IntervalId interval, std::size_t run) const;
    // The speed-up over the ideal one.
    [[nodiscard]] std::optional<double> efficiency(IntervalId interval, std::size_t run) const;
    // The program, and then the intervals in which the largest run loses most time against the ideal, not counting
    // those that are next to all of their parent. With a pattern, of those that match.
    [[nodiscard]] std::vector<IntervalId> mostTelling(std::size_t count, const Pattern *pattern = nullptr) const;
    // "From 1 to 4 processors, the speed-up is 2.35 and the efficiency 58.8%".
    [[nodiscard]] std::string headline() const;
};

// Takes at least one run, with its title and times. Runs whose time is unknown go last. Throws Cancelled.
[[nodiscard]] std::shared_ptr<const Scaling> scalingOf(std::vector<ScaledRun> runs, const std::stop_token &stop = {});

} // namespace wideshot
