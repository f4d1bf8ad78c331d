#include "model/analysis/compare/interval_matching.h"

#include "model/progress.h"

#include <absl/container/flat_hash_map.h>

namespace wideshot {
namespace {

// Stands for the parent of a root, and for any parent.
constexpr IntervalId noInterval = std::numeric_limits<IntervalId>::max();

// Where an interval is sought: below which of A's intervals, under which name, and whether on a GPU.
using IntervalKey = std::tuple<IntervalId, MatchId, bool>;

// Intervals of A by key, each given out once and in their order.
class Candidates
{
public:
    void add(const IntervalKey &key, IntervalId interval) { m_queues[key].intervals.push_back(interval); }

    [[nodiscard]] std::optional<IntervalId> take(const IntervalKey &key, std::vector<bool> &isTaken)
    {
        const auto found = m_queues.find(key);
        if (found == m_queues.end())
            return std::nullopt;
        for (Queue &queue = found->second; queue.next < queue.intervals.size(); ++queue.next) {
            if (const IntervalId interval = queue.intervals[queue.next]; !isTaken[interval]) {
                isTaken[interval] = true;
                return interval;
            }
        }
        return std::nullopt;
    }

private:
    struct Queue
    {
        std::vector<IntervalId> intervals;
        std::size_t next = 0;
    };

    absl::flat_hash_map<IntervalKey, Queue> m_queues;
};

// One run's intervals as the matching sees them.
struct NamedTree
{
    NamedTree(const RunTimes &run, std::span<const MatchId> ofNames, const std::vector<bool> &isShared)
        : uses(isShared.size())
    {
        for (const TimedInterval &interval : run.intervals) {
            const IntervalId parent = interval.parent.value_or(noInterval);
            const IntervalId anchor = parent == noInterval || isShared[names[parent]] ? parent : anchors[parent];
            names.push_back(ofNames[interval.name]);
            parents.push_back(parent);
            anchors.push_back(anchor);
            ++uses[names.back()];
            ++usesBelow[IntervalKey(anchor, names.back(), interval.isOnGpu)];
        }
    }

    std::vector<MatchId> names;
    std::vector<IntervalId> parents;
    std::vector<IntervalId> anchors; // the nearest ancestor whose name both runs have
    std::vector<std::uint32_t> uses; // of each name
    absl::flat_hash_map<IntervalKey, std::uint32_t> usesBelow;
};

class IntervalMatcher
{
public:
    IntervalMatcher(const RunTimes &a, const RunTimes &b, const MatchedNames &names)
        : m_a(a, names.ofNames[runA], names.isShared), m_b(b, names.ofNames[runB], names.isShared),
          m_isTaken(a.intervals.size())
    {
        for (IntervalId interval = 0; interval < a.intervals.size(); ++interval) {
            const MatchId name = m_a.names[interval];
            const bool isOnGpu = a.intervals[interval].isOnGpu;
            m_byParent.add({m_a.parents[interval], name, isOnGpu}, interval);
            m_byAnchor.add({m_a.anchors[interval], name, isOnGpu}, interval);
            if (m_a.uses[name] == 1 && m_b.uses[name] == 1)
                m_anywhere.add({noInterval, name, isOnGpu}, interval);
        }
    }

    // Of B's next interval.
    void match(bool isOnGpu)
    {
        const std::size_t interval = m_partners.size();
        const MatchId name = m_b.names[interval];
        std::optional<IntervalId> partner;
        if (const std::optional<IntervalId> parent = partnerOf(m_b.parents[interval]))
            partner = m_byParent.take({*parent, name, isOnGpu}, m_isTaken);
        // Across a level that one run lacks, only if there are as many on each side: else it would be a guess.
        if (const std::optional<IntervalId> anchor = partnerOf(m_b.anchors[interval]); anchor && !partner) {
            const IntervalKey key(*anchor, name, isOnGpu);
            if (m_a.usesBelow[key] == m_b.usesBelow[IntervalKey(m_b.anchors[interval], name, isOnGpu)])
                partner = m_byAnchor.take(key, m_isTaken);
        }
        m_partners.push_back(partner ? partner : m_anywhere.take({noInterval, name, isOnGpu}, m_isTaken));
    }

    [[nodiscard]] std::vector<std::optional<IntervalId>> finish() { return std::move(m_partners); }

private:
    [[nodiscard]] std::optional<IntervalId> partnerOf(IntervalId interval) const
    {
        return interval == noInterval ? noInterval : m_partners[interval];
    }

    NamedTree m_a;
    NamedTree m_b;
    Candidates m_byParent;
    Candidates m_byAnchor;
    Candidates m_anywhere;
    std::vector<bool> m_isTaken;
    std::vector<std::optional<IntervalId>> m_partners;
};

} // namespace

std::vector<std::optional<IntervalId>> matchIntervals(const RunTimes &a, const RunTimes &b, const MatchedNames &names,
                                                      const std::stop_token &stop)
{
    IntervalMatcher matcher(a, b, names);
    for (const TimedInterval &interval : b.intervals) {
        throwIfStopped(stop);
        matcher.match(interval.isOnGpu);
    }
    return matcher.finish();
}

} // namespace wideshot
