// SPDX-License-Identifier: MIT
#pragma once

#include <cstdint>
#include <memory>
#include <type_traits>
#include <utility>

namespace wideshot::mpi {

// From MPI's handles, which are never 0, to plain values. It allocates only to grow, and is never destroyed: a program
// may call MPI while it exits.
template <typename Handle, typename Value>
class HandleMap
{
public:
    // It stays where it is until the next add() or erase().
    [[nodiscard]] Value *find(Handle handle)
    {
        if (m_count == 0)
            return nullptr;
        Slot &slot = slotFor(handle);
        return slot.handle != Handle{} ? &slot.value : nullptr;
    }

    // Also says whether it is new, in which case its value is any.
    std::pair<Value *, bool> add(Handle handle)
    {
        if (2 * m_count >= m_mask) [[unlikely]]
            grow();
        Slot &slot = slotFor(handle);
        const bool isNew = std::exchange(slot.handle, handle) == Handle{};
        m_count += isNew ? 1 : 0;
        return {&slot.value, isNew};
    }

    void erase(Value *value)
    {
        std::size_t hole = reinterpret_cast<Slot *>(value) - m_slots;
        for (std::size_t place = (hole + 1) & m_mask; m_slots[place].handle != Handle{}; place = (place + 1) & m_mask) {
            if (((place - homeOf(m_slots[place].handle)) & m_mask) >= ((place - hole) & m_mask))
                m_slots[std::exchange(hole, place)] = m_slots[place];
        }
        m_slots[hole].handle = Handle{};
        --m_count;
    }

private:
    struct Slot
    {
        Value value;
        Handle handle;
    };

    [[nodiscard]] std::size_t homeOf(Handle handle) const
    {
        std::uint64_t bits = 0;
        if constexpr (std::is_pointer_v<Handle>)
            bits = reinterpret_cast<std::uintptr_t>(handle);
        else
            bits = handle;
        return ((bits * 0x9E3779B97F4A7C15) >> 32) & m_mask;
    }

    Slot &slotFor(Handle handle)
    {
        std::size_t place = homeOf(handle);
        while (m_slots[place].handle != handle && m_slots[place].handle != Handle{})
            place = (place + 1) & m_mask;
        return m_slots[place];
    }

    [[gnu::noinline]] void grow()
    {
        const std::size_t oldSize = m_slots != nullptr ? m_mask + 1 : 0;
        m_mask = oldSize == 0 ? 63 : 2 * oldSize - 1;
        const std::unique_ptr<Slot[]> old(std::exchange(m_slots, new Slot[m_mask + 1]{}));
        for (std::size_t place = 0; place < oldSize; ++place) {
            if (old[place].handle != Handle{})
                slotFor(old[place].handle) = old[place];
        }
    }

    Slot *m_slots = nullptr;
    std::size_t m_mask = 0;
    std::size_t m_count = 0;
};

} // namespace wideshot::mpi
