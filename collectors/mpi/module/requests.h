// SPDX-License-Identifier: MIT
#pragma once

#include "collectors/mpi/module/call.h"
#include "collectors/mpi/module/communicators.h"

namespace wideshot::mpi {

// One side of a message, or another operation, such as a message to nobody. It has no default values, so that an array
// of them costs nothing until it is used.
struct Operation
{
    enum class Kind : std::uint8_t { Other, Send, Receive, ReceiveWithoutStatus };

    Kind kind;
    std::uint32_t communicator;
    const Group *peers;
    int peer; // in `peers`
    int tag;
    std::uint64_t bytes; // plus one

    [[nodiscard]] static Operation send(MPI_Count count, MPI_Datatype type, int to, int tag, MPI_Comm handle)
    {
        const Communicator on = to != MPI_PROC_NULL ? communicators.find(handle) : Communicator();
        if (!on || on.peers->worldRank(to) < 0)
            return {};
        return {Kind::Send, on.id, on.peers, to, tag, library.bytesOf(count, type) + 1};
    }

    [[nodiscard]] static Operation receive(int from, int tag, MPI_Comm handle)
    {
        const Communicator on = from != MPI_PROC_NULL ? communicators.find(handle) : Communicator();
        return on ? Operation{Kind::Receive, on.id, on.peers, from, tag, absent} : Operation();
    }

    // A `request` is its number plus one.
    void writeBegin(Call &call, std::uint64_t request) const;
    // `result` says whether the message was cut.
    void writeEnd(Call &call, std::uint64_t request, const MPI_Status &status, int result) const;
};

struct Request
{
    Operation operation;
    std::uint64_t number; // plus one; absent while a persistent request is inactive
    const void *thread;   // that started it
    bool isPersistent;
};

class Requests
{
public:
    [[nodiscard]] Request begin(Call &call, const Operation &operation);
    [[nodiscard]] Request restart(Call &call, const Request &prepared);
    void end(Call &call, Request &request, const MPI_Status &status, int result);

    // These are given the handle that a call has just made.
    void start(Call &call, MPI_Request handle, const Operation &operation);
    void prepare(MPI_Request handle, const Operation &operation) { put(handle, {operation, absent, nullptr, true}); }

    // Not for a threaded program.
    void complete(Call &call, MPI_Request handle, const MPI_Status &status, int result);
    void abandon(Call &call, Request request);

    // Once MPI has freed a handle, another thread may get it at once. So a threaded program's requests are taken out
    // before a call that may free them. One that is not known is neither active nor persistent.
    [[nodiscard]] Request take(MPI_Request handle) { return takeFrom(m_requests, handle); }
    void put(MPI_Request handle, const Request &request) { putInto(m_requests, handle, request); }

    // A probe that matches a message fixes its place in the order of receives.
    [[nodiscard]] Request takeMatched(MPI_Message handle) { return takeFrom(m_matched, handle); }
    void putMatched(MPI_Message handle, const Request &request) { putInto(m_matched, handle, request); }

private:
    // It is not kept, as nothing can come between its start and its end.
    static constexpr std::uint64_t numberOfImmediate = 1;

    template <typename Handle>
    Request takeFrom(HandleMap<Handle, Request> &map, Handle handle)
    {
        const TableLock lock;
        Request *found = map.find(handle);
        if (found == nullptr)
            return {};
        const Request request = *found;
        map.erase(found);
        return request;
    }

    // Gives the request whose place it takes.
    template <typename Handle>
    Request putInto(HandleMap<Handle, Request> &map, Handle handle, const Request &request)
    {
        if (request.number == absent && !request.isPersistent)
            return {};
        const TableLock lock;
        const auto [place, isNew] = map.add(handle);
        const Request earlier = isNew ? Request() : *place;
        *place = request;
        return earlier;
    }

    [[nodiscard]] std::uint64_t acquire();
    void release(Request &request);

    HandleMap<MPI_Request, Request> m_requests;
    HandleMap<MPI_Message, Request> m_matched;
    std::vector<std::uint64_t> &m_freeNumbers = *new std::vector<std::uint64_t>; // outlives exit()
    std::uint64_t m_lastNumber = numberOfImmediate;
};

inline Requests requests;

} // namespace wideshot::mpi
