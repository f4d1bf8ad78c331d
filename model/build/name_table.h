#pragma once

#include "model/build/trace_builder.h"

#include <absl/container/flat_hash_map.h>
#include <oneapi/tbb/concurrent_vector.h>

#include <array>
#include <mutex>
#include <string_view>
#include <vector>

namespace wideshot {

// The names of a run that is being built, numbered as they come.
class NameTable
{
public:
    // Safe from any thread.
    NameId add(std::string_view text, const NameHint &hint);
    [[nodiscard]] std::string text(NameId id) const;

    // Adds the names and hints of all ranks.
    void share(Exchange &exchange);

    // Moves the names out in the order of their texts, and gives the place of each number among them.
    [[nodiscard]] std::vector<NameId> seal(std::vector<Name> &names);
    // The same, for a table that will get more.
    [[nodiscard]] std::vector<NameId> copy(std::vector<Name> &names) const;

private:
    struct Entry
    {
        Name name;                     // with the category of its hints, which classifyName() outranks
        std::optional<Category> exact; // of an exact name
    };

    [[nodiscard]] std::vector<NameId> places() const;
    [[nodiscard]] static Name classified(Entry entry);

    // By the names' hashes, so that threads seldom wait for one another.
    struct Shard
    {
        std::mutex mutex;
        absl::flat_hash_map<std::uint64_t, NameId> ids; // by hash, or the next free one; so growing reads no text
    };

    std::array<Shard, 16> m_shards;
    tbb::concurrent_vector<Entry, std::allocator<Entry>> m_entries; // its own allocator would pass the budget by
};

} // namespace wideshot
