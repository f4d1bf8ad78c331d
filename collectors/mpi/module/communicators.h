// SPDX-License-Identifier: MIT
#pragma once

#include "collectors/mpi/module/handle_map.h"
#include "collectors/mpi/module/library.h"
#include "collectors/mpi/module/table_lock.h"

#include <optional>
#include <string>
#include <vector>

namespace wideshot::mpi {

// The ranks of a group in MPI_COMM_WORLD; a process of another job has none. Equal groups share one, which is never
// freed, so a request may outlive its communicator.
struct Group
{
    std::vector<int> ranks;
    std::uint64_t hash = 0;

    [[nodiscard]] int size() const { return static_cast<int>(ranks.size()); }
    // Negative for MPI_PROC_NULL too.
    [[nodiscard]] int worldRank(int rank) const
    {
        return static_cast<unsigned>(rank) < ranks.size() ? ranks[rank] : -1;
    }
};

struct Communicator
{
    const Group *local = nullptr; // null if it is not known
    const Group *peers = nullptr; // whom its ranks name: the other side of an intercommunicator
    int rank = 0;
    std::uint32_t id = 0; // in the recording

    explicit operator bool() const { return local != nullptr; }
    [[nodiscard]] bool isInter() const { return local != peers; }
};

// How a communicator came to be. All its members take part in every construction that has the same origin and members,
// in the same order. So by counting those, each finds the same key without a message.
struct Origin
{
    const char *call = nullptr;
    std::optional<MPI_Comm> parent;
    std::uint64_t tag = 0;
};

[[nodiscard]] std::uint64_t hashOf(std::string_view text);

class Communicators
{
public:
    // Records the rank, once MPI is initialized.
    void start();

    // The handle must be valid.
    [[nodiscard]] Communicator find(MPI_Comm handle)
    {
        if (const Entry *entry = isThreaded ? nullptr : m_entries.find(handle); entry && !entry->undefined) [[likely]]
            return entry->communicator;
        return findSlowly(handle);
    }

    void add(MPI_Comm handle, const Origin &origin);
    // It asks nothing of the new handle, which need not be ready.
    void addDuplicate(MPI_Comm handle, const Origin &origin);
    void setName(MPI_Comm handle, const char *name);
    void forget(MPI_Comm handle);

    // A file's collectives have an order of their own, as if it were a duplicate of the parent.
    void addFile(MPI_File file, const Origin &origin);
    [[nodiscard]] Communicator ofFile(MPI_File file);

private:
    struct Entry
    {
        Communicator communicator;
        std::uint64_t key = 0;
        // Its label, until it is first used. By then the program has named it, if it does so.
        std::string *undefined = nullptr;
    };
    struct Identity
    {
        std::uint64_t key = 0;
        std::string label;
    };
    struct Known;

    [[gnu::noinline]] Communicator findSlowly(MPI_Comm handle);
    [[nodiscard]] Entry entryOf(MPI_Comm handle);
    [[nodiscard]] Communicator inspect(MPI_Comm handle);
    [[nodiscard]] const Group *groupOf(MPI_Comm handle, decltype(Library::commGroup) ask);
    [[nodiscard]] const Group *share(std::vector<int> ranks);
    [[nodiscard]] Identity identify(const Communicator &communicator, const Origin &origin);
    void addConstructed(MPI_Comm handle, const Communicator &communicator, const Origin &origin);
    Entry store(MPI_Comm handle, const Communicator &communicator, Identity identity);

    HandleMap<MPI_Comm, Entry> m_entries;
    HandleMap<MPI_File, Communicator> m_files; // a closed one stays until its handle is used again
    Known *m_known = nullptr;                  // null until it has started
    std::once_flag m_start;
};

inline constinit Communicators communicators;

} // namespace wideshot::mpi
