#pragma once

#include "model/column.h"
#include "model/types.h"

#include <absl/container/flat_hash_map.h>
#include <absl/functional/function_ref.h>

#include <mutex>
#include <stop_token>
#include <vector>

namespace wideshot {

struct Tally
{
    std::int64_t calls = 0;
    std::int64_t amount = 0;

    void add(const Tally &other) { *this = {calls + other.calls, saturatingAdd(amount, other.amount)}; }
};

using Tallies = absl::flat_hash_map<std::uint64_t, Tally>;

// Tallies that add up over time, kept for each chunk of some thousand events once a query has covered it. A range then
// costs its two edges and the chunks' keys, and a trace that is asked about a short range pays for no more.
class ChunkedTallies
{
public:
    using Scan = absl::FunctionRef<void(TimeRange, Tallies &)>;

    ChunkedTallies() = default;
    // The times of the events that a scan reads.
    explicit ChunkedTallies(std::initializer_list<Column> times);

    // `scan` must be the same each time. Safe from any thread. On all cores; throws Cancelled.
    [[nodiscard]] Tallies sum(TimeRange range, Scan scan, const std::stop_token &stop) const;

private:
    struct Chunk
    {
        std::once_flag once;
        std::vector<std::pair<std::uint64_t, Tally>> tallies;
    };

    std::vector<Time> m_cuts;
    mutable std::vector<Chunk> m_chunks; // each begins at its cut
};

} // namespace wideshot
