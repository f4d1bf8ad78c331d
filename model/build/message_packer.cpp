#include "model/build/message_packer.h"

#include <oneapi/tbb/parallel_for.h>

namespace wideshot {

namespace {

struct Arrival
{
    Time time = 0;
    LaneId from = 0;
    std::uint32_t position = 0;
};

MessageDetail resolve(RawDetail detail, const Arrangement &arrangement)
{
    if (detail.kind() == RawDetail::None)
        return {};
    if (detail.kind() == RawDetail::Communicator)
        return {.communicator = arrangement.communicators[detail.id()]};
    return {.name = arrangement.names[detail.id()], .endsAtNextState = detail.kind() == RawDetail::FlowToNextState};
}

// Gives each message's detail its place in the trace's list, in place of its bits.
void numberDetails(RawMessages &messages, const Arrangement &arrangement, Trace &trace)
{
    absl::flat_hash_map<std::uint32_t, std::uint32_t> places;
    for (std::vector<RawMessage> &ofLane : messages) {
        for (RawMessage &message : ofLane) {
            const auto [found, isNew] = places.try_emplace(message.detail.bits, trace.messageDetails.size());
            if (isNew)
                trace.messageDetails.push_back(resolve(message.detail, arrangement));
            message.detail.bits = found->second;
        }
    }
}

std::vector<std::vector<Arrival>> listArrivals(const RawMessages &messages)
{
    std::vector<std::size_t> counts(messages.size());
    for (const std::vector<RawMessage> &ofLane : messages) {
        for (const RawMessage &message : ofLane)
            ++counts[message.to];
    }
    std::vector<std::vector<Arrival>> arrivals(messages.size());
    for (LaneId lane = 0; lane < messages.size(); ++lane)
        arrivals[lane].reserve(counts[lane]);
    for (LaneId from = 0; from < messages.size(); ++from) {
        for (std::uint32_t position = 0; position < messages[from].size(); ++position)
            arrivals[messages[from][position].to].push_back({messages[from][position].receiveTime, from, position});
    }
    return arrivals;
}

} // namespace

void packMessages(RawMessages messages, const Arrangement &arrangement, Storage &storage, Trace &trace)
{
    numberDetails(messages, arrangement, trace);
    std::vector<std::vector<Arrival>> arrivals = listArrivals(messages);
    for (const std::vector<RawMessage> &ofLane : messages)
        trace.messageCount += ofLane.size();

    tbb::parallel_for(tbb::blocked_range<std::size_t>(0, messages.size()), [&](const auto &lanes) {
        ColumnWriter writer(storage.threadArena());
        for (std::size_t id = lanes.begin(); id < lanes.end(); ++id) {
            const std::vector<RawMessage> sent = std::move(messages[id]);
            trace.lanes[id].sends = {packColumn(writer, sent, &RawMessage::sendTime),
                                     packColumn(writer, sent, &RawMessage::to),
                                     packColumn(writer, sent, &RawMessage::receiveTime),
                                     packColumn(writer, sent, &RawMessage::bytes),
                                     packColumn(writer, sent, &RawMessage::tag),
                                     packColumn(writer, sent, [](const RawMessage &each) { return each.detail.bits; }),
                                     packColumn(writer, sent, &RawMessage::postLead)};

            std::vector<Arrival> received = std::move(arrivals[id]);
            std::ranges::stable_sort(received, {}, &Arrival::time);
            trace.lanes[id].receives = {packColumn(writer, received, &Arrival::time),
                                        packColumn(writer, received, &Arrival::from),
                                        packColumn(writer, received, &Arrival::position)};
        }
    });
}

void shiftMessages(std::span<const Time> shifts, Storage &storage, Trace &trace)
{
    const bool areAllEqual = std::ranges::adjacent_find(shifts, std::not_equal_to()) == shifts.end();
    ColumnWriter writer(storage.threadArena());
    for (Lane &lane : trace.lanes) {
        Sends &sends = lane.sends;
        lane.receives.times.shift(shifts[lane.process]);
        sends.times.shift(shifts[lane.process]);
        if (areAllEqual) {
            sends.peerTimes.shift(shifts[0]);
            continue;
        }
        sends.peerTimes.forEach(0, sends.peerTimes.size(), [&](std::size_t position, Time time) {
            writer.add(time + shifts[trace.lanes[static_cast<LaneId>(sends.peers[position])].process]);
        });
        sends.peerTimes = writer.seal();
    }
}

} // namespace wideshot
