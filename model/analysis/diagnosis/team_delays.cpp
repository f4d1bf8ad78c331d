#include "model/analysis/diagnosis/team_delays.h"

#include "model/progress.h"
#include "model/states.h"

#include <queue>

namespace wideshot {

namespace {

// Follows the threads of a process through time together. They share a clock, so barriers need no matching.
class TeamSweep
{
public:
    TeamSweep(const Investigation &run, std::span<const TeamActivity> activities)
        : m_run(run), m_activities(activities), m_range(run.scope.range)
    {
    }

    std::map<NameId, TeamDelays> follow(const Process &process)
    {
        for (const LaneId lane : process.lanes()) {
            if (m_run.roles.lanes[lane] == LaneRole::Thread || m_run.roles.lanes[lane] == LaneRole::Worker)
                addThread(lane);
        }
        // A barrier that reaches beyond the range has its cause there.
        while (!m_changes.empty() && (m_changes.top().first < m_range.end || isAnyoneHeldUp())) {
            throwIfStopped(m_run.stop);
            const auto [time, index] = m_changes.top();
            m_changes.pop();
            Thread &thread = m_threads[index];
            endActivity(thread, time);
            if (thread.activity.kind == Kind::Waiting && Stack::isLeave(thread.stack->codes[thread.next]))
                leaveBarrier(thread);
            ++thread.next;
            beginActivity(index, time);
        }
        for (const Thread &thread : m_threads)
            endActivity(thread, m_range.end);
        std::map<NameId, TeamDelays> delays;
        for (auto &[region, team] : m_teams)
            delays.emplace(region, std::move(team.delays));
        return delays;
    }

private:
    using Kind = TeamActivity::Kind;

    // One thread's work while others stood at one barrier.
    struct Blame
    {
        LaneId lane = 0;
        std::uint64_t barrier = 0;
        Time heldUp = 0; // meanwhile
        TimeRange work;
    };

    struct Team
    {
        TeamDelays delays;
        std::map<LaneId, Blame> blames;
        Time now = 0;
        std::uint64_t barrier = 0; // how many have opened
        std::uint32_t working = 0;
        std::uint32_t waiting = 0; // in the scope, at the barrier that is still closed
        Time heldUp = 0;           // there
        Blame slowest;             // for that
    };

    struct Thread
    {
        LaneId lane = 0;
        const Stack *stack = nullptr;
        std::size_t next = 0; // the event that ends its activity
        bool isInScope = false;
        TeamActivity activity;
        Team *team = nullptr; // unless its activity is Other
        Time since = 0;
        std::uint64_t barrier = 0; // its team's, then
        Time heldUp = 0;           // likewise
    };

    void addThread(LaneId lane)
    {
        const Stack &stack = m_run.trace.stacks[m_run.trace.lanes[lane].firstStack];
        m_threads.push_back(
            {lane, &stack, stack.times.lowerBound(m_range.begin), std::ranges::binary_search(m_run.scope.lanes, lane)});
        beginActivity(m_threads.size() - 1, m_range.begin);
    }

    [[nodiscard]] bool isAnyoneHeldUp() const
    {
        return std::ranges::any_of(m_teams | std::views::values, [&](const Team &team) {
            return team.heldUp > 0 || (team.waiting > 0 && team.working > 0 && team.now < m_range.end);
        });
    }

    void advance(Team &team, Time time) const
    {
        const Time passed = clippedTo({std::exchange(team.now, time), time}, m_range).length();
        if (team.working > 0)
            team.heldUp = saturatingAdd(team.heldUp, saturatingProduct(passed, team.waiting));
    }

    void beginActivity(std::size_t index, Time time)
    {
        Thread &thread = m_threads[index];
        const auto activityAfter = [&](std::size_t events) {
            return m_activities[openPath(m_run.trace, *thread.stack, events)];
        };
        thread.activity = activityAfter(thread.next);
        thread.since = time;
        for (; thread.next < thread.stack->eventCount(); ++thread.next) {
            const TeamActivity then = activityAfter(thread.next + 1);
            if (then.kind != thread.activity.kind || then.region != thread.activity.region) {
                m_changes.emplace(thread.stack->times[thread.next], index);
                break;
            }
        }
        thread.team = thread.activity.kind == Kind::Other ? nullptr : &m_teams[thread.activity.region];
        if (!thread.team)
            return;
        advance(*thread.team, time);
        thread.barrier = thread.team->barrier;
        thread.heldUp = thread.team->heldUp;
        if (thread.activity.kind == Kind::Working)
            ++thread.team->working;
        else if (thread.isInScope)
            ++thread.team->waiting;
    }

    void endActivity(const Thread &thread, Time time) const
    {
        if (!thread.team)
            return;
        Team &team = *thread.team;
        advance(team, time);
        const Time length = clippedTo({thread.since, time}, m_range).length();
        team.delays.members[thread.lane].worked += thread.activity.kind == Kind::Working ? length : 0;
        if (thread.activity.kind == Kind::Working) {
            --team.working;
            blameWork(thread, time);
        } else if (thread.isInScope) {
            team.waiting -= thread.barrier == team.barrier ? 1 : 0;
            team.delays.inBarriers = saturatingAdd(team.delays.inBarriers, length);
        }
    }

    static void blameWork(const Thread &thread, Time end)
    {
        Team &team = *thread.team;
        Blame &blame = team.blames[thread.lane];
        if (blame.barrier != team.barrier || blame.heldUp == 0)
            blame = {thread.lane, team.barrier, 0, {thread.since, end}};
        blame.heldUp += team.heldUp - (thread.barrier == team.barrier ? thread.heldUp : 0);
        blame.work.end = end;
        if (blame.heldUp >= team.slowest.heldUp)
            team.slowest = blame;
    }

    // The first to leave shows that it has opened: those still inside are slow to wake, and wait for nobody.
    static void leaveBarrier(const Thread &thread)
    {
        Team &team = *thread.team;
        if (thread.barrier != team.barrier)
            return;
        ++team.barrier;
        team.waiting = 0;
        const Time cost = std::exchange(team.heldUp, 0);
        const Blame slowest = std::exchange(team.slowest, {});
        if (slowest.heldUp == 0)
            return;
        TeamMember &member = team.delays.members[slowest.lane];
        member.cost = saturatingAdd(member.cost, cost);
        team.delays.cost = saturatingAdd(team.delays.cost, cost);
        if (cost > member.worstCost)
            std::tie(member.worstCost, member.worst) = std::pair(cost, slowest.work);
    }

    using Change = std::pair<Time, std::size_t>; // of which thread's activity

    const Investigation &m_run;
    std::span<const TeamActivity> m_activities;
    TimeRange m_range;
    std::vector<Thread> m_threads;
    std::map<NameId, Team> m_teams;
    std::priority_queue<Change, std::vector<Change>, std::greater<>> m_changes;
};

} // namespace

bool isTeamBarrier(const Name &name)
{
    const std::string_view construct = std::string_view(name.text).substr(0, name.text.find('@'));
    return construct.starts_with("!$omp ") && construct.find("barrier") != std::string_view::npos;
}

std::vector<TeamActivity> teamActivitiesOf(const Investigation &run)
{
    std::vector<TeamActivity> activities(run.trace.paths.size());
    for (PathId id = rootPath + 1; id < activities.size(); ++id) {
        const Path &path = run.trace.paths[id];
        const PathRole &role = run.roles.paths[id];
        if (!role.isParallelRegion && !activities[path.parent].isInRegion)
            continue;
        using enum TeamActivity::Kind;
        const bool waits = role.call == rootPath && isTeamBarrier(run.trace.names[path.name]);
        const TeamActivity::Kind unproductive = waits ? Waiting : Other;
        activities[id] = {run.isProductive(id) ? Working : unproductive,
                          role.isParallelRegion ? path.name : activities[path.parent].region, true};
    }
    return activities;
}

std::map<NameId, TeamDelays> teamDelaysOf(const Investigation &run, const Process &process,
                                          std::span<const TeamActivity> activities)
{
    return TeamSweep(run, activities).follow(process);
}

} // namespace wideshot
