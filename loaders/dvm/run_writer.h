#pragma once

#include "loaders/loader.h"
#include "model/analysis/breakdown/stored_breakdown.h"

namespace wideshot::dvm {

// Hands the builder what a file in any of DVM's forms has given.
class RunWriter
{
public:
    RunWriter(TraceBuilder &builder, SourceWriter &source) : m_builder(builder), m_source(source) {}

    [[nodiscard]] TraceBuilder &builder() const { return m_builder; }

    // In the order of StoredRun's processors. Its rank is its place among them, unless the caller changes it.
    std::pair<RawProcess &, LaneWriter &> addProcessor(std::string_view host, std::optional<double> benchmarkSeconds);
    // Those that are empty are left out.
    void describe(std::string_view grid, std::string_view version, std::string_view platform);
    void report(const ProblemKind &kind, Place place, std::uint64_t count = 1);
    void reportDroppedStamps(Place place);

    // Names the intervals and the processors, and notes what the run did not record.
    void finish(StoredRun run);

private:
    struct PendingFact
    {
        Fact fact;
        const LaneWriter *lane = nullptr;
    };

    TraceBuilder &m_builder;
    SourceWriter &m_source;
    std::vector<const LaneWriter *> m_lanes;
    std::vector<PendingFact> m_facts;
    bool m_hasDroppedStamps = false;
};

} // namespace wideshot::dvm
