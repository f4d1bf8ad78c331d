#include "views/timeline/arrows.h"

#include "views/common/view_state.h"
#include "views/timeline/time_buckets.h"

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <bit>
#include <cmath>

namespace wideshot {
namespace {

// Beyond this many in sight, messages are only counted, so that a frame's cost stays bounded.
constexpr std::size_t mostListed = 30'000;
constexpr std::size_t mostArrows = 1600;
constexpr std::size_t mostSelected = 500;
// The share of the picture that arrows may cover.
constexpr double mostInk = 0.06;
// Up to this many lanes out of sight are searched for arrows that merely pass through the picture.
constexpr std::size_t mostPassingLanes = 512;

// The part of the line inside the rectangle.
std::optional<QLineF> clipped(const QLineF &line, const QRectF &bounds)
{
    double first = 0;
    double last = 1;
    const auto limit = [&](double start, double step, double low, double high) {
        if (step == 0)
            return start >= low && start <= high;
        first = std::max(first, std::min((low - start) / step, (high - start) / step));
        last = std::min(last, std::max((low - start) / step, (high - start) / step));
        return first <= last;
    };
    if (!limit(line.x1(), line.dx(), bounds.left(), bounds.right()) ||
        !limit(line.y1(), line.dy(), bounds.top(), bounds.bottom()))
        return std::nullopt;
    return QLineF(line.pointAt(first), line.pointAt(last));
}

class ArrowPlanner
{
public:
    ArrowPlanner(const ViewState &state, const LaneLayout &layout, int scroll, const TimeAxis &axis)
        : m_state(state), m_trace(*state.trace), m_layout(layout), m_scroll(scroll), m_axis(axis),
          m_rows(layout.visibleRows(scroll))
    {
        std::erase_if(m_rows, [](const PlacedRow &placed) { return placed.row->isHeader; });
    }

    [[nodiscard]] Arrows plan()
    {
        Arrows result{.isSubdued = m_state.hits != nullptr || m_state.showsCriticalPath};
        if (m_state.showsMessages && m_trace.messageCount > 0)
            planAll(result);
        planSelected(result);
        return result;
    }

private:
    struct Listed
    {
        LaneId from;
        LaneId to;
        std::size_t position;
        Time sendTime;
        Time receiveTime;
    };

    void planAll(Arrows &result)
    {
        result.messageCount = countSends();
        if (result.messageCount <= mostListed && listMessages()) {
            result.messageCount = m_listed.size();
            for (const double bucketWidth : {1.5, 8.0, 32.0}) {
                if (auto arrows = bundle(bucketWidth)) {
                    result.arrows = std::move(*arrows);
                    return;
                }
                if (wouldBuryThinRows())
                    break;
            }
        }
        result.isTooDense = true;
        result.messageCount = std::max<std::uint64_t>(result.messageCount, m_listed.size());
        for (const PlacedRow &placed : m_rows)
            addBursts(placed, result.bursts);
    }

    // Bundles that stay within a process, as launches of kernels do, show no pattern that is worth hiding its lanes
    // for.
    [[nodiscard]] bool wouldBuryThinRows() const
    {
        return std::ranges::all_of(m_listed, [this](const Listed &listed) {
            return m_trace.lanes[listed.from].process == m_trace.lanes[listed.to].process &&
                   m_layout.isThin(m_layout.rowOf(listed.to)->height);
        });
    }

    [[nodiscard]] std::uint64_t countSends() const
    {
        std::uint64_t count = 0;
        for (const PlacedRow &placed : m_rows) {
            for (const LaneId lane : placed.row->lanes) {
                const Column &times = m_trace.lanes[lane].sends.times;
                count += times.lowerBound(m_axis.range().end) - times.lowerBound(m_axis.range().begin);
            }
        }
        return count;
    }

    // -1 above the picture, 0 in it, 1 below it.
    [[nodiscard]] int sideOf(const Row &row) const
    {
        const PlacedRow placed = m_layout.place(row, m_scroll);
        if (placed.visibleTop < placed.visibleBottom)
            return 0;
        return placed.top >= m_layout.height() ? 1 : -1;
    }

    // False if there are too many.
    bool listMessages()
    {
        std::size_t lanesInSight = 0;
        for (const PlacedRow &placed : m_rows)
            lanesInSight += placed.row->lanes.size();
        if (m_layout.lanes().size() - lanesInSight <= mostPassingLanes)
            return std::ranges::all_of(m_layout.lanes(), [this](LaneId lane) { return listSends(lane); });
        return std::ranges::all_of(m_rows, [this](const PlacedRow &placed) {
            return std::ranges::all_of(placed.row->lanes,
                                       [this](LaneId lane) { return listSends(lane) && listReceives(lane); });
        });
    }

    bool listSends(LaneId lane)
    {
        const Sends &sends = m_trace.lanes[lane].sends;
        const int side = sideOf(*m_layout.rowOf(lane));
        forEachSendTouching(m_trace, lane, m_axis.range(), [&](std::size_t position) {
            const auto peer = static_cast<LaneId>(sends.peers[position]);
            const Row *row = m_layout.rowOf(peer);
            if (row != nullptr && (side == 0 || sideOf(*row) != side))
                m_listed.push_back({lane, peer, position, sends.times[position], sends.peerTimes[position]});
            return ++m_visited <= 4 * mostListed && m_listed.size() <= mostListed;
        });
        return m_visited <= 4 * mostListed && m_listed.size() <= mostListed;
    }

    // Those from lanes out of sight.
    bool listReceives(LaneId lane)
    {
        const Receives &receives = m_trace.lanes[lane].receives;
        const std::size_t last = receives.times.lowerBound(m_axis.range().end);
        for (std::size_t index = receives.times.lowerBound(m_axis.range().begin); index < last; ++index) {
            const auto peer = static_cast<LaneId>(receives.peers[index]);
            const Row *row = m_layout.rowOf(peer);
            if (row != nullptr && sideOf(*row) != 0) {
                const auto position = static_cast<std::size_t>(receives.positions[index]);
                m_listed.push_back(
                    {peer, lane, position, m_trace.lanes[peer].sends.times[position], receives.times[index]});
            }
            if (m_listed.size() > mostListed)
                return false;
        }
        return true;
    }

    // Nothing if the arrows would still be too many.
    [[nodiscard]] std::optional<std::vector<Arrow>> bundle(double bucketWidth) const
    {
        const TimeBuckets buckets(m_axis, bucketWidth * m_layout.pixelRatio());
        absl::flat_hash_map<std::tuple<const Row *, const Row *, Time, Time, bool>, std::size_t> places;
        std::vector<Arrow> bundles;
        std::vector<QPointF> sums; // of the x of sends and receives
        for (const Listed &listed : m_listed) {
            const auto [place, isNew] = places.try_emplace(
                {m_layout.rowOf(listed.from), m_layout.rowOf(listed.to), buckets.around(listed.sendTime).begin,
                 buckets.around(listed.receiveTime).begin, listed.receiveTime < listed.sendTime},
                bundles.size());
            if (isNew && bundles.size() == mostArrows)
                return std::nullopt;
            if (isNew) {
                bundles.push_back(arrowOf(message(m_trace, listed.from, listed.position)));
                sums.emplace_back();
            } else {
                addTo(bundles[place->second], listed);
            }
            sums[place->second] += QPointF(m_axis.exactX(listed.sendTime), m_axis.exactX(listed.receiveTime));
        }

        std::vector<Arrow> arrows;
        double ink = 0;
        for (std::size_t index = 0; index < bundles.size(); ++index) {
            Arrow &arrow = bundles[index];
            const QPointF mean = sums[index] / static_cast<double>(arrow.count);
            if (!placeArrow(arrow, mean.x(), mean.y()))
                continue;
            ink += (arrow.line.length() + 8 * m_layout.pixelRatio()) * m_layout.pixelRatio();
            arrows.push_back(arrow);
        }
        if (ink > mostInk * m_axis.width() * m_layout.height())
            return std::nullopt;
        return arrows;
    }

    [[nodiscard]] static Arrow arrowOf(const Message &message)
    {
        const auto [begin, end] = std::minmax(message.sendTime, message.receiveTime);
        return {.first = message, .bytes = message.bytes, .span = {begin, end}};
    }

    void addTo(Arrow &arrow, const Listed &listed) const
    {
        ++arrow.count;
        addBytes(arrow.bytes, m_trace.lanes[listed.from].sends.bytes[listed.position]);
        arrow.span = {std::min({arrow.span.begin, listed.sendTime, listed.receiveTime}),
                      std::max({arrow.span.end, listed.sendTime, listed.receiveTime})};
    }

    [[nodiscard]] double endY(const Row &row, const Message &message, bool isSend) const
    {
        const PlacedRow placed = m_layout.place(row, m_scroll);
        std::optional<State> state;
        if (row.depths > 1)
            state = isSend ? sendingState(m_trace, message) : receivingState(m_trace, message);
        const Strip band = state ? m_layout.bandOf(placed, *state) : m_layout.firstBandOf(placed);
        return band.top + band.height / 2.0;
    }

    // False if none of it is in sight.
    bool placeArrow(Arrow &arrow, double sendX, double receiveX) const
    {
        const Row *from = m_layout.rowOf(arrow.first.from);
        const Row *to = m_layout.rowOf(arrow.first.to);
        if (from == nullptr || to == nullptr)
            return false;
        QLineF line(sendX, endY(*from, arrow.first, true), receiveX, endY(*to, arrow.first, false));
        QRectF bounds(0, 0, m_axis.width(), m_layout.height());
        const double fold = m_layout.pinnedHeight();
        // No arrow may seem to end on a pinned lane because its own has scrolled behind that.
        if (!from->isPinned && !to->isPinned)
            bounds.setTop(fold);
        else if (!from->isPinned)
            line.setP1({line.x1(), std::max(line.y1(), fold)});
        else if (!to->isPinned)
            line.setP2({line.x2(), std::max(line.y2(), fold)});
        const std::optional<QLineF> inSight = clipped(line, bounds);
        arrow.line = inSight.value_or(QLineF());
        arrow.hasHead = bounds.contains(line.p2());
        return inSight.has_value();
    }

    void addBursts(const PlacedRow &placed, std::vector<Burst> &bursts) const
    {
        const Strip band = m_layout.firstBandOf(placed);
        // In the gap below the states, so that it hides none.
        const int height = m_layout.pixels(band.height >= m_layout.pixels(14) ? 2 : 1);
        if (m_layout.isThin(band.height) || band.bottom() < placed.visibleTop ||
            band.bottom() + height > placed.visibleBottom)
            return;
        const auto firstOfRow = static_cast<std::ptrdiff_t>(bursts.size());
        const auto add = [&](TimeRange bucket, std::size_t, std::size_t count) {
            auto burst = std::lower_bound(bursts.begin() + firstOfRow, bursts.end(), bucket.begin,
                                          [](const Burst &each, Time time) { return each.range.begin < time; });
            if (burst == bursts.end() || burst->range != bucket)
                burst = bursts.insert(burst, {.row = placed.row, .range = bucket});
            burst->count += count;
            const int width = m_layout.pixels(std::min(12.0, 2 + std::log2(static_cast<double>(burst->count))));
            const int left = static_cast<int>((m_axis.x(bucket.begin) + m_axis.x(bucket.end) - width) / 2);
            burst->rect = {std::max(0, std::min(left, m_axis.columnCount() - width)), band.bottom(), width, height};
        };
        const TimeBuckets buckets(m_axis, m_layout.pixels(20));
        for (const LaneId lane : placed.row->lanes)
            buckets.forEach(m_trace.lanes[lane].sends.times, m_axis.range(), add);
    }

    void planSelected(Arrows &result) const
    {
        const auto add = [&](const Message &message) {
            Arrow arrow = arrowOf(message);
            arrow.isSelected = true;
            if (placeArrow(arrow, m_axis.exactX(message.sendTime), m_axis.exactX(message.receiveTime)))
                result.arrows.push_back(arrow);
        };
        if (const auto *message = std::get_if<Message>(&m_state.selection))
            add(*message);
        const auto *state = std::get_if<State>(&m_state.selection);
        if (state == nullptr || !m_state.showsMessages)
            return;
        const auto addAll = [&](auto messagesIn, const Column &times, auto messageAt) {
            const std::vector<Message> messages = messagesIn(m_trace, *state, mostSelected);
            if (messages.size() < mostSelected) {
                std::ranges::for_each(messages, add);
                return;
            }
            const std::size_t first = times.lowerBound(std::max(state->begin, m_axis.range().begin));
            const std::size_t last = times.lowerBound(std::min(state->end, m_axis.range().end), first, times.size());
            // Where even those in sight are too many, every n-th shows where they go.
            const std::size_t step = (std::max(first, last) - first) / mostSelected + 1;
            result.isSelectionThinned = result.isSelectionThinned || step > 1;
            for (std::size_t position = first; position < last; position += step)
                add(messageAt(m_trace, state->lane, position));
        };
        addAll(messagesSentIn, m_trace.lanes[state->lane].sends.times, message);
        addAll(messagesReceivedIn, m_trace.lanes[state->lane].receives.times, receivedMessage);
    }

    const ViewState &m_state;
    const Trace &m_trace;
    const LaneLayout &m_layout;
    int m_scroll;
    const TimeAxis &m_axis;
    std::vector<PlacedRow> m_rows;
    std::vector<Listed> m_listed;
    std::size_t m_visited = 0;
};

} // namespace

Arrows layOutArrows(const ViewState &state, const LaneLayout &layout, int scroll, const TimeAxis &axis)
{
    return ArrowPlanner(state, layout, scroll, axis).plan();
}

} // namespace wideshot
