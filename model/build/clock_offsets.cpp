#include "model/build/clock_offsets.h"

#include <map>
#include <numeric>

namespace wideshot {

Offsets offsetsFromCollectives(const RawCollectives &collectives, const Operations &operations,
                               std::span<const ProcessId> clocks)
{
    const std::size_t processCount = clocks.size();
    const auto clockOf = [&](const RawCollectives::Part &part) { return clocks[part.process]; };
    struct Samples
    {
        std::pair<ProcessId, bool> reference{std::numeric_limits<ProcessId>::max(), true}; // and if from barriers
        std::vector<Time> differences;
    };
    std::vector<Samples> samples(processCount);
    for (const RawCollectives::Operation *operation : operations) {
        const auto parts = collectives.partsOf(*operation);
        const RawCollectives::Part &lowest = *std::ranges::min_element(parts, {}, clockOf);
        const std::pair reference(clockOf(lowest), operation->collective.kind == CollectiveKind::Barrier);
        for (const RawCollectives::Part &part : parts) {
            if (clockOf(part) == reference.first)
                continue;
            Samples &own = samples[clockOf(part)];
            if (reference < own.reference)
                own = {reference};
            if (reference == own.reference)
                own.differences.push_back(lowest.end - part.end);
        }
    }

    Offsets offsets(processCount);
    for (std::size_t process = 0; process < processCount; ++process) {
        std::vector<Time> &differences = samples[process].differences;
        if (differences.empty())
            continue;
        std::ranges::sort(differences);
        const Time median =
            std::midpoint(differences[(differences.size() - 1) / 2], differences[differences.size() / 2]);
        offsets[process] = saturatingAdd(offsets[samples[process].reference.first], median);
    }
    return offsets;
}

Offsets offsetsFromBounds(const std::vector<OffsetBound> &bounds, std::size_t processCount)
{
    // What a neighbour's offset less one's own may be.
    struct Leeway
    {
        Time least = std::numeric_limits<Time>::min();
        Time most = std::numeric_limits<Time>::max();
    };
    std::vector<std::map<ProcessId, Leeway>> neighbours(processCount);
    for (const OffsetBound &bound : bounds) {
        neighbours[bound.from][bound.to].least = bound.least;
        neighbours[bound.to][bound.from].most = -bound.least;
    }

    Offsets offsets(processCount);
    std::vector<bool> isPlaced(processCount);
    for (ProcessId start = 0; start < processCount; ++start) {
        if (isPlaced[start])
            continue;
        isPlaced[start] = true;
        std::vector<ProcessId> queue{start};
        for (std::size_t next = 0; next < queue.size(); ++next) {
            const ProcessId placed = queue[next];
            for (const auto &[process, leeway] : neighbours[placed]) {
                if (isPlaced[process])
                    continue;
                const Time least = saturatingAdd(offsets[placed], leeway.least);
                const Time most = saturatingAdd(offsets[placed], leeway.most);
                offsets[process] = least <= most ? std::clamp<Time>(0, least, most) : std::midpoint(least, most);
                isPlaced[process] = true;
                queue.push_back(process);
            }
        }
    }
    return offsets;
}

std::optional<Offsets> relaxed(Offsets offsets, const std::vector<OffsetBound> &bounds)
{
    // A good first estimate needs few rounds, and there is no use waiting for a bad one.
    constexpr int maxRounds = 64;
    for (int round = 0; round < maxRounds; ++round) {
        bool holds = true;
        const auto enforce = [&](const OffsetBound &bound) {
            const Time least = saturatingAdd(offsets[bound.from], bound.least);
            holds = holds && offsets[bound.to] >= least;
            offsets[bound.to] = std::max(offsets[bound.to], least);
        };
        std::for_each(bounds.begin(), bounds.end(), enforce);
        std::for_each(bounds.rbegin(), bounds.rend(), enforce);
        if (holds)
            return offsets;
    }
    return std::nullopt;
}

} // namespace wideshot
