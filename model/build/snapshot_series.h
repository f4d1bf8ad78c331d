#pragma once

#include "model/build/arrangement.h"
#include "model/build/raw_run.h"

#include <memory>

namespace wideshot {

// Makes each snapshot of a growing run: the usual steps finish what is new, and that is joined to the one before.
class SnapshotSeries
{
public:
    explicit SnapshotSeries(RawRun &run) : m_run(run), m_lasting(run.storage) {}

    [[nodiscard]] std::shared_ptr<const Trace> next();

private:
    void join(Trace &trace, const Arrangement &arrangement);
    void resumeLanes(const Trace &trace, const Arrangement &arrangement);

    RawRun &m_run;
    std::shared_ptr<const Trace> m_latest;
    Arrangement m_arrangement;          // of that
    std::shared_ptr<Storage> m_lasting; // holds its full blocks
    std::size_t m_packedBlocks = 0;     // there, in use or replaced
    std::size_t m_usedBlocks = 0;
};

} // namespace wideshot
