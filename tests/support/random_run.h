#pragma once

#include "model/trace.h"

#include <memory>
#include <string>
#include <vector>

namespace wideshot {

struct RandomRunShape
{
    unsigned seed = 1;
    std::size_t lanes = 4; // one per rank, four ranks to a host
    std::size_t statesPerLane = 500;
    std::size_t names = 12; // a quarter of them MPI calls
    std::size_t maxDepth = 5;
    Time maxStep = 1000; // between events; a small one gives many equal times
};

// A seeded run with states, instants, messages and counters, both as a trace and as plain lists for slow loops.
struct RandomRun
{
    struct PlainState
    {
        LaneId lane = 0;
        Time begin = 0;
        Time end = 0;
        std::vector<std::string> path; // the outermost first
        Time childTime = 0;
    };
    struct PlainInstant
    {
        LaneId lane = 0;
        Time time = 0;
        std::string name;
    };
    struct PlainMessage
    {
        LaneId from = 0;
        LaneId to = 0;
        Time sendTime = 0;
        Time receiveTime = 0;
        std::int64_t bytes = 0;
    };
    struct PlainSample
    {
        LaneId lane = 0;
        Time time = 0;
        double value = 0;
    };

    explicit RandomRun(const RandomRunShape &shape);

    std::shared_ptr<const Trace> trace;
    std::vector<PlainState> states; // by lane, in the order of their enters
    std::vector<PlainInstant> instants;
    std::vector<PlainMessage> messages;
    std::vector<PlainSample> samples; // of the level "load", which each lane has
};

} // namespace wideshot
