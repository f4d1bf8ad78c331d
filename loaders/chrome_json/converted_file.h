#pragma once

#include "loaders/chrome_json/event_batch.h"
#include "model/build/trace_builder.h"

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include <memory>
#include <optional>

namespace wideshot::chrome {

// Of the additions that `wideshot convert` makes to the format; nothing for a file of another writer.
[[nodiscard]] std::optional<int> convertedVersionOf(std::string_view head);
constexpr int knownConvertedVersion = 1;

// In such a file, `cat` is the name's category, and then its group. The hint points into it.
[[nodiscard]] NameHint convertedHintFor(std::string_view cat);

// Restores from such a file what the standard fields cannot say. See "Converted files" in docs/formats.md.
class ConvertedFile
{
public:
    ConvertedFile(TraceBuilder &builder, SourceWriter &source);

    // In file order, each before the events that follow it.
    void take(const Addition &addition, const LaneLabel &place);
    [[nodiscard]] LaneWriter &laneOf(const LaneLabel &place);
    void sample(const Series &series, Time time, double value);

private:
    struct Later;
    struct SeriesWriter
    {
        CounterWriter *writer = nullptr;
        std::int64_t samples = 0;
        absl::flat_hash_set<std::int64_t> breaks;
    };

    // These return false for an addition that makes no sense.
    bool takeProcess(const Addition &addition, const LaneLabel &place);
    bool takeLane(const Addition &addition, const LaneLabel &place);
    bool takeOverlaps(const Addition &addition, const LaneLabel &place);
    bool takeRange(const Addition &addition, const LaneLabel &place);
    bool takeFact(const Addition &addition, const LaneLabel &place);
    bool takeProblem(const Addition &addition, const LaneLabel &place);
    bool takeKernelGroup(const Addition &addition, const LaneLabel &place);
    bool takeProbe(const Addition &addition, const LaneLabel &place);
    bool takeName(const Addition &addition, const LaneLabel &place);
    bool takeCommunicator(const Addition &addition, const LaneLabel &place);
    bool takeMessage(const Addition &addition, const LaneLabel &place);
    bool takeCollective(const Addition &addition, const LaneLabel &place);
    bool takeRequest(const Addition &addition, const LaneLabel &place);
    bool takeCounter(const Addition &addition, const LaneLabel &place);
    bool takeBreak(const Addition &addition, const LaneLabel &place);

    [[nodiscard]] RawProcess &processOf(const std::string &pid);
    [[nodiscard]] LaneWriter *findLane(std::string_view tid) const;
    [[nodiscard]] SeriesWriter &seriesOf(const std::string &id, const std::string &pid);
    [[nodiscard]] NameId nameOf(const Addition &addition);
    [[nodiscard]] std::optional<CommunicatorId> communicatorOf(const Addition &addition) const;

    TraceBuilder &m_builder;
    SourceWriter &m_source;
    std::shared_ptr<Later> m_later;
    absl::flat_hash_map<std::string, RawProcess *> m_processes;
    absl::flat_hash_map<std::string, LaneWriter *> m_lanes; // by tid, which no two processes share
    absl::flat_hash_map<std::string, SeriesWriter> m_series;
    absl::flat_hash_map<std::string, CommunicatorId> m_communicators;
};

} // namespace wideshot::chrome
