#include "model/analysis/chunked_tallies.h"

#include "model/progress.h"

#include <oneapi/tbb/parallel_for.h>

namespace wideshot {

ChunkedTallies::ChunkedTallies(std::initializer_list<Column> times)
{
    constexpr std::size_t eventsPerChunk = 8192;
    for (const Column &column : times) {
        for (std::size_t position = 0; position < column.size(); position += eventsPerChunk)
            m_cuts.push_back(column[position]);
        if (!column.isEmpty())
            m_cuts.push_back(column.back());
    }
    std::ranges::sort(m_cuts);
    m_cuts.erase(std::ranges::unique(m_cuts).begin(), m_cuts.end());
    m_chunks = std::vector<Chunk>(m_cuts.size());
}

Tallies ChunkedTallies::sum(TimeRange range, Scan scan, const std::stop_token &stop) const
{
    Tallies sums;
    const auto scanEdge = [&](TimeRange edge) {
        if (!edge.isEmpty())
            scan(edge, sums);
    };
    const auto first = static_cast<std::size_t>(std::ranges::lower_bound(m_cuts, range.begin) - m_cuts.begin());
    const auto end = static_cast<std::size_t>(std::ranges::upper_bound(m_cuts, range.end) - m_cuts.begin());
    if (first + 1 >= end) {
        scanEdge(range);
        return sums;
    }
    const std::size_t last = end - 1;
    tbb::parallel_for(first, last, [&](std::size_t index) {
        throwIfStopped(stop);
        std::call_once(m_chunks[index].once, [&] {
            Tallies tallies;
            scan({m_cuts[index], m_cuts[index + 1]}, tallies);
            m_chunks[index].tallies.assign(tallies.begin(), tallies.end());
        });
    });
    // A loop inside one that another lane has cancelled ends early, and without a word.
    throwIfStopped(stop);
    scanEdge({range.begin, m_cuts[first]});
    scanEdge({m_cuts[last], range.end});
    for (const Chunk &chunk : std::span(m_chunks).subspan(first, last - first)) {
        for (const auto &[key, tally] : chunk.tallies)
            sums[key].add(tally);
    }
    return sums;
}

} // namespace wideshot
