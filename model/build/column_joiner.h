#pragma once

#include "model/storage.h"
#include "model/types.h"

#include <absl/functional/function_ref.h>

#include <atomic>
#include <functional>
#include <limits>
#include <span>
#include <vector>

namespace wideshot {

// What becomes of the values that a snapshot takes over from the one before.
struct ValueChange
{
    std::int64_t shift = 0;
    // In place of the shift, for values from `firstRewritten` on.
    std::function<std::int64_t(std::int64_t)> rewrite;
    std::int64_t firstRewritten = std::numeric_limits<std::int64_t>::min();

    [[nodiscard]] static ValueChange renumbering(std::vector<std::uint32_t> newIds);
    [[nodiscard]] std::int64_t operator()(std::int64_t value) const { return rewrite ? rewrite(value) : value + shift; }
};

// The order of the rows of two tables, each ascending by time, as one.
struct RowMerge
{
    // Rows of `earlier` stay where they are only if they are before `keptBefore`, which is a time of `recent`'s axis.
    RowMerge(const Column &earlier, Time shift, const Column &recent,
             Time keptBefore = std::numeric_limits<Time>::max());

    std::size_t kept = 0;
    std::vector<std::size_t> rest; // positions in `earlier` or, past its size, in `recent`
};

// Makes a snapshot's columns from those of the one before, sharing the full blocks that stay the same.
// Safe from any thread.
class ColumnJoiner
{
public:
    // Full blocks go to `lasting`, and the rest to `own`. Unless `canShare`, the earlier blocks lie somewhere else.
    ColumnJoiner(Storage &lasting, Storage &own, bool canShare) : m_lasting(lasting), m_own(own), m_canShare(canShare)
    {
    }

    // The first `kept` values of `earlier`, then `count` more.
    [[nodiscard]] Column join(const Column &earlier, std::size_t kept, const ValueChange &change, std::size_t count,
                              absl::FunctionRef<std::int64_t(std::size_t)> more);
    [[nodiscard]] Column join(const Column &earlier, const ValueChange &change, const Column &recent,
                              const RowMerge &merge);
    [[nodiscard]] Column append(const Column &earlier, const ValueChange &change, const Column &recent);
    // One that the next snapshot will not take over.
    [[nodiscard]] Column pack(std::span<const std::size_t> values);

    // The full blocks of all joined columns, and those of them that had to be packed.
    [[nodiscard]] std::size_t usedBlocks() const { return m_used; }
    [[nodiscard]] std::size_t packedBlocks() const { return m_packed; }

private:
    Storage &m_lasting;
    Storage &m_own;
    bool m_canShare;
    std::atomic<std::size_t> m_used = 0;
    std::atomic<std::size_t> m_packed = 0;
};

} // namespace wideshot
