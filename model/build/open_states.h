#pragma once

#include "model/problem.h"

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

namespace wideshot {

constexpr ProblemKind unmatchedLeave{"unmatched_leave", "An end had no open state to close, and was left out."};

// The states that have been entered and not left, each under a small key that its leave will give. All in O(1).
class OpenStates
{
public:
    struct Entry
    {
        std::size_t handle = 0; // the caller's
        std::uint32_t key = 0;
        std::uint32_t previousOfKey = 0; // an index + 1, or 0
        bool isClosed = false;
    };

    [[nodiscard]] bool isEmpty() const { return m_entries.empty(); }
    [[nodiscard]] std::size_t top() const { return m_entries.size() - 1; }
    [[nodiscard]] const Entry &operator[](std::size_t index) const { return m_entries[index]; }

    void open(std::uint32_t key, std::size_t handle)
    {
        if (key >= m_latestOfKey.size()) [[unlikely]]
            m_latestOfKey.resize(2 * std::size_t{key} + 1);
        // Field by field: copying a whole entry that was just put together would stall on its narrow stores.
        Entry &entry = m_entries.emplace_back();
        entry.handle = handle;
        entry.key = key;
        entry.previousOfKey = m_latestOfKey[key];
        m_latestOfKey[key] = static_cast<std::uint32_t>(m_entries.size());
    }

    // The latest of a key or, with none given, of all.
    [[nodiscard]] std::optional<std::size_t> find(std::optional<std::uint32_t> key) const
    {
        const std::size_t after = !key ? m_entries.size() : *key < m_latestOfKey.size() ? m_latestOfKey[*key] : 0;
        return after == 0 ? std::nullopt : std::optional(after - 1);
    }

    // Takes what find() gave, and gives its handle.
    std::size_t close(std::size_t index)
    {
        Entry &entry = m_entries[index];
        const std::size_t handle = entry.handle;
        m_latestOfKey[entry.key] = entry.previousOfKey;
        entry.isClosed = true;
        while (!m_entries.empty() && m_entries.back().isClosed)
            m_entries.pop_back();
        return handle;
    }

    void clear()
    {
        while (!isEmpty())
            close(top());
    }

private:
    std::vector<Entry> m_entries;
    std::vector<std::uint32_t> m_latestOfKey; // an index + 1, or 0
};

} // namespace wideshot
