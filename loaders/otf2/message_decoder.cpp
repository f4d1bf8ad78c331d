#include "loaders/otf2/message_decoder.h"

#include <fmt/format.h>

#include <array>

namespace wideshot::otf2 {

namespace {

// In the order of OTF2_CollectiveOp.
constexpr auto collectiveCalls = std::to_array<std::string_view>(
    {"MPI_Barrier", "MPI_Bcast", "MPI_Gather", "MPI_Gatherv", "MPI_Scatter", "MPI_Scatterv", "MPI_Allgather",
     "MPI_Allgatherv", "MPI_Alltoall", "MPI_Alltoallv", "MPI_Alltoallw", "MPI_Allreduce", "MPI_Reduce",
     "MPI_Reduce_scatter", "MPI_Scan", "MPI_Exscan", "MPI_Reduce_scatter_block"});

// Undefined is all ones.
std::optional<std::int64_t> knownBytes(std::uint64_t bytes)
{
    const auto count = static_cast<std::int64_t>(bytes);
    return count >= 0 ? std::optional(count) : std::nullopt;
}

// EZTrace passes on MPI_PROC_NULL, a small negative number that depends on the MPI library.
bool isNullRank(std::uint32_t rank)
{
    const auto number = static_cast<std::int32_t>(rank);
    return number < 0 && number >= -3;
}

} // namespace

bool isCommunication(OTF2_CollectiveOp operation)
{
    return operation < collectiveCalls.size();
}

std::string_view callOf(OTF2_CollectiveOp operation)
{
    return collectiveCalls.at(operation);
}

const MessageDecoder::Communicator &MessageDecoder::communicator(OTF2_CommRef id)
{
    const auto [entry, isNew] = m_communicators.try_emplace(id);
    Communicator &communicator = entry->second;
    if (isNew) {
        communicator.ranks = m_context.layout.ranks(id, m_lane);
        std::string key = fmt::format("otf2 {} {}", m_context.source.id(), id);
        if (communicator.ranks.self)
            key += fmt::format(" {}", m_lane.process->order);
        communicator.id = m_context.builder.communicator(key, m_context.definitions.communicatorLabel(id));
    }
    return communicator;
}

bool MessageDecoder::write(void (LaneWriter::*side)(Time, const MessageEnd &), Time time, const Envelope &envelope)
{
    const Communicator &channel = communicator(envelope.communicator);
    const LaneWriter *peer = channel.ranks.lane(envelope.rank);
    if (peer)
        (m_lane.*side)(time, {peer->process, channel.id, envelope.tag, knownBytes(envelope.bytes), envelope.request});
    return peer || isNullRank(envelope.rank);
}

bool MessageDecoder::send(Time time, const Envelope &envelope)
{
    return write(&LaneWriter::send, time, envelope);
}

bool MessageDecoder::receive(Time time, const Envelope &envelope)
{
    return write(&LaneWriter::receive, time, envelope);
}

void MessageDecoder::collective(const Collective &collective)
{
    const Communicator &channel = communicator(collective.communicator);
    const LaneWriter *root =
        collective.root == OTF2_COLLECTIVE_ROOT_SELF ? &m_lane : channel.ranks.lane(collective.root);
    CollectiveCall call{.begin = collective.range.begin,
                        .end = collective.range.end,
                        .communicator = channel.id,
                        .root = root ? root->process : nullptr,
                        .bytesSent = knownBytes(collective.bytesSent),
                        .bytesReceived = knownBytes(collective.bytesReceived)};

    // The call's name is the better guide: an exchange among neighbours is written as one among all.
    if (const CollectiveKind *kind = collective.state ? m_context.regions.kindOfMpiCall(*collective.state) : nullptr) {
        call.name = collective.state;
        call.kind = *kind;
    } else {
        const auto [entry, isNew] = m_operations.try_emplace(collective.operation);
        if (isNew)
            entry->second = {m_context.builder.name(callOf(collective.operation)),
                             collectiveKindOf(callOf(collective.operation))};
        std::tie(call.name, call.kind) = entry->second;
    }
    m_lane.collective(call);
}

bool MessageDecoder::beginTransfer(Time time, const Transfer &transfer)
{
    const Definitions::Window *window = m_context.definitions.windows.lookUp(transfer.window);
    const LaneWriter *other = window ? communicator(window->communicator).ranks.lane(transfer.rank) : nullptr;
    if (other) {
        m_transfers.emplace(std::pair(transfer.window, transfer.matchingId),
                            OpenTransfer{time, other, transfer.bytes, transfer.isOutgoing});
    }
    return other || isNullRank(transfer.rank);
}

void MessageDecoder::completeTransfers(Time time, OTF2_RmaWinRef window, std::uint64_t matchingId)
{
    const auto [first, last] = m_transfers.equal_range({window, matchingId});
    for (auto entry = first; entry != last; ++entry)
        write(entry->second, time);
    m_transfers.erase(first, last);
}

void MessageDecoder::finish()
{
    for (const auto &[key, transfer] : m_transfers)
        write(transfer, transfer.begin);
}

// The data leaves at the begin and arrives at the end, whichever way it goes.
void MessageDecoder::write(const OpenTransfer &transfer, Time end)
{
    const auto [here, there] = transfer.isOutgoing ? std::pair(transfer.begin, end) : std::pair(end, transfer.begin);
    m_lane.transfer(*transfer.other, transfer.isOutgoing, here, there, knownBytes(transfer.bytes));
}

} // namespace wideshot::otf2
