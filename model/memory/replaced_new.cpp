// Puts all that C++ allocates under the memory budget. The library's other forms of new and delete call these.

#include "model/memory/budget.h"
#include "model/memory/governor.h"
#include "model/memory/heap.h"
#include "model/memory/machine_memory.h"
#include "model/memory/spill_file.h"

#include <cstdlib>
#include <new>

// The sanitizers need their own.
#if !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)

namespace {

void *fromMalloc(std::size_t size, std::size_t alignment)
{
    return alignment <= __STDCPP_DEFAULT_NEW_ALIGNMENT__ ? std::malloc(size) : std::aligned_alloc(alignment, size);
}

// A full disk must not throw from here, since a hash table that fails to grow is left corrupt. So `new` goes a little
// further than a trace's pages, whose failure a load survives, and then ends the process.
void *newMemory(std::size_t size, std::size_t alignment)
{
    try {
        return wideshot::allocateWithinBudget(size, alignment, fromMalloc);
    } catch (const wideshot::SpillError &error) {
        const wideshot::MemoryBudget budget = wideshot::lastMemoryBudget();
        if (wideshot::memoryUse().anonymous() + size <= budget.withoutDisk + budget.leastMapped) {
            if (void *memory = fromMalloc(size, alignment))
                return memory;
        }
        wideshot::exitWithFault(error.what());
        throw;
    }
}

} // namespace

void *operator new(std::size_t size)
{
    return newMemory(size, __STDCPP_DEFAULT_NEW_ALIGNMENT__);
}

void *operator new(std::size_t size, std::align_val_t alignment)
{
    return newMemory(size, static_cast<std::size_t>(alignment));
}

void operator delete(void *memory) noexcept
{
    if (!wideshot::freeIfSpilled(memory))
        std::free(memory);
}

void operator delete(void *memory, std::size_t /*size*/) noexcept
{
    operator delete(memory);
}

void operator delete(void *memory, std::align_val_t /*alignment*/) noexcept
{
    operator delete(memory);
}

void operator delete(void *memory, std::size_t /*size*/, std::align_val_t /*alignment*/) noexcept
{
    operator delete(memory);
}

#endif
