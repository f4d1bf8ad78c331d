// SPDX-License-Identifier: MIT
#pragma once

#include "collectors/mpi/module/point_to_point.h"

#include <algorithm>

namespace wideshot::mpi {

// The requests that a call may complete, as they were before it.
template <std::size_t Few>
class Awaited
{
public:
    Awaited(Call &call, int count, const MPI_Request *handles)
        : m_call(call), m_handles(handles), m_count(handles != nullptr ? std::max(count, 0) : 0)
    {
        m_before = m_handleRoom.reserve(m_count);
        std::copy_n(handles, m_count, m_before);
        if (isThreaded) [[unlikely]] {
            m_taken = m_takenRoom.reserve(m_count);
            std::transform(handles, handles + m_count, m_taken, [](MPI_Request each) { return requests.take(each); });
        }
    }

    ~Awaited()
    {
        for (int index = 0; m_taken != nullptr && index < m_count; ++index) {
            if (m_handles[index] == m_before[index])
                requests.put(m_before[index], m_taken[index]);
            else
                requests.abandon(m_call, m_taken[index]);
        }
    }

    Awaited(const Awaited &) = delete;
    Awaited &operator=(const Awaited &) = delete;

    [[nodiscard]] MPI_Status *lend(MPI_Status *statuses)
    {
        return statuses == MPI_STATUSES_IGNORE ? m_statusRoom.reserve(m_count) : statuses;
    }

    // The index may be MPI_UNDEFINED.
    void complete(int index, const MPI_Status &status, int result)
    {
        if (index < 0 || index >= m_count || !library.hasReceived(result))
            return;
        if (m_taken != nullptr) [[unlikely]]
            requests.end(m_call, m_taken[index], status, result);
        else
            requests.complete(m_call, m_before[index], status, result);
    }

    // Without indices, the statuses are those of all requests.
    void completeMany(int count, const int *indices, const MPI_Status *statuses, int result)
    {
        for (int place = 0; place < count; ++place) {
            complete(indices != nullptr ? indices[place] : place, statuses[place],
                     result == MPI_SUCCESS ? result : statuses[place].MPI_ERROR);
        }
    }

private:
    Call &m_call;
    const MPI_Request *m_handles;
    int m_count;
    MPI_Request *m_before;
    Request *m_taken = nullptr;
    Scratch<MPI_Request, Few> m_handleRoom;
    Scratch<Request, Few> m_takenRoom;
    Scratch<MPI_Status, Few> m_statusRoom;
};

// In each pair, the Test form has a flag before the status, which the Wait form lacks.
[[nodiscard]] inline bool isFlagged(const MPI_Status *)
{
    return true;
}

[[nodiscard]] inline bool isFlagged(const int *flag, const MPI_Status *)
{
    return *flag != 0;
}

struct CompleteOne
{
    static int run(Call &call, auto next, MPI_Request *request, auto... rest)
    {
        MPI_Status *&status = fromEnd<1>(rest...);
        LentStatus lent(status);
        Awaited<1> awaited(call, 1, request);
        const int result = next(request, rest...);
        if (result == MPI_SUCCESS ? isFlagged(rest...) : library.hasReceived(result))
            awaited.complete(0, *status, result);
        return result;
    }
};

// A program that has seen a request complete may free it without a wait.
struct LookAtOne
{
    static int run(Call &call, auto next, MPI_Request handle, int *flag, MPI_Status *status)
    {
        const auto look = [&](MPI_Request *, auto... rest) { return next(handle, rest...); };
        return CompleteOne::run(call, look, &handle, flag, status);
    }
};

struct CompleteAny
{
    static int run(Call &call, auto next, int count, MPI_Request *handles, int *index, auto... rest)
    {
        MPI_Status *&status = fromEnd<1>(rest...);
        LentStatus lent(status);
        Awaited<fewRequests> awaited(call, count, handles);
        const int result = next(count, handles, index, rest...);
        if (library.hasReceived(result))
            awaited.complete(*index, *status, result);
        return result;
    }
};

struct CompleteAll
{
    static int run(Call &call, auto next, int count, MPI_Request *handles, auto... rest)
    {
        Awaited<fewRequests> awaited(call, count, handles);
        MPI_Status *&statuses = fromEnd<1>(rest...);
        statuses = awaited.lend(statuses);
        const int result = next(count, handles, rest...);
        if (result == MPI_SUCCESS ? isFlagged(rest...) : library.isOfClass(result, MPI_ERR_IN_STATUS))
            awaited.completeMany(count, nullptr, statuses, result);
        return result;
    }
};

struct CompleteSome
{
    static int run(Call &call, auto next, int count, MPI_Request *handles, int *done, int *indices,
                   MPI_Status *statuses)
    {
        Awaited<fewRequests> awaited(call, count, handles);
        statuses = awaited.lend(statuses);
        const int result = next(count, handles, done, indices, statuses);
        if (result == MPI_SUCCESS || library.isOfClass(result, MPI_ERR_IN_STATUS))
            awaited.completeMany(*done, indices, statuses, result);
        return result;
    }
};

struct FreeRequest
{
    static int run(Call &call, auto next, MPI_Request *handle)
    {
        if (handle != nullptr)
            requests.abandon(call, requests.take(*handle));
        return next(handle);
    }
};

} // namespace wideshot::mpi
