#pragma once

#include "model/trace.h"

#include <string>

// A trace as short text, for tests to compare with what they expect. Items are joined by "; ", and times are in
// units of `tick` nanoseconds.
namespace wideshot {

// "rank 0 on node1; rank 1 / thread 2".
[[nodiscard]] std::string listLanes(const Trace &trace);
// "rank 0: main 0-9 {key=value}", by lane and begin.
[[nodiscard]] std::string listStates(const Trace &trace, Time tick = 1);
// "rank 0: mark 5 {key=value}".
[[nodiscard]] std::string listInstants(const Trace &trace, Time tick = 1);
// "rank 0 5 > rank 1 7, 64 B".
[[nodiscard]] std::string listMessages(const Trace &trace, Time tick = 1);
// "malformed_line 2", by kind.
[[nodiscard]] std::string listProblems(const Trace &trace);
// All of these but the problems, and the collectives and counters too.
[[nodiscard]] std::string listContents(const Trace &trace);

} // namespace wideshot
