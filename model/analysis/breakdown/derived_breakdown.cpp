#include "model/analysis/breakdown/derived_breakdown.h"

#include "model/analysis/breakdown/efficiencies.h"
#include "model/analysis/breakdown/worst_visit.h"

#include <oneapi/tbb/enumerable_thread_specific.h>
#include <oneapi/tbb/task_arena.h>

#include <numeric>

namespace wideshot {
namespace {

// Each thread sums all nodes for itself, so few threads work on a huge tree.
constexpr std::size_t mostNodeSums = std::size_t{1} << 21;
// Listing the members of all intervals reads the scope about this often, with that share of them in memory.
constexpr std::size_t memberBatchCount = 16;
constexpr std::size_t smallestMemberBatch = 16'384;

// Over the members of an interval.
struct NodeSums
{
    Part sum; // but for its entries, which are the most
    std::uint32_t memberCount = 0;
    Time longest = 0;
    Time busiest = 0;
    Time mostProductive = 0;

    void add(const Part &part) { add(part, 1, part.time, part.cpu(), part.productive()); }
    void add(const NodeSums &other)
    {
        add(other.sum, other.memberCount, other.longest, other.busiest, other.mostProductive);
    }

private:
    void add(const Part &part, std::uint32_t count, Time time, Time cpu, Time productive)
    {
        sum.addContents(part);
        sum.time = saturatingAdd(sum.time, part.time);
        sum.entries = std::max(sum.entries, part.entries);
        memberCount += count;
        longest = std::max(longest, time);
        busiest = std::max(busiest, cpu);
        mostProductive = std::max(mostProductive, productive);
    }
};

std::vector<NodeSums> sumsByNode(const Roster &roster, const std::stop_token &stop)
{
    const std::size_t nodeCount = roster.layout().nodes.size();
    tbb::enumerable_thread_specific<std::vector<NodeSums>> ofThreads(nodeCount);
    const auto add = [&](std::uint32_t /*processor*/, const PartTree &tree) {
        std::vector<NodeSums> &sums = ofThreads.local();
        for (std::size_t slot = 0; slot < tree.slots.size(); ++slot) {
            if (tree.parts[slot].isMember)
                sums[tree.slots[slot].node].add(tree.parts[slot]);
        }
    };
    roster.readParts(add, stop, std::max<std::size_t>(1, mostNodeSums / nodeCount));
    std::vector<NodeSums> all = ofThreads.empty() ? std::vector<NodeSums>(nodeCount) : std::move(*ofThreads.begin());
    for (std::size_t thread = 1; thread < ofThreads.size(); ++thread) {
        const std::vector<NodeSums> &sums = ofThreads.begin()[static_cast<std::ptrdiff_t>(thread)];
        for (std::size_t node = 0; node < nodeCount; ++node)
            all[node].add(sums[node]);
    }
    return all;
}

void describeInterval(const Roster &roster, NodeId id, const NodeSums &sums, Interval &interval)
{
    const IntervalNode &node = roster.layout().nodes[id];
    interval.name = node.name;
    interval.level = node.level;
    if (node.parent) {
        const Name &name = roster.trace().nameOfPath(node.path);
        interval.path = node.path;
        interval.file = name.file;
        interval.line = name.line == 0 ? std::nullopt : std::optional(name.line);
    }
    interval.entries = node.parent && roster.isSampled() ? std::nullopt : std::optional(sums.sum.entries);
    interval.memberCount = sums.memberCount;
    const Time execution = std::max(sums.longest, node.parent ? 0 : roster.spanOf(id));
    interval.figures = figuresOf(sums.sum, saturatingProduct(execution, sums.memberCount),
                                 saturatingProduct(sums.busiest, sums.memberCount), roster.knownOf(node));
    interval.figures.set(Characteristic::Execution, execution);
    interval.mostProductive = sums.mostProductive;
}

} // namespace

DerivedBreakdown::DerivedBreakdown(std::shared_ptr<const Trace> trace, const Scope &scope, const std::stop_token &stop)
    : m_roster(std::move(trace), scope, stop)
{
    m_processors.reserve(m_roster.parties().size());
    for (const Party *party : m_roster.parties())
        m_processors.push_back(party->processor);
    const Layout &layout = m_roster.layout();
    const std::vector<NodeSums> sums = sumsByNode(m_roster, stop);
    std::ranges::copy_if(layout.preOrder, std::back_inserter(m_nodes),
                         [&](NodeId node) { return sums[node].memberCount > 0; });
    std::vector<IntervalId> intervalOfNode(layout.nodes.size());
    m_intervals.reserve(m_nodes.size());
    for (const NodeId node : m_nodes) {
        intervalOfNode[node] = static_cast<IntervalId>(m_intervals.size());
        Interval &interval = m_intervals.emplace_back();
        if (const std::optional<NodeId> parent = layout.nodes[node].parent)
            interval.parent = intervalOfNode[*parent];
        describeInterval(m_roster, node, sums[node], interval);
    }
}

DerivedBreakdown::Batch DerivedBreakdown::batchAround(IntervalId interval) const
{
    const std::size_t allMembers = std::transform_reduce(m_intervals.begin(), m_intervals.end(), std::size_t{0},
                                                         std::plus(), std::mem_fn(&Interval::memberCount));
    const std::size_t limit = std::max(smallestMemberBatch, allMembers / memberBatchCount);
    Batch batch;
    while (batch.last <= interval) {
        batch.first = batch.last;
        for (std::size_t members = 0; batch.last < m_intervals.size() && members < limit;)
            members += m_intervals[batch.last++].memberCount;
    }
    return batch;
}

// The first request gets its interval alone. After a second, more are likely to follow.
DerivedBreakdown::Batch DerivedBreakdown::batchWith(IntervalId interval, const std::stop_token &stop) const
{
    const std::scoped_lock lock(m_mutex);
    for (const Batch &batch : m_batches) {
        if (batch.first <= interval && interval < batch.last)
            return batch;
    }
    Batch batch = m_batches[0].members ? batchAround(interval) : Batch{interval, interval + 1};
    m_batches[1] = {};
    // While it holds the lock, this thread must not take up a task that asks for members too.
    tbb::this_task_arena::isolate([&] {
        const std::size_t count = batch.last - batch.first;
        batch.members = std::make_shared<MemberParts>(m_roster, std::span(m_nodes).subspan(batch.first, count),
                                                      std::span(m_intervals).subspan(batch.first, count), stop);
    });
    m_batches[1] = std::exchange(m_batches[0], batch);
    return batch;
}

std::vector<Member> DerivedBreakdown::members(IntervalId interval, const std::stop_token &stop) const
{
    std::vector<Member> members;
    members.reserve(m_intervals[interval].memberCount);
    forEachMember(interval, stop, [&](const Member &member) { members.push_back(member); });
    return members;
}

void DerivedBreakdown::forEachMember(IntervalId interval, const std::stop_token &stop,
                                     absl::FunctionRef<void(const Member &)> visit) const
{
    const Batch batch = batchWith(interval, stop);
    const std::vector<const MemberPart *> parts = batch.members->of(interval - batch.first);
    const Time execution = *m_intervals[interval].figures[Characteristic::Execution];
    const Time busiest = std::ranges::max(parts | std::views::transform([](auto *each) { return each->part.cpu(); }));
    const KnownFigures &known = m_roster.knownOf(m_roster.layout().nodes[m_nodes[interval]]);
    for (const MemberPart *part : parts)
        visit(memberOf(*part, execution, busiest, known));
}

std::optional<Visit> DerivedBreakdown::worstVisit(IntervalId interval, std::optional<std::uint32_t> processor,
                                                  const std::stop_token &stop) const
{
    const Batch batch = batchWith(interval, stop);
    std::vector<const MemberPart *> parts = batch.members->of(interval - batch.first);
    std::erase_if(parts, [&](const MemberPart *part) { return processor && part->processor != *processor; });
    // A single member is idle for what others do, which none of its own visits shows.
    const Time idle = processor ? 0 : *m_intervals[interval].figures[Characteristic::Idle];
    return worstVisitAmong(m_roster, m_nodes[interval], parts, idle);
}

} // namespace wideshot
