#include "model/analysis/diagnosis/rules.h"
#include "model/analysis/diagnosis/team_delays.h"
#include "model/text.h"

#include <fmt/format.h>
#include <oneapi/tbb/parallel_for.h>

// Time lost because the threads of an OpenMP team have uneven work.
namespace wideshot {

namespace {

// Of the cost, for a thread to be called the slow one.
constexpr double leastSlowThreadShare = 0.75;

struct UnevenTeam
{
    TeamDelays delays;
    Time passedOn = 0; // the waits of other ranks that go back to its barriers

    [[nodiscard]] const std::pair<const LaneId, TeamMember> &slowest() const
    {
        return *std::ranges::max_element(delays.members, {}, [](const auto &member) { return member.second.cost; });
    }
    [[nodiscard]] Time costOfSlowest() const
    {
        return scaledTime(saturatingAdd(delays.cost, passedOn), ratioOf(slowest().second.cost, delays.cost));
    }
    // Otherwise its barriers are slow in themselves.
    [[nodiscard]] bool explainsBarriers() const { return delays.cost > delays.inBarriers / 2; }
};

struct UnevenRegion
{
    NameId name = 0;
    std::map<ProcessId, UnevenTeam> teams;
    Time waited = 0;
    Time passedOn = 0;

    [[nodiscard]] Time cost() const { return saturatingAdd(waited, passedOn); }
};

class TeamRule
{
public:
    explicit TeamRule(Investigation &run) : m_run(run), m_activities(teamActivitiesOf(run)) {}

    void find()
    {
        const Time delayed = m_run.delayOf([&](const Delay &delay) { return isBarrier(delay.path); });
        Time inBarriers = 0;
        for (const PathProfile &row : m_run.profile)
            inBarriers = saturatingAdd(inBarriers, isBarrier(row.path) ? row.totals.exclusive : 0);
        if (!reaches(leastDelayShare, inBarriers, delayed))
            return;
        sweepProcesses();
        for (const Delay &delay : m_run.delays) {
            if (UnevenTeam *team = teamBehind(delay)) {
                UnevenRegion &region = m_regions[m_activities[delay.path].region];
                team->passedOn = saturatingAdd(team->passedOn, delay.cost);
                region.passedOn = saturatingAdd(region.passedOn, delay.cost);
            }
        }
        std::vector<const UnevenRegion *> regions;
        Time waited = 0;
        Time passedOn = 0;
        for (const UnevenRegion &region : m_regions | std::views::values) {
            waited = saturatingAdd(waited, region.waited);
            passedOn = saturatingAdd(passedOn, region.passedOn);
            if (reaches(leastFindingShare, region.waited, region.passedOn))
                regions.push_back(&region);
        }
        if (!reaches(leastDelayShare, waited, passedOn))
            return;
        std::ranges::stable_sort(regions, std::greater(), &UnevenRegion::cost);
        for (const UnevenRegion *region : regions | std::views::take(mostFindingsOfKind))
            report(*region);
    }

private:
    [[nodiscard]] bool isBarrier(PathId path) const { return m_activities[path].kind == TeamActivity::Kind::Waiting; }

    // Only one thread of a rank shows its waits for other ranks, so those are weighed against the budget.
    [[nodiscard]] bool reaches(double share, Time waited, Time passedOn) const
    {
        return m_run.division.share(waited) + ratioOf(passedOn, m_run.budget) >= share;
    }

    void sweepProcesses()
    {
        std::vector<std::map<NameId, TeamDelays>> ofProcesses(m_run.trace.processes.size());
        tbb::parallel_for(std::size_t{0}, ofProcesses.size(), [&](std::size_t process) {
            ofProcesses[process] = teamDelaysOf(m_run, m_run.trace.processes[process], m_activities);
        });
        for (ProcessId process = 0; process < ofProcesses.size(); ++process) {
            for (auto &[name, delays] : ofProcesses[process]) {
                if (delays.cost == 0)
                    continue;
                UnevenRegion &region = m_regions[name];
                region.name = name;
                region.waited = saturatingAdd(region.waited, delays.cost);
                region.teams[process].delays = std::move(delays);
            }
        }
    }

    // Null unless the rank was late because it waited for its own threads.
    [[nodiscard]] UnevenTeam *teamBehind(const Delay &delay)
    {
        const auto region = isBarrier(delay.path) ? m_regions.find(m_activities[delay.path].region) : m_regions.end();
        if (region == m_regions.end())
            return nullptr;
        const auto team = region->second.teams.find(m_run.trace.lanes[delay.lane].process);
        return team != region->second.teams.end() && team->second.explainsBarriers() ? &team->second : nullptr;
    }

    // As much of the region's waits as no finding has yet.
    Time takeBarrierTime(const UnevenRegion &region)
    {
        Time taken = 0;
        for (const PathProfile &row : m_run.profile) {
            if (!isBarrier(row.path) || m_activities[row.path].region != region.name)
                continue;
            const NameId name = m_run.workOf(row.path);
            const Time part = std::min({region.waited - taken, row.totals.exclusive, m_run.transfers[name]});
            m_run.takeTransfer(name, part);
            taken += part;
        }
        return taken;
    }

    [[nodiscard]] std::string describeThreads(const UnevenRegion &region, const UnevenTeam &worst) const
    {
        const auto &[lane, slowest] = worst.slowest();
        const std::string name = m_run.phraseOf(region.name);
        const std::string thread = quotable(m_run.trace.lanes[lane].label);
        Time ofSlowest = 0;
        for (const UnevenTeam &team : region.teams | std::views::values)
            ofSlowest = saturatingAdd(ofSlowest, team.costOfSlowest());
        if (ratioOf(ofSlowest, region.cost()) < leastSlowThreadShare)
            return fmt::format("The threads' work in {} is uneven, and the slowest varies: {} causes most, with {}.",
                               name, thread, formatShare(ratioOf(worst.costOfSlowest(), region.cost())));
        std::vector<Time> others;
        for (const auto &[other, member] : worst.delays.members) {
            if (other != lane)
                others.push_back(member.worked);
        }
        const std::string work =
            fmt::format("{}: it works there for {}, where the rest of its team work for {}.", thread,
                        formatDuration(slowest.worked), formatDuration(medianOf(std::move(others))));
        return ratioOf(worst.costOfSlowest(), region.cost()) >= leastSlowThreadShare
                   ? fmt::format("The slow thread in {} is {}", name, work)
                   : fmt::format("Several ranks have a slow thread in {}. The costliest is {}", name, work);
    }

    void report(const UnevenRegion &region)
    {
        const Time waited = takeBarrierTime(region);
        if (waited == 0)
            return;
        const Time passedOn = m_run.takeDelays(
            [&](const Delay &delay) { return m_activities[delay.path].region == region.name && teamBehind(delay); });
        const UnevenTeam &worst = std::ranges::max_element(region.teams, {}, [](const auto &team) {
                                      return team.second.costOfSlowest();
                                  })->second;
        std::string text = fmt::format("{} That holds up the other threads for {} in barriers.",
                                       describeThreads(region, worst), formatDuration(waited));
        if (passedOn > waited / 100)
            text += fmt::format(" Other ranks then wait {} more.", formatDuration(passedOn));
        m_run.report({FindingKind::Imbalance, worst.slowest().first, m_run.nameOf(region.name),
                      saturatingAdd(waited, passedOn), worst.slowest().second.worst, std::move(text)});
    }

    Investigation &m_run;
    std::vector<TeamActivity> m_activities;
    std::map<NameId, UnevenRegion> m_regions;
};

} // namespace

void findUnevenTeams(Investigation &run)
{
    const auto isBarrier = [&](NameId name) { return isTeamBarrier(run.trace.names[name]); };
    if (run.isTraced && std::ranges::any_of(run.transfers | std::views::keys, isBarrier))
        TeamRule(run).find();
}

} // namespace wideshot
