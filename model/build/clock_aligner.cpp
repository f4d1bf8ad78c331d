#include "model/build/clock_aligner.h"

#include "model/build/clock_offsets.h"
#include "model/text.h"

#include <fmt/format.h>

namespace wideshot {

namespace {

constexpr ProblemKind clockShift{"clock_shift", "Messages or collectives prove that the clocks of processes disagree, "
                                                "so each was shifted to fit. Raw clocks show the file's own times."};
constexpr ProblemKind clockViolation{
    "clock_violation",
    "A message arrives before it is sent, or a collective is left before all have entered: the clocks disagree."};

// Something that must happen before something else on another process.
struct Precedence
{
    Time slack = 0; // negative where it is violated
    LaneId lane = 0;
    Time time = 0; // of the later thing, on that lane
    bool isAssumed = false;
};

// A message between two processes.
struct Crossing
{
    ProcessId from = 0;
    ProcessId to = 0;
    LaneId receiver = 0;
    Time sendTime = 0;
    Time receiveTime = 0;
};

class Evidence
{
public:
    Evidence(const RawCollectives &collectives, const Trace &trace) : m_collectives(collectives), m_trace(trace) {}

    // Always the same ones in the same order, whatever the offsets.
    template <typename Visit>
    void forEach(const Offsets &offsets, Visit &&visit) const
    {
        forEachCrossing([&](const Crossing &message) {
            const Time slack = (message.receiveTime + offsets[message.to]) - (message.sendTime + offsets[message.from]);
            visit(Precedence{slack, message.receiver, message.receiveTime});
        });
        for (const RawCollectives::Operation &operation : m_collectives.operations) {
            if (!synchronises(operation.collective))
                continue;
            using Part = RawCollectives::Part;
            const auto parts = m_collectives.partsOf(operation);
            const auto beginOf = [&](const Part &part) { return part.begin + offsets[part.process]; };
            const auto endOf = [&](const Part &part) { return part.end + offsets[part.process]; };
            const Part &firstOut = *std::ranges::min_element(parts, {}, endOf);
            const Time slack = endOf(firstOut) - beginOf(*std::ranges::max_element(parts, {}, beginOf));
            visit(Precedence{slack, firstOut.lane, firstOut.end, !operation.collective.communicator});
        }
    }

    [[nodiscard]] std::size_t violations(const Offsets &offsets) const
    {
        std::size_t count = 0;
        forEach(offsets, [&](const Precedence &each) { count += each.slack < 0 ? 1 : 0; });
        return count;
    }

    [[nodiscard]] std::vector<OffsetBound> bounds() const
    {
        absl::flat_hash_map<std::pair<ProcessId, ProcessId>, Time> least;
        forEachCrossing([&](const Crossing &message) {
            const Time needed = message.sendTime - message.receiveTime;
            Time &entry = least.try_emplace({message.from, message.to}, needed).first->second;
            entry = std::max(entry, needed);
        });
        std::vector<OffsetBound> bounds;
        for (const auto &[pair, time] : least)
            bounds.push_back({pair.first, pair.second, time});
        std::ranges::sort(bounds, {}, [](const OffsetBound &bound) { return std::pair(bound.from, bound.to); });
        return bounds;
    }

    // Collectives matched by name may really be those of separate communicators. Right offsets leave what held still
    // holding, so where only such collectives speak for a shift, one that plainly breaks something is wrong.
    [[nodiscard]] bool isContradicted(const Offsets &offsets) const
    {
        std::vector<bool> held;
        bool isProven = false;
        forEach(Offsets(offsets.size()), [&](const Precedence &each) {
            held.push_back(each.slack >= 0);
            isProven = isProven || (each.slack < 0 && !each.isAssumed);
        });
        const auto [lowest, highest] = std::ranges::minmax(offsets);
        const Time tolerance = highest / 10 - lowest / 10;
        bool breaksSomething = false;
        auto didHold = held.begin();
        forEach(offsets, [&](const Precedence &each) { breaksSomething |= *didHold++ && each.slack < -tolerance; });
        return !isProven && breaksSomething;
    }

private:
    template <typename Visit>
    void forEachCrossing(Visit &&visit) const
    {
        for (const Lane &lane : m_trace.lanes) {
            const Sends &sends = lane.sends;
            sends.peers.forEach(0, sends.peers.size(), [&](std::size_t position, std::int64_t peer) {
                const auto receiver = static_cast<LaneId>(peer);
                if (const ProcessId to = m_trace.lanes[receiver].process; to != lane.process)
                    visit(Crossing{lane.process, to, receiver, sends.times[position], sends.peerTimes[position]});
            });
        }
    }

    const RawCollectives &m_collectives;
    const Trace &m_trace;
};

// Leaves the first process where it is. False if any time would then leave the range that times may have.
bool normalise(Offsets &offsets, std::span<const TimeExtent> extents)
{
    const Time first = std::max(offsets[0], -std::numeric_limits<Time>::max());
    for (std::size_t process = 0; process < offsets.size(); ++process) {
        Time &offset = offsets[process];
        offset = extents[process].isEmpty() ? 0 : saturatingAdd(offset, -first);
        if (offset != 0 && (saturatingAdd(extents[process].first, offset) < -maxTime ||
                            saturatingAdd(extents[process].last, offset) > maxTime))
            return false;
    }
    return true;
}

Offsets chooseOffsets(const Evidence &evidence, const RawCollectives &collectives, std::span<const TimeExtent> extents,
                      std::size_t violations)
{
    const std::vector<OffsetBound> bounds = evidence.bounds();
    const Offsets byCollectives = offsetsFromCollectives(collectives, extents.size());
    const Offsets byMessages = offsetsFromBounds(bounds, extents.size());
    Offsets best(extents.size());
    std::size_t toBeat = violations / 2 + 1;
    for (std::optional<Offsets> candidate : {std::optional(byCollectives), relaxed(byCollectives, bounds),
                                             std::optional(byMessages), relaxed(byMessages, bounds)}) {
        if (!candidate || !normalise(*candidate, extents))
            continue;
        const std::size_t left = evidence.violations(*candidate);
        if (left < toBeat && !evidence.isContradicted(*candidate)) {
            best = std::move(*candidate);
            toBeat = left;
        }
    }
    return best;
}

void reportShift(const Arrangement &arrangement, const Trace &trace, ProblemLog &problems)
{
    const auto isShifted = [](const Process &process) { return process.clockOffset != 0 && process.laneCount > 0; };
    const auto first = std::ranges::find_if(trace.processes, isShifted);
    if (first == trace.processes.end())
        return;
    const std::string note =
        fmt::format("by {}{}", first->clockOffset > 0 ? "+" : "", formatDuration(first->clockOffset));
    problems.report(clockShift, {.lane = arrangement.lanes[first->firstLane], .note = note},
                    static_cast<std::uint64_t>(std::ranges::count_if(trace.processes, isShifted)));
}

} // namespace

void alignClocks(Clocks clocks, const RawCollectives &collectives, std::span<const TimeExtent> extents,
                 const Arrangement &arrangement, ProblemLog &problems, Trace &trace)
{
    const Evidence evidence(collectives, trace);
    Offsets offsets(trace.processes.size());
    const std::size_t violations = evidence.violations(offsets);
    if (violations == 0)
        return;
    if (clocks == Clocks::Aligned)
        offsets = chooseOffsets(evidence, collectives, extents, violations);
    for (std::size_t process = 0; process < offsets.size(); ++process)
        trace.processes[process].clockOffset = offsets[process];
    reportShift(arrangement, trace, problems);

    std::vector<LaneProblem> left(trace.lanes.size(), LaneProblem(clockViolation));
    evidence.forEach(offsets, [&](const Precedence &each) {
        if (each.slack < 0 && !each.isAssumed)
            left[each.lane].add(each.time - arrangement.lanes[each.lane]->source().base);
    });
    for (LaneId lane = 0; lane < left.size(); ++lane)
        left[lane].flush(problems, *arrangement.lanes[lane], trace);
}

} // namespace wideshot
