#pragma once

#include "model/analysis/diagnosis/investigation.h"

// Who keeps the threads of an OpenMP team waiting in its barriers.
namespace wideshot {

// What a thread is to its team while a call path is its innermost.
struct TeamActivity
{
    enum class Kind : std::uint8_t { Other, Working, Waiting };

    Kind kind = Kind::Other; // always outside regions
    NameId region = 0;       // the innermost
    bool isInRegion = false;
};

// By path.
[[nodiscard]] std::vector<TeamActivity> teamActivitiesOf(const Investigation &run);
[[nodiscard]] bool isTeamBarrier(const Name &name);

struct TeamMember
{
    Time worked = 0;
    Time cost = 0; // the others' waits in the barriers that its work held up most
    Time worstCost = 0;
    TimeRange worst; // its work before the costliest of them
};

// The threads of one process, in all runs of one region.
struct TeamDelays
{
    std::map<LaneId, TeamMember> members;
    Time inBarriers = 0;
    Time cost = 0; // the part of that in which one of them was still at work
};

// By region. The waits are those in the scope; their causes may be any lanes. Linear in the process's events there.
[[nodiscard]] std::map<NameId, TeamDelays> teamDelaysOf(const Investigation &run, const Process &process,
                                                        std::span<const TeamActivity> activities);

} // namespace wideshot
