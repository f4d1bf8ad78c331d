#pragma once

#include "model/analysis/recorded_kernel.h"
#include "model/build/trace_builder.h"

#include <absl/strings/str_split.h>

#include <map>

namespace wideshot {

// Writes what the loader of a recording does: a thread for each rank, with its Sampled and Kernel lanes.
class RecordedRun
{
public:
    LaneWriter &lane(int rank, LaneKind kind = LaneKind::Thread)
    {
        if (const auto found = m_lanes.find({rank, kind}); found != m_lanes.end())
            return *found->second;
        const LaneWriter *thread = kind == LaneKind::Thread ? nullptr : &lane(rank);
        LaneWriter &added = m_source.addLane(thread != nullptr ? *thread->process : addProcess(rank));
        added.kind = kind;
        added.thread = thread;
        return *(m_lanes[{rank, kind}] = &added);
    }

    // "SCHED:sleep" is of that group, ":vfs_write" is a routine of the kernel, and any other is the user's.
    NameId name(std::string_view text)
    {
        const std::size_t colon = text.find(':');
        if (colon == std::string_view::npos)
            return m_builder.name(text);
        return m_builder.name(text.substr(colon + 1), {.category = Category::Kernel, .group = text.substr(0, colon)});
    }

    // "0 main 10 solve 30 / 40 /": times, each followed by the name that is entered, or by a leave.
    void write(int rank, LaneKind kind, const std::string &events)
    {
        const std::vector<std::string> words = absl::StrSplit(events, ' ');
        for (std::size_t word = 0; word < words.size(); word += 2) {
            if (words[word + 1] == "/")
                lane(rank, kind).leave(std::stoll(words[word]), std::nullopt);
            else
                lane(rank, kind).enter(std::stoll(words[word]), name(words[word + 1]));
        }
    }

    CounterWriter &addMetric(int rank, std::string text)
    {
        CounterWriter &counter = m_source.addCounter();
        counter.name = std::move(text);
        counter.kind = CounterKind::Total;
        counter.isMetric = true;
        counter.lane = &lane(rank);
        return counter;
    }

    // Without `groups`, all were recorded.
    [[nodiscard]] std::shared_ptr<const Trace> finish(std::optional<std::vector<std::string>> groups = {},
                                                      std::vector<std::string> probes = {})
    {
        m_builder.addWhenArranged(
            [groups = std::move(groups), probes = std::move(probes)](Trace &trace, const FinalIds &) {
                trace.kernelCoverage.groups = groups.value_or(std::vector<std::string>());
                for (std::size_t group = 0; !groups && group < recordedGroupCount; ++group)
                    trace.kernelCoverage.groups.emplace_back(kernelGroupName(static_cast<KernelGroup>(group)));
                for (const std::string &probe : probes) {
                    const auto found = std::ranges::find(trace.names, probe, &Name::text);
                    trace.kernelCoverage.probes.push_back(static_cast<NameId>(found - trace.names.begin()));
                }
            });
        return m_builder.finish(Clocks::Raw);
    }

private:
    RawProcess &addProcess(int rank)
    {
        RawProcess &process = m_source.addProcess();
        process.rank = rank;
        return process;
    }

    TraceBuilder m_builder;
    SourceWriter &m_source = m_builder.addSource({"recorded", "wsrec"}, {});
    std::map<std::pair<int, LaneKind>, LaneWriter *> m_lanes;
};

} // namespace wideshot
