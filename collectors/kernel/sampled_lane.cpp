#include "collectors/kernel/sampled_lane.h"

#include <algorithm>

namespace wideshot::tracing {

namespace {

// Each piece of a sample's time repeats its whole stack in the file.
constexpr std::size_t mostRunsOfSample = 8;
constexpr std::uint64_t mostUnusedPeriods = 16;

} // namespace

void SampledLane::switchOut(std::uint64_t time)
{
    if (time <= m_runningSince)
        return;
    if (m_runs.size() == mostRunsOfSample)
        m_runs.erase(m_runs.begin());
    m_runs.push_back({m_runningSince, time});
    m_runTime += time - m_runningSince;
    m_runningSince = time;
}

void SampledLane::sample(std::uint64_t time, std::span<const std::uint32_t> stack)
{
    switchOut(time);
    // Each CPU has its own timer, so samples come unevenly, and what one cannot use of its period is left to the next.
    // A longer wait still means that samples are missing, as an ordinary user's are in kernel mode.
    const std::uint64_t due = m_period + m_unusedTime;
    const std::uint64_t share = m_runTime <= due + m_period / 2 ? m_runTime : due;
    m_unusedTime = std::min(due - std::min(due, share), mostUnusedPeriods * m_period);
    std::uint64_t found = 0;
    auto first = m_runs.end();
    while (first != m_runs.begin() && found < share) {
        --first;
        first->begin = first->end - std::min(first->end - first->begin, share - found);
        found += first->end - first->begin;
    }
    if (found < share)
        cover({time - share, time}, stack);
    else
        std::for_each(first, m_runs.end(), [&](Run run) { cover(run, stack); });
    m_runs.clear();
    m_runTime = 0;
}

void SampledLane::cover(Run run, std::span<const std::uint32_t> stack)
{
    endDownTo(run.begin > m_coveredUntil ? 0 : std::ranges::mismatch(m_open, stack).in1 - m_open.begin());
    for (const std::uint32_t name : stack.subspan(m_open.size())) {
        m_steps.enter(run.begin, name);
        m_open.push_back(name);
    }
    m_coveredUntil = run.end;
}

void SampledLane::endDownTo(std::size_t depth)
{
    for (; m_open.size() > depth; m_open.pop_back())
        m_steps.leave(m_coveredUntil);
}

bool SampledLane::write(wsrec::RecordWriter &writer, pid_t pid, pid_t tid, std::uint64_t now)
{
    if (m_coveredUntil + 2 * m_period < now)
        endDownTo(0);
    m_steps.write(writer, pid, tid, wsrec::LaneRole::Sampled);
    return m_open.empty();
}

} // namespace wideshot::tracing
