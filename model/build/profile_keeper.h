#pragma once

#include "model/build/profile_settler.h"
#include "model/trace.h"

#include <vector>

namespace wideshot {

class LaneWriter;
class TraceBuilder;

struct ProfiledLane
{
    const LaneWriter *writer = nullptr; // one that is kept empty
    SettledLane settled;
    std::vector<Fact> facts;
};

// Gives the run its stored profile, call paths and facts once it is arranged. `profile` has all but its lanes and its
// gap. The run must have no other lanes.
void keepProfile(TraceBuilder &builder, StoredProfile profile, std::vector<ProfiledLane> lanes,
                 std::vector<Fact> factsOfRun);

} // namespace wideshot
