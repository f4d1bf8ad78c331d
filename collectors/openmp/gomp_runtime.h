// SPDX-License-Identifier: MIT
#pragma once

#include "collectors/openmp/gomp_functions.h"

#include <array>
#include <cstdint>

namespace wideshot::openmp {

#define WIDESHOT_GOMP_ENUMERATOR(name, version, arguments, how) name,
// NOLINTNEXTLINE(readability-identifier-naming)
enum class Gomp : std::uint8_t { WIDESHOT_GOMP_FUNCTIONS(WIDESHOT_GOMP_ENUMERATOR) Count };
#undef WIDESHOT_GOMP_ENUMERATOR

// A library with libgomp's entry points. A process may have several, as each package of Python's brings its own.
struct Runtime
{
    [[nodiscard]] void *operator[](Gomp function) const { return functions[static_cast<std::size_t>(function)]; }

    std::array<void *, static_cast<std::size_t>(Gomp::Count)> functions{};
    bool hasOmpt = false;                // and so tells of everything itself
    int (*allowsCancelling)() = nullptr; // omp_get_cancellation
};

// The one that the code at this address would have called without this library.
[[nodiscard]] const Runtime &runtimeOf(const void *caller);

// The thread is about to run code of that runtime's, whose last call may not show where it came from.
void expectCallsTo(const Runtime &runtime);

} // namespace wideshot::openmp
