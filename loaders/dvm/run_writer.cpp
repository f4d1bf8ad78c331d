#include "loaders/dvm/run_writer.h"

#include "loaders/dvm/vocabulary.h"

#include <cmath>

namespace wideshot::dvm {
namespace {

constexpr ProblemKind droppedStamps{
    "dropped_stamps", "The statistics buffer filled up, and later operations were not stamped. "
                      "Synchronization, time variation and overlap are lower bounds. Raise StatBufLength."};

// DVM writes 0 for what it was not asked to measure.
void noteUnrecorded(StoredRun &run)
{
    using enum Characteristic;
    std::vector<Figures> sums{run.intervals.front().interval.figures};
    for (const Member &member : run.members(0))
        sums.push_back(member.figures);
    const auto hasAny = [&](Characteristic which, Time least = 1) {
        return std::ranges::any_of(sums, [&](const Figures &each) { return each[which] >= least; });
    };
    if (!hasAny(Synchronization, 0))
        run.notes.emplace_back("Synchronization, time variation and overlap are unknown: no operation was stamped. "
                               "DVM stamps them with IsTimeVariation=1.");
    if (run.processors.size() == 1 || !hasAny(Communication))
        return;
    if (!hasAny(RealSynchronization))
        run.notes.emplace_back("Real synchronization is 0 throughout, so it was probably not recorded. DVM records it "
                               "with IsSynchrTime=1.");
    if (!hasAny(Starts))
        run.notes.emplace_back("Sends and receives were not timed. DVM times them with SendRecvTime=1.");
}

} // namespace

std::pair<RawProcess &, LaneWriter &> RunWriter::addProcessor(std::string_view host,
                                                              std::optional<double> benchmarkSeconds)
{
    RawProcess &process = m_source.addProcess();
    process.rank = static_cast<std::int64_t>(m_lanes.size());
    process.host = host;
    LaneWriter &lane = m_source.addLane(process);
    lane.isKeptEmpty = true;
    m_lanes.push_back(&lane);
    if (!host.empty())
        m_facts.push_back({{"Host", validUtf8(host)}, &lane});
    if (benchmarkSeconds > 0 && std::isfinite(*benchmarkSeconds))
        m_facts.push_back({{"Start-up benchmark", formatSeconds(timeOfSeconds(*benchmarkSeconds)) + " s"}, &lane});
    return {process, lane};
}

void RunWriter::describe(std::string_view grid, std::string_view version, std::string_view platform)
{
    for (const auto &[name, value] :
         {std::pair("DVM version", version), std::pair("Platform", platform), std::pair("Processor grid", grid)}) {
        if (!value.empty())
            m_facts.push_back({{name, validUtf8(value)}});
    }
}

void RunWriter::report(const ProblemKind &kind, Place place, std::uint64_t count)
{
    place.source = &m_source;
    m_builder.report(kind, std::move(place), count);
}

void RunWriter::reportDroppedStamps(Place place)
{
    m_hasDroppedStamps = true;
    report(droppedStamps, std::move(place));
}

void RunWriter::finish(StoredRun run)
{
    nameIntervals(run.intervals);
    run.processors.resize(m_lanes.size());
    if (m_hasDroppedStamps)
        run.notes.emplace_back("The statistics buffer filled up, so synchronization, time variation and overlap are "
                               "lower bounds.");
    noteUnrecorded(run);
    m_builder.addWhenArranged([run = std::move(run), lanes = std::move(m_lanes),
                               facts = std::move(m_facts)](Trace &trace, const FinalIds &ids) mutable {
        for (std::size_t processor = 0; processor < lanes.size(); ++processor) {
            const LaneId lane = *ids.lanes[lanes[processor]->number()];
            run.processors[processor] = {trace.lanes[lane].label, trace.rankOf(lane), lane};
        }
        for (auto &[fact, lane] : facts) {
            if (lane != nullptr)
                fact.lane = ids.lanes[lane->number()];
            trace.facts.push_back(std::move(fact));
        }
        trace.storedBreakdown = storedBreakdown(std::move(run));
    });
}

} // namespace wideshot::dvm
