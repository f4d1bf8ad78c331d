#include "model/build/message_packer.h"

#include "model/build/sorting.h"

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
void numberDetails(RawMessages &messages, Arrangement &arrangement, Trace &trace)
{
    absl::flat_hash_map<std::uint32_t, std::uint32_t> places;
    for (const RawDetail detail : arrangement.details) {
        places.emplace(detail.bits, trace.messageDetails.size());
        trace.messageDetails.push_back(resolve(detail, arrangement));
    }
    for (std::vector<RawMessage> &ofLane : messages) {
        for (RawMessage &message : ofLane) {
            const auto [found, isNew] = places.try_emplace(message.detail.bits, trace.messageDetails.size());
            if (isNew) {
                trace.messageDetails.push_back(resolve(message.detail, arrangement));
                arrangement.details.push_back(message.detail);
            }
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

void packColumns(RawMessages messages, Storage &storage, Trace &trace)
{
    std::vector<std::vector<Arrival>> arrivals = listArrivals(messages);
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

// The lane's sends, with each time shifted as the clock that it was read from.
std::vector<RawMessage> shiftedSends(LaneId from, std::span<const Time> shifts, const Arrangement &arrangement,
                                     const Trace &trace)
{
    const Sends &sends = trace.lanes[from].sends;
    std::vector<RawMessage> messages;
    messages.reserve(sends.times.size());
    sends.times.forEach(0, sends.times.size(), [&](std::size_t position, Time time) {
        const auto to = static_cast<LaneId>(sends.peers[position]);
        const auto place = static_cast<std::uint32_t>(sends.details[position]);
        Time sendShift = shifts[trace.lanes[from].process];
        Time receiveShift = shifts[trace.lanes[to].process];
        if (const RawDetail detail = arrangement.details[place]; detail.isTransfer())
            sendShift = receiveShift = detail.isTimedBySender() ? sendShift : receiveShift;
        messages.push_back({time + sendShift,
                            sends.peerTimes[position] + receiveShift,
                            sends.postLeads[position],
                            sends.bytes[position],
                            sends.tags[position],
                            to,
                            {place}});
    });
    sortStably(messages, &RawMessage::sendTime);
    return messages;
}

} // namespace

void packMessages(RawMessages messages, Arrangement &arrangement, Storage &storage, Trace &trace)
{
    numberDetails(messages, arrangement, trace);
    for (const std::vector<RawMessage> &ofLane : messages)
        trace.messageCount += ofLane.size();
    packColumns(std::move(messages), storage, trace);
}

void shiftMessages(std::span<const Time> shifts, const Arrangement &arrangement, Storage &storage, Trace &trace)
{
    if (std::ranges::adjacent_find(shifts, std::not_equal_to()) == shifts.end()) {
        for (Lane &lane : trace.lanes) {
            for (Column *times : {&lane.sends.times, &lane.sends.peerTimes, &lane.receives.times})
                times->shift(shifts[0]);
        }
        return;
    }
    RawMessages messages(trace.lanes.size());
    tbb::parallel_for(LaneId{0}, static_cast<LaneId>(messages.size()),
                      [&](LaneId lane) { messages[lane] = shiftedSends(lane, shifts, arrangement, trace); });
    packColumns(std::move(messages), storage, trace);
}

} // namespace wideshot
