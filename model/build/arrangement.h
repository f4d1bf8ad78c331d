#pragma once

#include "model/build/source_writer.h"

#include <optional>
#include <vector>

namespace wideshot {

// Where the things that loaders numbered as they came stand in the trace.
struct Arrangement
{
    std::vector<LaneWriter *> lanes;       // by LaneId
    std::vector<CounterWriter *> counters; // by CounterId
    std::vector<const SourceWriter *> counterSources;
    std::vector<std::optional<LaneId>> lanesByNumber;
    std::vector<std::optional<ProcessId>> processesByNumber; // RawProcess::id + 1, as the logs have it
    std::vector<ProcessId> clocks;                           // by process: the first one that has its clock
    absl::flat_hash_map<std::string, ProcessId> namedClocks;
    std::vector<NameId> names;
    std::vector<CommunicatorId> communicators;
    std::vector<RawDetail> details; // of each of Trace::messageDetails

    [[nodiscard]] std::optional<LaneId> laneOf(const LaneWriter &lane) const { return lanesByNumber[lane.number()]; }
    [[nodiscard]] std::optional<ProcessId> processOf(const RawProcess *process) const
    {
        return processesByNumber[process == nullptr ? 0 : process->id + 1];
    }
};

// Gives the trace its sources, names, communicators, processes, lanes and counters, in their order and with their
// labels, but with no events yet.
[[nodiscard]] Arrangement arrange(RawRun &run, Trace &trace);

} // namespace wideshot
