// SPDX-License-Identifier: MIT
#pragma once

#include <mutex>

namespace wideshot::mpi {

// Whether several threads may be in MPI at once. It is assumed until MPI_Init has said otherwise.
inline bool isThreaded = true;

// Guards the tables of communicators and requests. MPI is never called under it, as MPI may call back into the program
// under a lock of its own.
class TableLock
{
public:
    TableLock()
    {
        if (isThreaded) [[unlikely]]
            mutex().lock();
    }
    ~TableLock()
    {
        if (isThreaded) [[unlikely]]
            mutex().unlock();
    }
    TableLock(const TableLock &) = delete;
    TableLock &operator=(const TableLock &) = delete;

private:
    static std::mutex &mutex()
    {
        static constinit std::mutex one;
        return one;
    }
};

} // namespace wideshot::mpi
