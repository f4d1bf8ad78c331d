#include "views/details/run_details.h"

#include "model/analysis/run_time.h"
#include "model/build/source_placer.h"
#include "model/derived_counters.h"
#include "model/thread_lanes.h"
#include "views/output/run_contents.h"

#include <algorithm>
#include <filesystem>
#include <set>

namespace wideshot {

void describeRun(const ViewState &state, DetailsWriter &writer)
{
    const Trace &trace = *state.trace;
    writer.start("Run", state.title);
    writer.add("Format", trace.format());
    const std::optional<Time> duration =
        hasTimeline(trace) ? trace.duration : storedRunTime(trace, trace.wholeScope().lanes);
    writer.add("Duration", duration ? formatDuration(*duration) : "unknown");
    if (!hasTimeline(trace))
        writer.add("Holds", "sums only, so there is no timeline");
    std::set<std::string_view> hosts;
    for (const Process &process : trace.processes) {
        if (!process.host.empty())
            hosts.insert(process.host);
    }
    writer.addCount("Hosts", hosts.size());
    writer.addCount("Processes", std::ranges::count_if(trace.processes, [&](const Process &process) {
                        return isRealProcess(trace, process);
                    }));
    writer.addCount("Lanes", trace.lanes.size());
    writer.addCount("States", trace.stateCount);
    writer.addCount("Instants", trace.instantCount);
    writer.addCount("Messages", trace.messageCount);
    writer.addCount("Collectives", trace.collectives.size());
    const std::size_t counterCount = allGraphs(ownTraceOf(trace)).size();
    writer.addCount("Counters", counterCount);
    if (const std::size_t seriesCount = ownTraceOf(trace).counters.size(); seriesCount > counterCount)
        writer.addCount("Series", seriesCount);
    writer.addCount("Samples", trace.sampleCount);
    Time largestOffset = 0;
    for (const Process &process : trace.processes)
        largestOffset = std::max(largestOffset, std::abs(process.clockOffset));
    if (largestOffset > 0)
        writer.add("Clocks", "moved by up to " + formatDuration(largestOffset));
    writer.section("Time axis");
    for (const Fact &fact : trace.facts) {
        if (fact.name == timeAxisFact)
            writer.add("", fact.value);
    }
    // The files of ranks have long names that differ in one number.
    constexpr std::size_t mostFiles = 2;
    writer.section("Read from");
    for (const Source &source : std::span(trace.sources).first(std::min(mostFiles, trace.sources.size())))
        writer.add("", validUtf8(std::filesystem::path(source.path).filename().string()));
    if (trace.sources.size() > mostFiles)
        writer.add("", "and " + formatCountOf(trace.sources.size() - mostFiles, "other"));
}

} // namespace wideshot
