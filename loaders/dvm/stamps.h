#pragma once

#include "loaders/dvm/fields.h"
#include "model/analysis/breakdown/stored_statistics.h"
#include "model/build/trace_builder.h"

#include <deque>

namespace wideshot::dvm {

enum class CallForm : std::uint8_t { Blocking, Start, Wait };

// The entry into a call for a collective operation, or the return from it.
struct Stamp
{
    Time time = 0;
    std::uint64_t object = 0; // such as the group of reductions; it links a start to its wait
    std::uint32_t record = 0; // of the innermost interval
    OperationKind kind = OperationKind::Io;
    CallForm form = CallForm::Blocking;
    bool isReturn = false;
};

[[nodiscard]] std::size_t stampSize(const Words &words);
// Nothing if it makes no sense.
[[nodiscard]] std::optional<Stamp> readStamp(Fields &fields, std::size_t recordCount);

// Stamps are in order of time.
void addToRecords(const std::deque<Stamp> &stamps, std::span<Record> records);
// A call becomes a state, and the return from a start, which has no stamp for its entry, an instant.
void writeToLane(const std::deque<Stamp> &stamps, std::span<const ArgumentsId> argumentsOfRecords, bool areCollectives,
                 TraceBuilder &builder, LaneWriter &lane);

} // namespace wideshot::dvm
