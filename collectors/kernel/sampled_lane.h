#pragma once

#include "collectors/kernel/output.h"

#include <span>

namespace wideshot::tracing {

// One thread's sampled stacks as states. A sample stands for the period of time on a CPU that ends with it.
class SampledLane
{
public:
    SampledLane(std::uint64_t period, std::uint64_t begin) : m_period(period), m_runningSince(begin) {}

    void switchIn(std::uint64_t time) { m_runningSince = time; }
    void switchOut(std::uint64_t time);
    // `stack` has the outermost name first.
    void sample(std::uint64_t time, std::span<const std::uint32_t> stack);

    // Ends the states, unless the next sample may yet carry them on from `now`. False if it may.
    bool write(wsrec::RecordWriter &writer, pid_t pid, pid_t tid, std::uint64_t now);

private:
    struct Run
    {
        std::uint64_t begin = 0;
        std::uint64_t end = 0;
    };

    void cover(Run run, std::span<const std::uint32_t> stack);
    void endDownTo(std::size_t depth);

    std::uint64_t m_period;
    std::uint64_t m_runningSince;
    std::vector<Run> m_runs;     // the latest since the last sample
    std::uint64_t m_runTime = 0; // of all since then
    std::uint64_t m_unusedTime = 0;
    std::vector<std::uint32_t> m_open;
    std::uint64_t m_coveredUntil = 0;
    Steps m_steps;
};

} // namespace wideshot::tracing
