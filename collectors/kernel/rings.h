#pragma once

#include "collectors/control/descriptor.h"
#include "collectors/recording/target.h"

#include <memory>
#include <vector>

namespace wideshot::tracing {

// Whole records, as one ring held them.
struct Chunk
{
    std::size_t ring = 0;
    std::unique_ptr<char[]> bytes;
    std::size_t size = 0;
};

// The memory that the kernel writes all events of one CPU to.
class Ring
{
public:
    // False where it cannot be mapped. Throws RecordError.
    Ring(int cpu, std::size_t size);

    explicit operator bool() const { return m_mapping != nullptr; }
    [[nodiscard]] int cpu() const { return m_cpu; }
    // Readable once a good part has filled.
    [[nodiscard]] int descriptor() const { return m_owner.get(); }
    // Copies what is there, and gives its room back.
    [[nodiscard]] Chunk take();

private:
    struct Unmap
    {
        std::size_t size;
        void operator()(char *mapping) const;
    };

    int m_cpu;
    UniqueDescriptor m_owner;
    std::unique_ptr<char, Unmap> m_mapping;
};

// One for each CPU that is online, as large as is useful and allowed. Throws RecordError.
[[nodiscard]] std::vector<Ring> mapRings(const Target &target);

} // namespace wideshot::tracing
