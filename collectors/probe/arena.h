// SPDX-License-Identifier: MIT
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <new>
#include <string_view>

namespace wideshot::probe {

// Zeroed memory that is given back all at once. The program's malloc() may be what is being recorded or interrupted.
class Arena
{
public:
    // Null if there is none left.
    [[nodiscard]] void *allocate(std::size_t size);
    template <typename Object>
    [[nodiscard]] Object *make(const Object &object)
    {
        void *memory = allocate(sizeof(Object));
        return memory != nullptr ? new (memory) Object(object) : nullptr;
    }
    // Empty if there is none left.
    [[nodiscard]] std::string_view copy(std::string_view text);
    // It may lie in its own memory.
    void release();

private:
    struct Block
    {
        Block *previous = nullptr;
        std::size_t size = 0;
    };

    Block *m_block = nullptr;
    std::size_t m_used = 0;
};

[[nodiscard]] inline std::uint64_t hashOf(const void *address)
{
    return reinterpret_cast<std::uintptr_t>(address) * 0x9E3779B97F4A7C15;
}
[[nodiscard]] std::uint64_t hashOf(std::string_view text);

// Finds entries by their member `hash`. One thread at a time adds; any may search meanwhile, and so may a forked child.
template <typename Entry>
class EntryTable
{
public:
    template <typename Test>
    [[gnu::always_inline]] Entry *find(std::uint64_t hash, const Test &isWanted) const
    {
        Slots *slots = m_slots.load(std::memory_order_acquire);
        if (slots == nullptr)
            return nullptr;
        for (std::size_t index = hash >> 32;; ++index) {
            Entry *entry = slots->at(index).load(std::memory_order_acquire);
            if (entry == nullptr || isWanted(*entry))
                return entry;
        }
    }

    // Gives its copy, or null if there is no memory.
    Entry *add(const Entry &entry, Arena &arena)
    {
        Entry *copy = makeRoom(arena) ? arena.make(entry) : nullptr;
        if (copy != nullptr)
            m_slots.load()->put(copy);
        return copy;
    }

    template <typename Visit>
    void forEach(const Visit &visit) const
    {
        Slots *slots = m_slots;
        for (std::size_t index = 0; slots != nullptr && index <= slots->mask; ++index) {
            if (Entry *entry = slots->at(index))
                visit(*entry);
        }
    }

    void clear() { m_slots = nullptr; }

private:
    // The slots follow it.
    struct Slots
    {
        std::size_t mask = 0;
        std::size_t used = 0;

        std::atomic<Entry *> &at(std::size_t index)
        {
            return reinterpret_cast<std::atomic<Entry *> *>(this + 1)[index & mask];
        }
        void put(Entry *entry)
        {
            std::size_t index = entry->hash >> 32;
            while (at(index) != nullptr)
                ++index;
            ++used;
            at(index) = entry;
        }
    };

    bool makeRoom(Arena &arena)
    {
        const Slots *old = m_slots;
        if (old != nullptr && old->used < old->mask / 3)
            return true;
        const std::size_t count = old != nullptr ? 2 * (old->mask + 1) : 64;
        void *memory = arena.allocate(sizeof(Slots) + count * sizeof(void *));
        if (memory == nullptr)
            return false;
        auto *slots = new (memory) Slots{count - 1};
        forEach([slots](Entry &entry) { slots->put(&entry); });
        m_slots = slots;
        return true;
    }

    std::atomic<Slots *> m_slots = nullptr;
};

} // namespace wideshot::probe
