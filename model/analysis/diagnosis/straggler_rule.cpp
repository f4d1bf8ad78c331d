#include "model/analysis/charts/instance_scanner.h"
#include "model/analysis/diagnosis/delays.h"
#include "model/analysis/diagnosis/kernel_cause.h"
#include "model/analysis/diagnosis/rules.h"
#include "model/analysis/diagnosis/workload.h"
#include "model/analysis/gpu/user_frames.h"
#include "model/text.h"

#include <fmt/format.h>

#include <cmath>
#include <numeric>

// Time lost because one rank, or a few, are always slower than the rest.
namespace wideshot {

namespace {

constexpr std::uint64_t leastLateCalls = 3;
// In standard deviations: what is further out than this is not chance.
constexpr double beyondChance = 4;
constexpr double leastSlowerShare = 0.15; // of its own time in the work
constexpr double nearlyAll = 0.8;
constexpr std::size_t manyRanks = 12;
constexpr std::size_t mostRanksNamed = 4;

// The time of the lane's calls of that name without the two longest, or without their longer half.
Time timeOfShorterCalls(const Investigation &run, LaneId lane, NameId name, bool dropsHalf)
{
    NameSet names(run.trace.names.size());
    names[name] = true;
    std::vector<Time> times;
    InstanceScanner(run.trace, names)
        .forEach(run.trace.lanes[lane].firstStack, run.scope.range,
                 [&](std::size_t, Time duration) { times.push_back(duration); });
    const std::ptrdiff_t dropped = std::max<std::ptrdiff_t>(leastLateCalls - 1, dropsHalf ? std::ssize(times) / 2 : 0);
    const auto last = times.end() - std::min(dropped, std::ssize(times));
    std::ranges::nth_element(times, last);
    return std::reduce(times.begin(), last, Time{0}, saturatingAdd);
}

// The least cost of a straggler. What is paid once, and clocks that nothing aligns, stretch the run and must not hide
// a rank that slows all the rest of it.
Time leastStragglerCost(const Investigation &run)
{
    Time longest = 0;
    run.breakdown->forEachMember(run.program.value_or(0), run.stop, [&](const Member &member) {
        longest = std::max(longest, member.figures[Characteristic::Execution].value_or(0));
    });
    const Time budget = std::min(run.budget, scaledTime(longest, static_cast<double>(run.ranks.size())));
    Time repeated = budget;
    for (const Finding &finding : run.findings)
        repeated -= finding.kind == FindingKind::Startup || finding.kind == FindingKind::LateStart ? finding.cost : 0;
    return std::max({Time{1}, scaledTime(repeated, leastDelayShare), scaledTime(budget, leastFindingShare)});
}

class Suspect
{
public:
    Suspect(const Investigation &run, const Workload &workload, LaneId lane)
        : m_run(run), m_lane(lane), m_service(serviceWorkOf(run, lane)), m_excesses(workload.excessesOf(lane))
    {
        std::erase_if(m_excesses,
                      [&](const WorkExcess &each) { return std::ranges::binary_search(m_service, each.own.id); });
        if (run.roles.isOfPyTorch)
            dropHarmlessExcesses();
        if (m_excesses.empty())
            return;
        const WorkId work = excess().own.id;
        m_times = workload.timesIn(work, workload.peersOf(lane));
        m_runners = static_cast<std::size_t>(
            std::ranges::count_if(run.ranks, [&](LaneId rank) { return !workload.lacks(rank, work); }));
        findGroup();
    }

    [[nodiscard]] const WorkExcess &excess() const { return m_excesses.front(); }
    [[nodiscard]] bool answersFor(const Delay &delay) const
    {
        return m_run.isProductive(delay.path) && std::ranges::binary_search(m_group, delay.lane) &&
               !std::ranges::binary_search(m_service, m_run.workOf(delay.path));
    }

    [[nodiscard]] bool isStraggler(Time leastCost) const
    {
        if (!std::ranges::binary_search(m_group, m_lane) || excess().isOneCall())
            return false;
        const Time cost = m_run.delayOf([&](const Delay &delay) { return answersFor(delay); });
        if (cost < leastCost)
            return false;
        const double share = ratioOf(cost, m_run.productiveDelay());
        return canAccountFor(m_run, sumOfExcesses(m_excesses), cost) && isRepeated(cost) &&
               ((share >= 0.25 && worksClearlyLonger()) || (share >= 0.5 && isClearlyLateMoreOften(share))) &&
               !onlyHasMoreTurns();
    }

    [[nodiscard]] std::string sentence(Time cost, bool isFirst) const
    {
        const bool isOne = m_group.size() == 1;
        const std::string work = m_run.phraseOf(excess().own.id) + placeOfWork();
        const std::string own = (isOne ? "" : "about ") + formatDuration(m_times[m_group.size() / 2].time);
        const Time usual = m_times[(m_group.size() + m_times.size() - 1) / 2].time;
        const std::string others = m_runners <= m_group.size() ? "which no other rank runs"
                                   : usual == 0                ? "which most ranks do not run"
                                                : fmt::format("where {} {}", othersSpend(), formatDuration(usual));
        const Time elsewhere = sumOfExcesses(m_excesses) - excess().amount();
        const std::string more = elsewhere > excess().amount()
                                     ? fmt::format(", and {} more than they do elsewhere", formatDuration(elsewhere))
                                     : "";
        return fmt::format("{} {}: {} spends {} in {}, {}{}. That holds up the others for {} in all.",
                           isFirst ? (isOne ? "The straggler is" : "The stragglers are")
                                   : (isOne ? "Another straggler is" : "Other stragglers are"),
                           groupLabel(), isOne ? "it" : "each", own, work, others, more, formatDuration(cost));
    }

private:
    // A rank's threads and GPUs work side by side, so what takes longer on one of them need not delay the rank.
    void dropHarmlessExcesses()
    {
        std::map<WorkId, Time> costs;
        Time most = 0;
        for (const Delay &delay : m_run.delays) {
            if (delay.lane == m_lane && m_run.isProductive(delay.path)) {
                Time &cost = costs[m_run.workOf(delay.path)];
                most = std::max(most, cost = saturatingAdd(cost, delay.cost));
            }
        }
        std::erase_if(m_excesses, [&](const WorkExcess &each) { return costs[each.own.id] <= most / 100; });
    }

    // Where in the user's own code work of PyTorch or Python lies, or that it is a GPU's.
    [[nodiscard]] std::string placeOfWork() const
    {
        const PathId path = excess().own.path;
        if (!m_run.roles.isOfPyTorch || path == rootPath)
            return {};
        if (m_run.trace.nameOfPath(path).category == Category::Gpu)
            return " on its GPU";
        const PathId frame = userFrameAround(m_run.trace, path);
        return frame == rootPath || frame == path ? "" : " under " + m_run.phraseOf(m_run.workOf(frame));
    }

    // The ranks above the widest gap in the times, if they are few or are one host, and stand well apart.
    void findGroup()
    {
        std::size_t size = 1;
        const auto gapAfter = [&](std::size_t count) { return m_times[count - 1].time - m_times[count].time; };
        for (std::size_t count = 2; count <= m_times.size() / 2; ++count)
            size = gapAfter(count) > gapAfter(size) ? count : size;
        if (gapAfter(size) < (m_times[size / 2].time - m_times[(size + m_times.size()) / 2].time) / 3)
            return;
        for (const RankTime &each : std::span(m_times).first(size))
            m_group.push_back(each.lane);
        std::ranges::sort(m_group);
        if (size > 1 && 2 * size == m_times.size() && !isWholeHost())
            m_group.clear();
    }

    [[nodiscard]] const std::string &hostOf(LaneId lane) const
    {
        return m_run.trace.processes[m_run.trace.lanes[lane].process].host;
    }

    [[nodiscard]] bool isWholeHost() const
    {
        const auto isOnHost = [&](LaneId lane) { return hostOf(lane) == hostOf(m_lane); };
        return !hostOf(m_lane).empty() && std::ranges::all_of(m_group, isOnHost) &&
               std::ranges::count_if(m_run.ranks, isOnHost) == std::ssize(m_group);
    }

    [[nodiscard]] std::uint64_t lateCalls() const
    {
        return std::transform_reduce(m_group.begin(), m_group.end(), std::uint64_t{0}, std::plus(),
                                     [&](LaneId lane) { return m_run.lateCalls[lane]; });
    }

    // Where it is the sums that show the cost, no wait counts the times that it was late.
    [[nodiscard]] bool isRepeated(Time cost) const
    {
        const Time bySums =
            m_run.delayOf([&](const Delay &delay) { return answersFor(delay) && delay.worst.isEmpty(); });
        const bool isRare = m_run.isTraced && excess().isLeaf() && excess().own.calls.calls < leastLateCalls;
        return !isRare && (lateCalls() >= leastLateCalls || bySums > cost / 2);
    }

    // When ranks take turns, or are hit at random, some have more turns; and one late call makes many late as it passes
    // round a ring. So it must cause most of the work's delay and be slow in the shorter half of its calls; or else,
    // if it alone causes nearly all of that, without its two longest.
    [[nodiscard]] bool onlyHasMoreTurns() const
    {
        const WorkId work = excess().own.id;
        const auto isOfWork = [&](const Delay &delay) { return m_run.workOf(delay.path) == work; };
        const Time caused = m_run.delayOf([&](const Delay &delay) { return isOfWork(delay) && answersFor(delay); });
        const Time all = m_run.delayOf(isOfWork);
        if (caused < all / 2)
            return true;
        const RankTime &peer = m_times[(m_group.size() + m_times.size() - 1) / 2];
        if (!m_run.isTraced || !excess().isLeaf() || peer.time == 0)
            return false;
        const bool dropsHalf = m_group.size() > 1 || ratioOf(caused, all) < nearlyAll;
        const Time own = timeOfShorterCalls(m_run, m_lane, work, dropsHalf);
        const Time usual = timeOfShorterCalls(m_run, peer.lane, work, dropsHalf);
        return usual > 0 && ratioOf(own - usual, usual) < ratioOf(excess().amount(), peer.time) / 4;
    }

    [[nodiscard]] bool worksClearlyLonger() const
    {
        const std::span rest = std::span(m_times).subspan(m_group.size());
        const Time spread = rest[rest.size() / 6].time - rest[rest.size() - 1 - (rest.size() / 6)].time;
        // That is about two standard deviations, which many ranks measure better than the calls of one do.
        const Time amongRanks = rest.size() < manyRanks ? spread : scaledTime(spread, 0.6);
        const Time ofCalls = excess().scatter.value_or(amongRanks);
        const Time scatter = rest.size() < manyRanks ? ofCalls : std::min(ofCalls, amongRanks);
        return excess().amount() >= scaledTime(scatter, beyondChance);
    }

    // Than it would be if every rank had the same chance to be the last, which one that serves the others has not.
    [[nodiscard]] bool isClearlyLateMoreOften(double share) const
    {
        if (!m_service.empty() || ratioOf(excess().amount(), excess().own.time) < leastSlowerShare)
            return false;
        const double chance = ratioOf(std::ssize(m_group), std::ssize(m_run.ranks));
        const double trials = static_cast<double>(lateCalls()) / share;
        return (share - chance) * std::sqrt(trials / (chance * (1 - chance))) >= beyondChance;
    }

    [[nodiscard]] std::string_view othersSpend() const
    {
        if (m_times.size() < m_run.ranks.size())
            return m_times.size() == 2 ? "the other that runs the same code spends"
                                       : "those that run the same code spend";
        return m_times.size() == 2 ? "the other spends" : "the others spend";
    }

    [[nodiscard]] std::string groupLabel() const
    {
        if (m_group.size() > 1 && isWholeHost())
            return fmt::format("the {} of host {}, {} to {}", formatCountOf(m_group.size(), "rank"),
                               quotable(hostOf(m_lane)), m_run.labelOf(m_group.front()), m_run.labelOf(m_group.back()));
        const std::size_t named = m_group.size() > mostRanksNamed ? mostRanksNamed - 1 : m_group.size();
        std::string label;
        for (std::size_t index = 0; index < named; ++index) {
            const LaneId lane = named < m_group.size() ? m_times[index].lane : m_group[index];
            label += (index == 0 ? "" : index + 1 == m_group.size() ? " and " : ", ") + m_run.labelOf(lane);
        }
        return named < m_group.size() ? fmt::format("{} and {} more", label,
                                                    formatCount(std::ssize(m_group) - static_cast<std::int64_t>(named)))
                                      : label;
    }

    const Investigation &m_run;
    LaneId m_lane;
    std::vector<WorkId> m_service;
    std::vector<WorkExcess> m_excesses;
    std::vector<RankTime> m_times; // of its peers and itself in the work of its largest excess
    std::size_t m_runners = 0;     // the ranks that have any
    std::vector<LaneId> m_group;   // those that are slow like it, ascending; empty if none stands out
};

} // namespace

void findStragglers(Investigation &run)
{
    if (!run.hasPeers || run.delays.empty())
        return;
    const Time leastCost = leastStragglerCost(run);
    if (run.productiveDelay() < leastCost)
        return;
    const Workload workload(run);
    const std::vector<DelaySum> byLane = sumDelaysBy(run, std::mem_fn(&Delay::lane));
    for (const DelaySum &sum : byLane | std::views::take(mostFindingsOfKind)) {
        // One of many slow ranks may bear little of their cost.
        const bool isWorthLook = sum.key == byLane.front().key || run.exceeds(sum.cost, leastFindingShare);
        if (!isWorthLook || !std::ranges::binary_search(run.ranks, sum.key))
            continue;
        const Suspect suspect(run, workload, sum.key);
        if (!suspect.isStraggler(leastCost))
            continue;
        Finding finding = findingAbout(run, FindingKind::Straggler, sum.key, suspect.excess().own.id);
        finding.cost = run.takeDelays([&](const Delay &delay) { return suspect.answersFor(delay); });
        finding.text =
            suspect.sentence(finding.cost, std::ranges::count(run.findings, finding.kind, &Finding::kind) == 0);
        finding.text += kernelCauseOf(run, sum.key, suspect.excess().own.id);
        run.report(std::move(finding));
    }
}

} // namespace wideshot
