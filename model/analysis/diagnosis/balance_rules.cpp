#include "model/analysis/diagnosis/rules.h"
#include "model/analysis/diagnosis/workload.h"
#include "model/text.h"

#include <absl/container/flat_hash_map.h>
#include <fmt/format.h>

#include <cmath>
#include <numeric>

// Time lost because some ranks have more to do than others.
namespace wideshot {

namespace {

constexpr std::uint64_t leastLateCalls = 3;
// In standard deviations: what is further out than this is not chance.
constexpr double beyondChance = 4;
constexpr double leastScatteredShare = 0.1;
constexpr std::size_t mostRanksNamed = 4;

struct DelaySum
{
    std::uint32_t key = 0;
    Time cost = 0;
};

// Of the delays that productive work caused, the costliest first.
std::vector<DelaySum> sumDelaysBy(const Investigation &run, std::uint32_t Delay::*key)
{
    absl::flat_hash_map<std::uint32_t, Time> byKey;
    for (const Delay &delay : run.delays) {
        if (delay.isProductive)
            byKey[delay.*key] = saturatingAdd(byKey[delay.*key], delay.cost);
    }
    std::vector<DelaySum> sums;
    sums.reserve(byKey.size());
    for (const auto &[id, cost] : byKey)
        sums.push_back({id, cost});
    std::ranges::sort(sums, {}, [](const DelaySum &sum) { return std::pair(-sum.cost, sum.key); });
    return sums;
}

Time sumOfExcesses(std::span<const WorkExcess> excesses)
{
    return std::transform_reduce(excesses.begin(), excesses.end(), Time{0}, saturatingAdd,
                                 std::mem_fn(&WorkExcess::amount));
}

const Delay *costliestDelay(const Investigation &run, absl::FunctionRef<bool(const Delay &)> isWanted)
{
    const Delay *costliest = nullptr;
    for (const Delay &delay : run.delays) {
        if (isWanted(delay) && (!costliest || delay.cost > costliest->cost))
            costliest = &delay;
    }
    return costliest;
}

// Names the work, and points to the call that held the others up most.
Finding findingAbout(const Investigation &run, FindingKind kind, LaneId lane, WorkId work)
{
    Finding finding{kind, lane, run.nameOf(work)};
    if (run.trace.storedBreakdown)
        finding.interval = work;
    if (!run.trace.hasTimeAxis())
        return finding;
    const Delay *delay =
        costliestDelay(run, [&](const Delay &each) { return each.lane == lane && each.work == work && each.worst; });
    const TimeRange stretch = delay && !delay->worst->isEmpty() ? *delay->worst : run.scope.range;
    const std::optional<State> state = run.longestOf(work, {stretch, {lane}});
    finding.worst =
        state ? TimeRange{std::max(state->begin, stretch.begin), std::min(state->end, stretch.end)} : stretch;
    return finding;
}

class Suspect
{
public:
    Suspect(const Investigation &run, const Workload &workload, LaneId lane)
        : m_run(run), m_lane(lane), m_excesses(workload.excessesOf(lane))
    {
        if (m_excesses.empty())
            return;
        m_times = workload.timesIn(excess().own.id, lane);
        m_runners = static_cast<std::size_t>(std::ranges::count_if(m_times, &RankTime::time));
        if (std::ranges::count(m_times, true, &RankTime::isPeer) > 1)
            std::erase_if(m_times, std::not_fn(&RankTime::isPeer));
        findGroup();
    }

    [[nodiscard]] const WorkExcess &excess() const { return m_excesses.front(); }
    [[nodiscard]] bool answersFor(const Delay &delay) const
    {
        return delay.isProductive && std::ranges::binary_search(m_group, delay.lane);
    }

    [[nodiscard]] bool isStraggler() const
    {
        if (!std::ranges::binary_search(m_group, m_lane) || excess().isOneCall())
            return false;
        const Time cost = m_run.delayOf([&](const Delay &delay) { return answersFor(delay); });
        const double share = ratioOf(cost, m_run.delayOf(&Delay::isProductive));
        // Its excess, paid by each of the others, must be able to account for the cost.
        const bool isAccountedFor =
            ratioOf(cost, sumOfExcesses(m_excesses)) <= 2 * static_cast<double>(m_run.threads.size());
        return m_run.exceeds(cost, leastDelayShare) && isAccountedFor && isRepeated(cost) &&
               ((share >= 0.25 && worksClearlyLonger()) || (share >= 0.5 && isClearlyLateMoreOften(share)));
    }

    [[nodiscard]] std::string sentence(Time cost) const
    {
        const bool isOne = m_group.size() == 1;
        const std::string work = m_run.phraseOf(excess().own.id);
        const std::string own = (isOne ? "" : "about ") + formatDuration(m_times[m_group.size() / 2].time);
        const Time usual = m_times[(m_group.size() + m_times.size() - 1) / 2].time;
        const std::string others =
            m_runners <= m_group.size() ? "which no other rank runs"
            : usual == 0                ? "which most ranks do not run"
                         : fmt::format("where {} {}", m_times.size() == 2 ? "the other spends" : "the others spend",
                                       formatDuration(usual));
        const Time elsewhere = sumOfExcesses(m_excesses) - excess().amount();
        const std::string more = elsewhere > excess().amount()
                                     ? fmt::format(", and {} more than they do elsewhere", formatDuration(elsewhere))
                                     : "";
        return fmt::format("The {} {}: {} spends {} in {}, {}{}. That holds up the others for {} in all.",
                           isOne ? "straggler is" : "stragglers are", groupLabel(), isOne ? "it" : "each", own, work,
                           others, more, formatDuration(cost));
    }

private:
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
        const Time bySums = m_run.delayOf([&](const Delay &delay) { return answersFor(delay) && !delay.worst; });
        const bool mayRepeat = !m_run.knowsAllWaits() || excess().own.calls.calls >= leastLateCalls;
        return lateCalls() >= leastLateCalls || (bySums > cost / 2 && mayRepeat);
    }

    [[nodiscard]] bool worksClearlyLonger() const
    {
        const std::span rest = std::span(m_times).subspan(m_group.size());
        const Time spread = rest[rest.size() / 6].time - rest[rest.size() - 1 - (rest.size() / 6)].time;
        const Time scatter = excess().scatter.value_or(rest.size() < 6 ? spread : spread / 2);
        return excess().amount() >= scaledTime(scatter, beyondChance);
    }

    // Than it would be if every rank had the same chance to be the last.
    [[nodiscard]] bool isClearlyLateMoreOften(double share) const
    {
        const double chance = ratioOf(std::ssize(m_group), std::ssize(m_run.ranks));
        const double trials = static_cast<double>(lateCalls()) / share;
        return (share - chance) * std::sqrt(trials / (chance * (1 - chance))) >= beyondChance;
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
    std::vector<WorkExcess> m_excesses;
    std::vector<RankTime> m_times; // of its peers and itself in the work of its largest excess
    std::size_t m_runners = 0;     // the ranks that have any
    std::vector<LaneId> m_group;   // those that are slow like it, ascending; empty if none stands out
};

std::string describeImbalance(const Investigation &run, const Workload &workload, const Finding &finding, WorkId work)
{
    const LaneId lane = finding.lane.value_or(0);
    const std::string name = run.phraseOf(work);
    const std::string cost = fmt::format("That holds up the others for {} in all.", formatDuration(finding.cost));
    if (!std::ranges::binary_search(run.ranks, lane))
        return fmt::format("Work in {}, most of all on {}, makes calls late. {}", name, run.labelOf(lane), cost);
    const std::optional<WorkExcess> excess = workload.excessIn(work, lane);
    if (excess && excess->isOneCall() &&
        ratioOf(finding.cost, excess->amount()) <= 2 * static_cast<double>(run.threads.size()))
        return fmt::format("One call of {} on {} takes {}, far longer than the rest. {}", name, run.labelOf(lane),
                           formatDuration(excess->own.calls.max), cost);
    const std::vector<RankTime> times = workload.timesIn(work, lane);
    const RankTime &most = times.front();
    const std::int64_t runners = std::ranges::count_if(times, &RankTime::time);
    if (runners == 1)
        return fmt::format("Only {} runs {}, for {}. {}", run.labelOf(most.lane), name, formatDuration(most.time),
                           cost);
    if (runners < std::ssize(times))
        return fmt::format("Only {} of the {} ranks run {}, for up to {} on {}. {}", formatCount(runners),
                           formatCount(std::ssize(times)), name, formatDuration(most.time), run.labelOf(most.lane),
                           cost);
    Time uneven = 0;
    for (const RankTime &each : times)
        uneven = saturatingAdd(uneven, most.time - each.time);
    if (uneven >= finding.cost / 2)
        return fmt::format("The work in {} is uneven, from {} on {} to {} on {}. That holds up the faster ranks for "
                           "{} in all.",
                           name, formatDuration(times.back().time), run.labelOf(times.back().lane),
                           formatDuration(most.time), run.labelOf(most.lane), formatDuration(finding.cost));
    return fmt::format("The ranks hold each other up for {} in all through {}. None spends much longer in it than the "
                       "others, but they take turns to be late.",
                       formatDuration(finding.cost), name);
}

Finding imbalanceIn(const Investigation &run, WorkId work)
{
    const Delay *costliest = costliestDelay(run, [&](const Delay &delay) { return delay.work == work; });
    return findingAbout(run, FindingKind::Imbalance, costliest->lane, work);
}

// Of the lost time that is not known to be a wait, the most that can be another rank's doing.
Time roomForSums(const Investigation &run)
{
    const Division &left = run.unexplained;
    Time room = left[TimePart::Idle];
    if (!run.knowsAllWaits()) {
        const bool areWaitsTraced = run.trace.hasTimeAxis() && run.trustsClocks;
        return saturatingAdd(room, left[TimePart::Communication] + (areWaitsTraced ? 0 : left[TimePart::Waiting]));
    }
    // Ranks wait for each other in calls such as MPI_Finalize too, but those have no partners.
    for (const auto &[name, time] : run.transfers) {
        const Role role = roleOf(run.trace.names[name]);
        if (role.isMpi && !role.isInit && (role.kind == OperationKind::StartUp || role.kind == OperationKind::Other))
            room = saturatingAdd(room, time);
    }
    return room;
}

std::vector<RankTime> productiveTimes(const Investigation &run)
{
    std::vector<RankTime> times;
    for (const Member &member : run.breakdown->members(run.program.value_or(0), run.stop)) {
        const std::optional<LaneId> lane = run.breakdown->processors()[member.processor].lane;
        if (lane && std::ranges::binary_search(run.ranks, *lane))
            times.push_back({*lane, member.figures[Characteristic::Productive].value_or(0)});
    }
    return times;
}

} // namespace

void addDelaysOfSums(Investigation &run)
{
    const Time room = roomForSums(run);
    if (!run.hasPeers || !run.exceeds(room, leastFindingShare))
        return;
    const std::vector<RankTime> times = productiveTimes(run);
    if (times.size() < 2)
        return;
    const RankTime busiest = std::ranges::max(times, {}, &RankTime::time);
    const std::vector<WorkExcess> excesses = Workload(run).excessesOf(busiest.lane);
    const Time allExcess = sumOfExcesses(excesses);
    // A rank that did far less has another role, or a trace that was cut short: that is not the busiest one's fault.
    Time cost = -run.delayOf([&](const Delay &delay) { return delay.isProductive; });
    for (const RankTime &each : times)
        cost = saturatingAdd(cost, std::min(busiest.time - each.time, scaledTime(allExcess, 2)));
    for (const WorkExcess &excess : cost > 0 ? excesses : std::vector<WorkExcess>())
        run.delays.push_back({.lane = busiest.lane,
                              .work = excess.own.id,
                              .cost = scaledTime(std::min(cost, room), ratioOf(excess.amount(), allExcess))});
}

void findStragglers(Investigation &run)
{
    if (!run.hasPeers || !run.exceeds(run.delayOf(&Delay::isProductive), leastDelayShare))
        return;
    const Workload workload(run);
    const std::vector<DelaySum> byLane = sumDelaysBy(run, &Delay::lane);
    for (const DelaySum &sum : byLane | std::views::take(mostFindingsOfKind)) {
        const auto isOwn = [&](const Delay &delay) { return delay.lane == sum.key && delay.isProductive; };
        // One of many slow ranks may bear little of their cost.
        const bool isWorthLook = sum.key == byLane.front().key || run.exceeds(run.delayOf(isOwn), leastFindingShare);
        if (!isWorthLook || !std::ranges::binary_search(run.ranks, sum.key))
            continue;
        const Suspect suspect(run, workload, sum.key);
        if (!suspect.isStraggler())
            continue;
        Finding finding = findingAbout(run, FindingKind::Straggler, sum.key, suspect.excess().own.id);
        finding.cost = run.takeDelays([&](const Delay &delay) { return suspect.answersFor(delay); });
        finding.text = suspect.sentence(finding.cost);
        run.report(std::move(finding));
    }
}

void findImbalances(Investigation &run)
{
    if (!run.hasPeers || !run.exceeds(run.delayOf(&Delay::isProductive), leastDelayShare))
        return;
    const Workload workload(run);
    std::vector<DelaySum> byWork = sumDelaysBy(run, &Delay::work);
    std::size_t done = 0;
    for (; done < std::min(byWork.size(), mostFindingsOfKind) && run.exceeds(byWork[done].cost, leastDelayShare);
         ++done) {
        const WorkId work = byWork[done].key;
        Finding finding = imbalanceIn(run, work);
        finding.cost = run.takeDelays([&](const Delay &delay) { return delay.isProductive && delay.work == work; });
        finding.text = describeImbalance(run, workload, finding, work);
        run.report(std::move(finding));
    }
    if (done > 0 || !run.exceeds(run.delayOf(&Delay::isProductive), leastScatteredShare))
        return;
    Finding finding = imbalanceIn(run, byWork.front().key);
    finding.cost = run.takeDelays(&Delay::isProductive);
    finding.text = fmt::format("The ranks hold each other up for {} in all through uneven work in {} places. None "
                               "stands out: the costliest is {}, with {}.",
                               formatDuration(finding.cost), formatCount(std::ssize(byWork)),
                               run.phraseOf(byWork.front().key), formatDuration(byWork.front().cost));
    run.report(std::move(finding));
}

} // namespace wideshot
