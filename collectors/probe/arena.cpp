// SPDX-License-Identifier: MIT
#include "collectors/probe/arena.h"

#include <sys/mman.h>

#include <algorithm>
#include <functional>

namespace wideshot::probe {

void *Arena::allocate(std::size_t size)
{
    constexpr std::size_t alignment = alignof(std::max_align_t);
    constexpr std::size_t smallestBlock = 65536;

    size = (size + alignment - 1) / alignment * alignment;
    if (m_block == nullptr || m_block->size - m_used < size) {
        const std::size_t blockSize = std::max(size + sizeof(Block), m_block ? m_block->size * 2 : smallestBlock);
        void *memory = mmap(nullptr, blockSize, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        if (memory == MAP_FAILED)
            return nullptr;
        m_block = new (memory) Block{m_block, blockSize};
        // A child that is forked in between must not get memory that is in use.
        std::atomic_signal_fence(std::memory_order_seq_cst);
        m_used = sizeof(Block);
    }
    m_used += size;
    return reinterpret_cast<char *>(m_block) + m_used - size;
}

std::string_view Arena::copy(std::string_view text)
{
    auto *memory = static_cast<char *>(allocate(text.size()));
    return memory != nullptr ? std::string_view(memory, text.copy(memory, text.size())) : std::string_view();
}

void Arena::release()
{
    for (Block *block = m_block; block != nullptr;) {
        const Block last = *block;
        munmap(block, last.size);
        block = last.previous;
    }
}

std::uint64_t hashOf(std::string_view text)
{
    return std::hash<std::string_view>()(text);
}

} // namespace wideshot::probe
