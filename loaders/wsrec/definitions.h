#pragma once

#include "loaders/wsrec/roster.h"

namespace wideshot::wsrec {

// Its memory depends on how many ids there are, whatever they are.
template <typename Entry>
class IdTable
{
public:
    void set(std::uint64_t id, Entry entry)
    {
        constexpr std::size_t headroom = 64;
        if (id >= m_dense.size() && id < 2 * ++m_count + headroom)
            m_dense.resize(id + 1);
        if (id < m_dense.size())
            m_dense[id] = std::move(entry);
        else
            m_sparse[id] = std::move(entry);
    }

    // Valid until the next set().
    [[nodiscard]] const Entry *find(std::uint64_t id) const
    {
        if (id < m_dense.size() && m_dense[id]) [[likely]]
            return &*m_dense[id];
        const auto found = m_sparse.find(id);
        return found != m_sparse.end() ? &found->second : nullptr;
    }

private:
    std::vector<std::optional<Entry>> m_dense;
    absl::flat_hash_map<std::uint64_t, Entry> m_sparse;
    std::size_t m_count = 0;
};

struct NameDefinition
{
    NameId id = 0;
    CollectiveKind collective = CollectiveKind::Other;
};

[[nodiscard]] NameDefinition defineName(TraceBuilder &builder, FileKind definer, NameKind kind, std::string_view text,
                                        NameHint hint);
// As kernelGroupName() has it; empty for a kind that is no group.
[[nodiscard]] std::string_view kernelGroupOf(NameKind kind);

// What the ids of a file stand for. Thread files share those of their Program file.
struct Definitions
{
    struct CommunicatorRecord
    {
        std::uint64_t id = 0;
        std::uint32_t members = 0;
        std::string key;
        std::string label;
    };

    IdTable<NameDefinition> names;
    IdTable<CounterDefinition> counters;
    IdTable<CommunicatorId> communicators;
    Job *job = nullptr;

    // These wait until all Program files have been read, as only together they tell the jobs.
    std::optional<RankRecord> newRank;
    std::vector<CommunicatorRecord> newCommunicators;

    void settleCommunicators(TraceBuilder &builder, const SourceWriter &source, const RecordedProcess &process);
};

} // namespace wideshot::wsrec
