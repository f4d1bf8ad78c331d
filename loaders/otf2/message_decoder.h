#pragma once

#include "loaders/otf2/archive_context.h"

#include <map>
#include <optional>
#include <utility>

namespace wideshot::otf2 {

// Resolves the ranks and communicators in one location's messages, collectives and one-sided transfers.
class MessageDecoder
{
public:
    struct Envelope
    {
        std::uint32_t rank = 0;
        OTF2_CommRef communicator = 0;
        std::uint32_t tag = 0;
        std::uint64_t bytes = 0;
        std::optional<std::uint64_t> request;
    };
    struct Collective
    {
        TimeRange range;
        std::optional<NameId> state; // the one that it lies directly in
        OTF2_CollectiveOp operation = 0;
        OTF2_CommRef communicator = 0;
        std::uint32_t root = 0;
        std::uint64_t bytesSent = 0;
        std::uint64_t bytesReceived = 0;
    };
    struct Transfer
    {
        OTF2_RmaWinRef window = 0;
        std::uint32_t rank = 0;
        std::uint64_t bytes = 0;
        std::uint64_t matchingId = 0;
        bool isOutgoing = true;
    };

    MessageDecoder(ArchiveContext &context, LaneWriter &lane) : m_context(context), m_lane(lane) {}

    // These give false, and do nothing, if the other side is not defined.
    bool send(Time time, const Envelope &envelope);
    bool receive(Time time, const Envelope &envelope);
    bool beginTransfer(Time time, const Transfer &transfer);

    void completeTransfers(Time time, OTF2_RmaWinRef window, std::uint64_t matchingId);
    void collective(const Collective &collective);
    // Call after the location's last event.
    void finish();

private:
    struct Communicator
    {
        CommunicatorId id = 0;
        Ranks ranks;
    };
    struct OpenTransfer
    {
        Time begin = 0;
        const LaneWriter *other = nullptr;
        std::uint64_t bytes = 0;
        bool isOutgoing = true;
    };

    const Communicator &communicator(OTF2_CommRef id);
    bool write(void (LaneWriter::*side)(Time, const MessageEnd &), Time time, const Envelope &envelope);
    void write(const OpenTransfer &transfer, Time end);

    ArchiveContext &m_context;
    LaneWriter &m_lane;
    Table<Communicator> m_communicators;
    Table<std::pair<NameId, CollectiveKind>, OTF2_CollectiveOp> m_operations;
    std::multimap<std::pair<OTF2_RmaWinRef, std::uint64_t>, OpenTransfer> m_transfers;
};

// Whether it exchanges data or is a barrier; the others make and free communicators and windows.
[[nodiscard]] bool isCommunication(OTF2_CollectiveOp operation);
// "MPI_Allreduce", for an operation that isCommunication().
[[nodiscard]] std::string_view callOf(OTF2_CollectiveOp operation);

} // namespace wideshot::otf2
