#include "model/analysis/breakdown/roster.h"

#include "model/analysis/breakdown/device_activity.h"
#include "model/analysis/profile.h"
#include "model/progress.h"
#include "model/storage.h"
#include "model/stored_profile.h"
#include "model/text.h"

#include <fmt/format.h>
#include <oneapi/tbb/parallel_for.h>

namespace wideshot {

Roster::Roster(std::shared_ptr<const Trace> trace, const Scope &scope, const std::stop_token &stop)
    : m_trace(std::move(trace)), m_layout(layoutOf(*m_trace, stop)), m_range(clippedTo(scope.range, m_trace->range()))
{
    for (const Party &party : m_layout.parties)
        enlist(party, scope.lanes);
    if (countOf(Party::Kind::Profile) > 0)
        describeProfile();
    if (countOf(Party::Kind::Thread) > 0 || countOf(Party::Kind::Worker) > 0)
        describeThreads();
    if (countOf(Party::Kind::Device) > 0)
        describeDevices();
    if (m_parties.empty()) {
        m_notes.emplace_back(
            hasTimes(*m_trace) ? "There is nothing to break down: no thread or GPU here has states."
            : !knowsNesting(*m_trace)
                ? "There is nothing to break down: the profile does not say which regions lie in others."
                : "There is nothing to break down: the profile measured no time.");
    }
}

void Roster::enlist(const Party &party, std::span<const LaneId> lanes)
{
    const auto isChosen = [&](LaneId lane) { return std::ranges::binary_search(lanes, lane); };
    if (party.kind == Party::Kind::Device ? std::ranges::all_of(party.tracks, isChosen, &Track::lane)
                                          : isChosen(*party.processor.lane)) {
        m_parties.push_back(&party);
    } else if (std::ranges::any_of(party.tracks, isChosen, &Track::lane)) {
        if (!m_storage)
            m_storage = std::make_shared<Storage>();
        Party &device = m_partialDevices.emplace_back(party);
        std::erase_if(device.tracks, [&](const Track &track) { return !isChosen(track.lane); });
        device.processor.lane = device.tracks[0].lane;
        device.activity = activityOf(*m_trace, device, *m_storage);
        m_parties.push_back(&device);
    }
}

std::ptrdiff_t Roster::countOf(Party::Kind kind) const
{
    return std::ranges::count(m_parties, kind, &Party::kind);
}

bool Roster::isSampled() const
{
    const std::optional<LaneId> lane = m_parties.empty() ? std::nullopt : m_parties.front()->processor.lane;
    return lane && (m_trace->lanes[*lane].kind == LaneKind::Sampled || !knowsCalls(*m_trace));
}

void Roster::describeProfile()
{
    m_notes = m_trace->storedProfile->notes;
    const auto communicates = [](const Name &name) {
        return name.category == Category::Communication || name.category == Category::Synchronization;
    };
    if (m_trace->processes.size() > 1 && std::ranges::none_of(m_trace->names, communicates)) {
        m_knownOfProgram.communication = false;
        m_notes.emplace_back("No call that communicates was measured, so communication is unknown, and counts as "
                             "productive.");
    }
    if (m_trace->storedProfile->gap) {
        m_notes.emplace_back("The profile lacks some call paths, so an interval lacks the time of those of its callees "
                             "that stand under (unknown callers) elsewhere.");
    }
    m_notes.emplace_back("A profile does not say when things happened, so waiting, synchronization, time variation, "
                         "overlap and insufficient parallelism are unknown.");
}

void Roster::describeThreads()
{
    const Waits &waits = waitsOf(*m_trace);
    const auto knows = [&](WaitKind kind) {
        return waits.ofKinds[static_cast<std::size_t>(kind)] != Knowledge::Unknown;
    };
    KnownFigures &known = m_knownOfProgram;
    known.insufficient = countOf(Party::Kind::Worker) > 0;
    known.waits = waits.ofAllKinds() != Knowledge::Unknown;
    known.collectives = waits.ofCollectives != Knowledge::Unknown;
    known.overlap = waits.ofRequests != Knowledge::Unknown;
    known.messages = waits.ofMessages != Knowledge::Unknown;
    const auto waitsOfKind = [&](OperationKind kind) -> bool & {
        return known.waitsOfKinds[static_cast<std::size_t>(kind)];
    };
    waitsOfKind(OperationKind::Shadow) = knows(WaitKind::LateSender);
    waitsOfKind(OperationKind::Reduction) = waitsOfKind(OperationKind::Redistribution) = knows(WaitKind::NxN);
    waitsOfKind(OperationKind::RemoteAccess) = knows(WaitKind::LateBroadcast);
    waitsOfKind(OperationKind::Other) = knows(WaitKind::Barrier);

    const Roles &roles = rolesOf(*m_trace);
    known.waitsForDevices = std::ranges::any_of(roles.paths, &PathRole::waitsForDevice) && roles.isOfPyTorch &&
                            std::ranges::none_of(roles.paths, &PathRole::isMpi);
    if (std::ranges::any_of(waits.lanes, &Waits::OfLane::isBlockedInCalls))
        waitsOfKind(OperationKind::Other) = known.waits;

    m_notes = waits.notes;
    if (isSampled())
        m_notes.emplace_back("The times are estimates from samples, so how often an interval was entered is unknown.");
    if (!known.insufficient && !roles.isOfPyTorch && countOf(Party::Kind::Thread) > 1) {
        m_notes.emplace_back("Insufficient parallelism is unknown without OpenMP workers: work that several "
                             "processors repeat counts as productive.");
    }
    const auto overlapping = std::ranges::count_if(m_parties, [&](const Party *party) {
        return party->kind != Party::Kind::Device && m_trace->lanes[*party->processor.lane].stackCount > 1;
    });
    if (overlapping > 0) {
        m_notes.push_back(fmt::format("On {}, states that overlap others without nesting are left out; their time "
                                      "counts for the states that they overlap.",
                                      formatCountOf(static_cast<std::uint64_t>(overlapping), "lane")));
    }
}

void Roster::describeDevices()
{
    const Waits &waits = waitsOf(*m_trace);
    bool communicates = false;
    bool isAnyMatched = false;
    for (const Party &party : m_layout.parties) {
        for (const Track &track : party.kind == Party::Kind::Device ? party.tracks : std::span<const Track>()) {
            const Column &operations = waits.lanes[track.lane].calls.operations;
            communicates = communicates || !operations.isEmpty();
            isAnyMatched = isAnyMatched || operations.hasBlockWith([](Bounds block) { return block.max > 0; });
        }
    }
    KnownFigures &known = m_knownOfDevices;
    known.waits = known.collectives = isAnyMatched || !communicates;
    known.waitsOfKinds.fill(known.waits);
    if (m_notes.empty() && communicates)
        m_notes = waits.notes;
}

Time Roster::spanOf(NodeId root) const
{
    std::optional<TimeRange> span;
    for (const Party *party : m_parties) {
        if (party->slots[0].node != root || party->tracks.empty())
            continue;
        const TimeRange extent = party->extent();
        span = span ? TimeRange{std::min(span->begin, extent.begin), std::max(span->end, extent.end)} : extent;
    }
    return span ? clippedTo(*span, m_range).length() : 0;
}

void Roster::readParts(absl::FunctionRef<void(std::uint32_t, const PartTree &)> visit, const std::stop_token &stop,
                       std::size_t mostThreads) const
{
    // No block gets smaller than half the grain.
    const std::size_t grain = std::max<std::size_t>(1, 2 * m_parties.size() / mostThreads);
    tbb::enumerable_thread_specific<PartReader> readers([&] { return PartReader(*m_trace, m_layout, m_range); });
    tbb::parallel_for(tbb::blocked_range<std::size_t>(0, m_parties.size(), grain), [&](const auto &block) {
        PartReader &reader = readers.local();
        for (std::size_t processor = block.begin(); processor < block.end(); ++processor) {
            throwIfStopped(stop);
            visit(static_cast<std::uint32_t>(processor), reader.read(*m_parties[processor]));
        }
    });
}

} // namespace wideshot
