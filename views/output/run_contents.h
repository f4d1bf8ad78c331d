#pragma once

// What a run can answer. Panels, views and commands are each offered where one of these holds. All are quick.
namespace wideshot {

struct Process;
struct Trace;

[[nodiscard]] bool anyRun(const Trace &trace);
// Of a trace that is empty too; only sums have none.
[[nodiscard]] bool hasTimeline(const Trace &trace);
[[nodiscard]] bool hasStates(const Trace &trace);
// States that tell the whole run, unlike the few stamps that come with statistics.
[[nodiscard]] bool hasWholeTrace(const Trace &trace);
// Of states, or stored.
[[nodiscard]] bool hasProfile(const Trace &trace);
// Of states or instants, which a run of counters alone lacks.
[[nodiscard]] bool hasNames(const Trace &trace);
[[nodiscard]] bool hasBreakdown(const Trace &trace);
[[nodiscard]] bool hasMessages(const Trace &trace);
[[nodiscard]] bool hasCounters(const Trace &trace);
// Counters with samples over time.
[[nodiscard]] bool hasGraphs(const Trace &trace);
[[nodiscard]] bool hasFacts(const Trace &trace);
// Unlike the one that only holds a recording's marks.
[[nodiscard]] bool isRealProcess(const Trace &trace, const Process &process);

} // namespace wideshot
