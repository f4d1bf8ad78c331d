#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

namespace wideshot {

// What kind of time a name is. Shares are stacked in this order.
enum class Category : std::uint8_t { Computation, Communication, Synchronization, Io, Gpu, Kernel, Runtime, Idle };
constexpr std::size_t categoryCount = 8;

// "computation", "I/O", "GPU" and so on.
[[nodiscard]] std::string_view categoryName(Category category);

enum class CollectiveKind : std::uint8_t {
    Barrier,
    AllToAll, // N x N: nobody can leave before all have entered
    AllToOne,
    OneToAll,
    Other
};

struct NameClass
{
    Category category = Category::Computation;
    std::optional<CollectiveKind> collective;
};

// What the name of an MPI, OpenMP, POSIX, CUDA, HIP, NCCL or Gloo call says by itself; nothing for other names.
[[nodiscard]] std::optional<NameClass> classifyName(std::string_view name);

} // namespace wideshot
