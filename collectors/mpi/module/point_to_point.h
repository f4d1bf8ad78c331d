// SPDX-License-Identifier: MIT
#pragma once

#include "collectors/mpi/module/requests.h"
#include "collectors/mpi/module/scratch.h"

#include <algorithm>

namespace wideshot::mpi {

// Lends a status to a call that ignores its own.
class LentStatus
{
public:
    explicit LentStatus(MPI_Status *&status)
    {
        if (status == MPI_STATUS_IGNORE)
            status = &m_status;
    }

private:
    MPI_Status m_status{};
};

struct BlockingSend
{
    static void after(Call &call, const void *, MPI_Count count, MPI_Datatype type, int to, int tag, MPI_Comm comm)
    {
        Operation::send(count, type, to, tag, comm).writeBegin(call, absent);
    }
};

struct StartSend
{
    static void after(Call &call, const void *, MPI_Count count, MPI_Datatype type, int to, int tag, MPI_Comm comm,
                      MPI_Request *request)
    {
        requests.start(call, *request, Operation::send(count, type, to, tag, comm));
    }
};

struct PrepareSend
{
    static void after(Call &, const void *, MPI_Count count, MPI_Datatype type, int to, int tag, MPI_Comm comm,
                      MPI_Request *request)
    {
        requests.prepare(*request, Operation::send(count, type, to, tag, comm));
    }
};

struct BlockingReceive
{
    static int run(Call &call, auto next, void *buffer, auto count, MPI_Datatype type, int from, int tag, MPI_Comm comm,
                   MPI_Status *status)
    {
        LentStatus lent(status);
        const int result = next(buffer, count, type, from, tag, comm, status);
        if (library.hasReceived(result))
            Operation::receive(from, tag, comm).writeEnd(call, absent, *status, result);
        return result;
    }
};

struct StartReceive
{
    static void after(Call &call, void *, MPI_Count, MPI_Datatype, int from, int tag, MPI_Comm comm,
                      MPI_Request *request)
    {
        requests.start(call, *request, Operation::receive(from, tag, comm));
    }
};

struct PrepareReceive
{
    static void after(Call &, void *, MPI_Count, MPI_Datatype, int from, int tag, MPI_Comm comm, MPI_Request *request)
    {
        requests.prepare(*request, Operation::receive(from, tag, comm));
    }
};

// With one buffer or two. Both forms end in the source, the tag, the communicator and the status.
struct SendAndReceive
{
    static int run(Call &call, auto next, auto buffer, auto count, MPI_Datatype type, int to, int tag, auto... rest)
    {
        MPI_Status *&status = fromEnd<1>(rest...);
        LentStatus lent(status);
        const int result = next(buffer, count, type, to, tag, rest...);
        if (library.hasReceived(result)) {
            const MPI_Comm comm = fromEnd<2>(rest...);
            Operation::send(count, type, to, tag, comm).writeBegin(call, absent);
            Operation::receive(fromEnd<4>(rest...), fromEnd<3>(rest...), comm).writeEnd(call, absent, *status, result);
        }
        return result;
    }
};

// MPICH 4.0 leaves the status of this request empty, so a message from any source or with any tag stays unknown.
struct StartSendAndReceive
{
    static void after(Call &call, const void *, MPI_Count count, MPI_Datatype type, int to, int tag, auto... rest)
    {
        const MPI_Comm comm = fromEnd<2>(rest...);
        Operation::send(count, type, to, tag, comm).writeBegin(call, absent);
        Operation receive = Operation::receive(fromEnd<4>(rest...), fromEnd<3>(rest...), comm);
        const bool isKnown = receive.kind == Operation::Kind::Receive && receive.tag != MPI_ANY_TAG;
        receive.kind = isKnown ? Operation::Kind::ReceiveWithoutStatus : Operation::Kind::Other;
        requests.start(call, *fromEnd<1>(rest...), receive);
    }
};

struct MatchedProbe
{
    static void after(Call &call, int from, int tag, MPI_Comm comm, MPI_Message *message, MPI_Status *)
    {
        if (from != MPI_PROC_NULL)
            requests.putMatched(*message, requests.begin(call, Operation::receive(from, tag, comm)));
    }

    static void after(Call &call, int from, int tag, MPI_Comm comm, int *flag, MPI_Message *message, MPI_Status *status)
    {
        if (*flag != 0)
            after(call, from, tag, comm, message, status);
    }
};

struct MatchedReceive
{
    static int run(Call &call, auto next, void *buffer, auto count, MPI_Datatype type, MPI_Message *message,
                   MPI_Status *status)
    {
        const MPI_Message handle = message != nullptr ? *message : MPI_Message{};
        Request request = requests.takeMatched(handle);
        LentStatus lent(status);
        const int result = next(buffer, count, type, message, status);
        if (library.hasReceived(result))
            requests.end(call, request, *status, result);
        else
            requests.putMatched(handle, request);
        return result;
    }
};

struct StartMatchedReceive
{
    static int run(Call &call, auto next, void *buffer, auto count, MPI_Datatype type, MPI_Message *message,
                   MPI_Request *started)
    {
        const MPI_Message handle = message != nullptr ? *message : MPI_Message{};
        const Request request = requests.takeMatched(handle);
        const int result = next(buffer, count, type, message, started);
        if (result != MPI_SUCCESS)
            requests.putMatched(handle, request);
        else if (request.number != absent)
            requests.put(*started, request);
        else
            requests.start(call, *started, {});
        return result;
    }
};

// Open MPI replaces the handle of a send whose last message is still in its buffer.
struct StartPrepared
{
    static int run(Call &call, auto next, MPI_Request *handle)
    {
        return run(call, [&](int, MPI_Request *one) { return next(one); }, 1, handle);
    }

    static int run(Call &call, auto next, int count, MPI_Request *handles)
    {
        const int given = handles != nullptr ? std::max(count, 0) : 0;
        Scratch<Request, fewRequests> room;
        Request *prepared = room.reserve(given);
        std::transform(handles, handles + given, prepared, [](MPI_Request each) { return requests.take(each); });
        const int result = next(count, handles);
        for (int index = 0; index < given; ++index)
            requests.put(handles[index],
                         result == MPI_SUCCESS ? requests.restart(call, prepared[index]) : prepared[index]);
        return result;
    }
};

// A collective, a one-sided transfer or a file's, whose request comes last.
struct StartOther
{
    static void after(Call &call, auto... arguments) { requests.start(call, *fromEnd<1>(arguments...), {}); }
};

} // namespace wideshot::mpi
