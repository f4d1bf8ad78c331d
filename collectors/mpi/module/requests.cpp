// SPDX-License-Identifier: MIT
#include "collectors/mpi/module/requests.h"

namespace wideshot::mpi {

using wsrec::Record;

void Operation::writeBegin(Call &call, std::uint64_t request) const
{
    if (kind == Kind::Send)
        call.writeAtBegin<Record::Send>(peers->ranks[peer], communicator, tag, bytes, request);
    else if (request != absent && kind == Kind::Other)
        call.writeAtBegin<Record::StartRequest>(request - 1);
    else if (request != absent)
        call.writeAtBegin<Record::PostReceive>(request - 1);
}

void Operation::writeEnd(Call &call, std::uint64_t request, const MPI_Status &status, int result) const
{
    const bool hasStatus = kind == Kind::Receive;
    if (hasStatus ? !wasCancelled(status) : kind == Kind::ReceiveWithoutStatus) {
        if (const int sender = peers->worldRank(hasStatus ? status.MPI_SOURCE : peer); sender >= 0) {
            const std::uint64_t received = hasStatus && result == MPI_SUCCESS ? receivedBytes(status) + 1 : absent;
            call.writeAtEnd<Record::Receive>(sender, communicator, hasStatus ? status.MPI_TAG : tag, received, request);
            return;
        }
    }
    if (request != absent)
        call.writeAtEnd<Record::CompleteRequest>(request - 1);
}

std::uint64_t Requests::acquire()
{
    const TableLock lock;
    if (m_freeNumbers.empty())
        return ++m_lastNumber;
    const std::uint64_t number = m_freeNumbers.back();
    m_freeNumbers.pop_back();
    return number;
}

// Numbers are used again, so that they stay short. But a reader pairs an end on another thread with its start only
// later, by when that number must not have been taken again.
void Requests::release(Request &request)
{
    const TableLock lock;
    if (request.thread == &outerCall)
        m_freeNumbers.push_back(request.number);
    request.number = absent;
}

Request Requests::begin(Call &call, const Operation &operation)
{
    const Request request{operation, acquire(), &outerCall, false};
    operation.writeBegin(call, request.number);
    return request;
}

void Requests::end(Call &call, Request &request, const MPI_Status &status, int result)
{
    if (request.number == absent)
        return;
    if (request.operation.kind == Operation::Kind::Send && wasCancelled(status))
        call.writeAtEnd<Record::CancelRequest>(request.number - 1);
    else
        request.operation.writeEnd(call, request.number, status, result);
    release(request);
}

void Requests::start(Call &call, MPI_Request handle, const Operation &operation)
{
    if (library.isCompleteAtOnce(handle)) {
        operation.writeBegin(call, numberOfImmediate);
        call.writeAtEnd<Record::CompleteRequest>(numberOfImmediate - 1);
    } else {
        // Some transports have a handle of their own for all sends that are complete at once.
        abandon(call, putInto(m_requests, handle, begin(call, operation)));
    }
}

// One that is not known is a persistent collective, or is partitioned.
Request Requests::restart(Call &call, const Request &prepared)
{
    Request request = begin(call, prepared.isPersistent ? prepared.operation : Operation());
    request.isPersistent = prepared.isPersistent;
    return request;
}

void Requests::complete(Call &call, MPI_Request handle, const MPI_Status &status, int result)
{
    if (Request *request = m_requests.find(handle)) {
        end(call, *request, status, result);
        if (!request->isPersistent)
            m_requests.erase(request);
    }
}

// It may go on, but for the program it has ended.
void Requests::abandon(Call &call, Request request)
{
    if (request.number == absent)
        return;
    call.writeAtEnd<Record::CompleteRequest>(request.number - 1);
    release(request);
}

} // namespace wideshot::mpi
