#include "model/analysis/breakdown/stored_statistics.h"

#include "model/analysis/breakdown/stored_sums.h"
#include "model/analysis/tree_order.h"

#include <absl/container/flat_hash_map.h>
#include <fmt/format.h>

#include <cmath>

namespace wideshot::dvm {
namespace {

struct RecordOfProcessor
{
    std::uint32_t processor = 0;
    Record *record = nullptr;
};

// An interval of the whole run.
struct MergedNode
{
    std::optional<std::uint32_t> parent; // an earlier node
    std::vector<RecordOfProcessor> records;
};

struct SumsOfProcessor
{
    std::uint32_t processor = 0;
    RecordSums sums;
};
using SumsOfMembers = std::vector<SumsOfProcessor>;

// By the path of keys from the root, in order of first appearance.
std::vector<MergedNode> mergeTrees(std::span<ProcessorStatistics> processors)
{
    using Path =
        std::tuple<std::uint32_t, std::string_view, std::string_view, std::int64_t, std::optional<std::int64_t>>;
    std::vector<MergedNode> nodes(1);
    absl::flat_hash_map<Path, std::uint32_t> places;
    for (std::uint32_t processor = 0; processor < processors.size(); ++processor) {
        std::vector<std::uint32_t> nodesOfRecords;
        for (Record &record : processors[processor].records) {
            std::uint32_t node = 0;
            if (record.parent) {
                const std::uint32_t parent = nodesOfRecords[*record.parent];
                const IntervalKey &key = record.key;
                std::uint32_t &place = places[{parent, key.type, key.file, key.line, key.number}];
                // A key that one processor has twice is two intervals, so that no time is lost.
                if (place == 0 || nodes[place].records.back().processor == processor) {
                    place = static_cast<std::uint32_t>(nodes.size());
                    nodes.push_back({parent});
                }
                node = place;
            }
            nodes[node].records.push_back({processor, &record});
            nodesOfRecords.push_back(node);
        }
    }
    return nodes;
}

Recorded recordedBy(std::span<const ProcessorStatistics> processors)
{
    Recorded recorded{.devices = std::ranges::all_of(processors, &ProcessorStatistics::hasDeviceFigures)};
    for (const ProcessorStatistics &processor : processors) {
        for (const Record &record : processor.records) {
            recorded.stamps = recorded.stamps || !record.stamps.empty();
            recorded.transfers = recorded.transfers || record.sends.count > 0 || record.receives.count > 0;
        }
    }
    return recorded;
}

StoredInterval describeNode(const MergedNode &node, std::uint64_t missing)
{
    const Record &first = *node.records.front().record;
    const auto members = static_cast<std::int64_t>(node.records.size());
    bool hasOneTeam = first.team >= members && static_cast<std::uint64_t>(first.team - members) <= missing;
    double entries = 0;
    for (const RecordOfProcessor &each : node.records) {
        hasOneTeam = hasOneTeam && each.record->team == first.team;
        entries += each.record->entries;
    }
    // The missing members of a team entered it as often as the others.
    if (hasOneTeam)
        entries *= static_cast<double>(first.team) / static_cast<double>(members);
    return {{.parent = node.parent,
             .type = first.key.type,
             .number = first.key.number,
             .file = first.key.file,
             .line = first.key.line,
             .endLine = first.endLine > 0 ? std::optional(first.endLine) : std::nullopt,
             .entries = std::llround(std::min<double>(entries, maxTime))},
            hasOneTeam};
}

// Empties the records.
SumsOfMembers takeSums(const MergedNode &node, bool &hasUnevenStamps)
{
    std::vector<const Record *> records;
    records.reserve(node.records.size());
    for (const RecordOfProcessor &each : node.records)
        records.push_back(each.record);
    const StampComparison stamps = compareStamps(records);
    hasUnevenStamps = hasUnevenStamps || stamps.isUneven;
    SumsOfMembers members;
    members.reserve(records.size());
    for (const auto &[processor, record] : node.records) {
        members.push_back({processor, RecordSums(*record, stamps.members[members.size()])});
        record->stamps.clear();
    }
    return members;
}

void addChildrenToParents(std::span<const MergedNode> nodes, std::span<SumsOfMembers> sums)
{
    for (std::size_t node = nodes.size() - 1; node > 0; --node) {
        for (const SumsOfProcessor &child : sums[node]) {
            std::ranges::lower_bound(sums[*nodes[node].parent], child.processor, {}, &SumsOfProcessor::processor)
                ->sums.addChild(child.sums);
        }
    }
}

// Before rounding, which would show in an interval of a few microseconds.
double exactEfficiency(const SumsOfMembers &members)
{
    double execution = 0;
    double productive = 0;
    for (const SumsOfProcessor &member : members) {
        execution = std::max(execution, member.sums.executionSeconds());
        productive += member.sums.productiveSeconds();
    }
    return execution > 0 ? productive / (execution * static_cast<double>(members.size())) : 0;
}

std::vector<Member> membersOfSums(const SumsOfMembers &all, const Recorded &recorded)
{
    UsedGroups groups;
    for (const SumsOfProcessor &each : all)
        each.sums.addTo(groups);
    std::vector<Member> members;
    members.reserve(all.size());
    for (const SumsOfProcessor &each : all)
        members.emplace_back(each.sums.member(recorded, groups)).processor = each.processor;
    return members;
}

} // namespace

std::string_view groupName(std::size_t group)
{
    static constexpr std::array<std::string_view, groupCount> names{"UserGrp",
                                                                    "MsgPasGrp",
                                                                    "StartRedGrp",
                                                                    "WaitRedGrp",
                                                                    "RedGrp",
                                                                    "StartShdGrp",
                                                                    "WaitShdGrp",
                                                                    "ShdGrp",
                                                                    "DistrGrp",
                                                                    "ReDistrGrp",
                                                                    "MapPLGrp",
                                                                    "DoPLGrp",
                                                                    "ProgBlockGrp",
                                                                    "IOGrp",
                                                                    "RemAccessGrp",
                                                                    "UserDebGrp",
                                                                    "StatistGrp",
                                                                    "DvmhCpyHtoDTime",
                                                                    "DvmhCpyHtoDBytes",
                                                                    "DvmhCpyDtoHTime",
                                                                    "DvmhCpyDtoHBytes",
                                                                    "DvmhCpyDtoDTime",
                                                                    "DvmhCpyDtoDBytes",
                                                                    "DvmhCyclePortionTime",
                                                                    "DvmhArrayTransformTime",
                                                                    "DvmhArrayTransformBytes",
                                                                    "DvmhArrayReductionTime",
                                                                    "SystemGrp"};
    return names[group];
}

std::string groupLabel(std::string_view name, GroupRole role)
{
    return std::string(name).append(role == GroupRole::Calling ? " (calling)" : " (executing)");
}

StoredRun storedRunOf(std::vector<ProcessorStatistics> processors, std::uint64_t missing)
{
    const Recorded recorded = recordedBy(processors);
    const std::vector<MergedNode> nodes = putInPreOrder(mergeTrees(processors));
    const auto sums = std::make_shared<std::vector<SumsOfMembers>>();
    StoredRun run;
    bool hasUnevenStamps = false;
    for (const MergedNode &node : nodes) {
        Interval &interval = run.intervals.emplace_back(describeNode(node, missing)).interval;
        interval.level = node.parent ? run.intervals[*node.parent].interval.level + 1 : 0;
        sums->push_back(takeSums(node, hasUnevenStamps));
    }
    addChildrenToParents(nodes, *sums);
    for (std::size_t node = 0; node < nodes.size(); ++node)
        run.intervals[node].interval.efficiency = exactEfficiency((*sums)[node]);
    run.members = [sums, recorded](IntervalId interval) { return membersOfSums((*sums)[interval], recorded); };

    if (std::ranges::all_of(processors, [](const ProcessorStatistics &each) { return each.threadCount.has_value(); })) {
        for (const ProcessorStatistics &processor : processors)
            run.threadCounts.push_back(*processor.threadCount);
    }
    if (missing > 0)
        run.notes.push_back(fmt::format("{} of {} processors could not be read. Sums, extremes, idle time, load "
                                        "imbalance and synchronization cover only the other {}.",
                                        missing, missing + processors.size(), processors.size()));
    if (hasUnevenStamps && !std::ranges::any_of(processors, &ProcessorStatistics::hasDroppedStamps))
        run.notes.emplace_back("The processors of an interval stamped different numbers of operations. "
                               "Synchronization, time variation and overlap cover as many as all of them have.");
    return run;
}

} // namespace wideshot::dvm
