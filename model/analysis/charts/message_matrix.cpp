#include "model/analysis/charts/message_matrix.h"

#include "model/message_scope.h"
#include "model/progress.h"
#include "model/thread_lanes.h"

#include <oneapi/tbb/enumerable_thread_specific.h>
#include <oneapi/tbb/parallel_for.h>

#include <array>
#include <bit>

namespace wideshot {

namespace {

std::vector<LaneId> matrixLanes(const Trace &trace, std::span<const Traffic> pairs)
{
    std::vector<bool> isInPair(trace.lanes.size());
    for (const Traffic &pair : pairs)
        isInPair[pair.from] = isInPair[pair.to] = true;
    std::vector<LaneId> lanes;
    for (const Process &process : trace.processes) {
        const std::size_t before = lanes.size();
        std::ranges::copy_if(process.lanes(), std::back_inserter(lanes), [&](LaneId lane) {
            return isInPair[lane] || !trace.lanes[lane].sends.times.isEmpty() ||
                   !trace.lanes[lane].receives.times.isEmpty();
        });
        // A launcher that was only sampled or watched is no rank.
        const bool isBystander =
            std::ranges::any_of(process.lanes(), [&](LaneId lane) { return trace.lanes[lane].thread.has_value(); }) &&
            std::ranges::none_of(process.lanes(),
                                 [&](LaneId lane) { return !trace.lanes[lane].thread && holdsStates(trace, lane); });
        if (lanes.size() == before && process.laneCount > 0 && !isBystander)
            lanes.push_back(process.firstLane);
    }
    return lanes;
}

std::vector<Bin> sizeBins(const Trace &trace, const MessageScope &messages, const std::stop_token &stop)
{
    constexpr std::size_t widths = 64;
    using ByBitWidth = std::array<Bin, widths>;
    tbb::enumerable_thread_specific<ByBitWidth> threads;
    tbb::parallel_for(LaneId{0}, static_cast<LaneId>(trace.lanes.size()), [&](LaneId from) {
        throwIfStopped(stop);
        messages.forEachSend(from, [&sums = threads.local()](const MessageScope::Send &send) {
            if (send.bytes < 0)
                return;
            Bin &bin = sums[std::bit_width(static_cast<std::uint64_t>(send.bytes))];
            ++bin.count;
            bin.sum = saturatingAdd(bin.sum, send.bytes);
        });
    });
    std::vector<Bin> bins;
    for (std::size_t width = 0; width < widths; ++width) {
        const std::int64_t low = width == 0 ? 0 : std::int64_t{1} << (width - 1);
        Bin bin{{low, std::max<std::int64_t>(1, saturatingAdd(low, low))}};
        for (const ByBitWidth &sums : threads) {
            bin.count += sums.at(width).count;
            bin.sum = saturatingAdd(bin.sum, sums.at(width).sum);
        }
        if (bin.count > 0 || !bins.empty())
            bins.push_back(bin);
    }
    while (!bins.empty() && bins.back().count == 0)
        bins.pop_back();
    return bins;
}

class SlowestSend
{
public:
    void offer(LaneId from, const MessageScope::Send &send)
    {
        if (!m_send || send.flight > m_send->flight) {
            m_from = from;
            m_send = send;
        }
    }
    [[nodiscard]] std::optional<Message> found(const Trace &trace) const
    {
        return m_send ? std::optional(message(trace, m_from, m_send->position)) : std::nullopt;
    }

private:
    LaneId m_from = 0;
    std::optional<MessageScope::Send> m_send;
};

} // namespace

MessageMatrix messageMatrix(const Trace &trace, const Scope &scope, const NameSet *names, const std::stop_token &stop)
{
    MessageMatrix matrix;
    matrix.pairs = traffic(trace, scope, names, stop);
    matrix.lanes = matrixLanes(trace, matrix.pairs);
    matrix.sizes = sizeBins(trace, MessageScope(trace, scope, names), stop);
    for (const Traffic &pair : matrix.pairs)
        matrix.count += pair.count;
    matrix.unsizedCount = matrix.count;
    for (const Bin &bin : matrix.sizes)
        matrix.unsizedCount -= bin.count;
    return matrix;
}

std::optional<std::int64_t> amountOf(const Traffic &pair, MatrixAmount amount)
{
    if (amount == MatrixAmount::Count)
        return static_cast<std::int64_t>(pair.count);
    return amount == MatrixAmount::Bytes ? pair.bytes : pair.time;
}

MatrixWindow MatrixWindow::within(int laneCount) const
{
    const int side = std::min(std::max(size, 2), laneCount);
    return {std::clamp(firstRow, 0, laneCount - side), std::clamp(firstColumn, 0, laneCount - side), side};
}

MatrixCells::MatrixCells(std::shared_ptr<const MessageMatrix> of, MatrixAmount shown, MatrixWindow wanted,
                         int mostCells)
    : matrix(std::move(of)), amount(shown), window(wanted.within(static_cast<int>(matrix->lanes.size()))),
      side(window.size)
{
    while (side > std::max(mostCells, 1)) {
        lanesPerCell *= 2;
        side = (side + 1) / 2;
    }
    cells.resize(static_cast<std::size_t>(side) * side);
    if (cells.empty())
        return;
    std::vector<int> rowOfLane(matrix->lanes.back() + 1, -1);
    std::vector<int> columnOfLane = rowOfLane;
    for (int place = 0; place < window.size; ++place) {
        rowOfLane[matrix->lanes[window.firstRow + place]] = place / lanesPerCell;
        columnOfLane[matrix->lanes[window.firstColumn + place]] = place / lanesPerCell;
    }
    for (const Traffic &pair : matrix->pairs) {
        if (rowOfLane[pair.from] < 0 || columnOfLane[pair.to] < 0)
            continue;
        Cell &cell = cells[(static_cast<std::size_t>(rowOfLane[pair.from]) * side) + columnOfLane[pair.to]];
        const std::optional<std::int64_t> value = amountOf(pair, amount);
        ++cell.pairCount;
        cell.unknownCount += value ? 0 : 1;
        if (cell.greatest == nullptr || value > amountOf(*cell.greatest, amount))
            cell.greatest = &pair;
    }
}

std::optional<Message> slowestMessage(const Trace &trace, TimeRange range, LaneId from, LaneId to)
{
    SlowestSend slowest;
    MessageScope(trace, {range, {from}}).forEachSend(from, [&](const MessageScope::Send &send) {
        if (send.to == to)
            slowest.offer(from, send);
    });
    return slowest.found(trace);
}

std::optional<Message> slowestMessage(const Trace &trace, const Scope &scope, ValueRange sizes,
                                      const std::stop_token &stop)
{
    const MessageScope messages(trace, scope);
    SlowestSend slowest;
    for (LaneId from = 0; from < trace.lanes.size(); ++from) {
        throwIfStopped(stop);
        messages.forEachSend(from, [&](const MessageScope::Send &send) {
            if (sizes.contains(send.bytes))
                slowest.offer(from, send);
        });
    }
    return slowest.found(trace);
}

} // namespace wideshot
