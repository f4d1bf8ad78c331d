#pragma once

#include "model/analysis/diagnosis/division.h"
#include "model/table.h"

#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

// The repeated part of a run: its iterations or training steps.
namespace wideshot {

// Each lane has its own begin and end of a step.
struct Step
{
    std::int64_t number = 0; // the one in its name, or else counted from 1 at the run's start
    TimeRange range;         // from the first lane's begin to the last one's end
    Time duration = 0;       // the mean over the lanes
    Division division;       // summed over them
    LaneId busiestLane = 0;  // the one with the most productive time
    bool isSlow = false;
};

struct Steps
{
    std::string name;        // "time_step", "ProfilerStep#N", "MPI_Allreduce"; empty if nothing repeats
    bool arePeriods = false; // each runs from the end of one call of that name to the end of the next
    std::vector<Step> steps; // in order
    Time median = 0;         // of their durations
    std::vector<std::string> notes;

    // "10 steps of time_step", "90 periods of MPI_Allreduce".
    [[nodiscard]] std::string extent() const;
};

// The steps that reach into the scope's range, each whole. With `names`, they are the outermost states of those names.
// On all cores; throws Cancelled.
[[nodiscard]] Steps findSteps(const Trace &trace, const Scope &scope, const NameSet *names = nullptr,
                              const std::stop_token &stop = {});

// A row per step. Keys: step, time_s, duration_s, ratio, slow, productive_s, waiting_s, communication_s,
// insufficient_s, idle_s, efficiency, lane, rank.
[[nodiscard]] std::shared_ptr<const Table> stepsTable(std::shared_ptr<const Trace> trace,
                                                      std::shared_ptr<const Steps> steps);

} // namespace wideshot
