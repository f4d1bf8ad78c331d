// SPDX-License-Identifier: MIT
#pragma once

#include <cstddef>
#include <optional>

// The MPI_ and PMPI_ symbols of libwideshot.so. Each only jumps on, with the caller's registers and stack as they
// are, so it fits any MPI's types. Until it is given a target, it asks wideshotMpiResolve() at each call.
namespace wideshot::mpi {

struct Trampoline
{
    std::size_t index = 0;

    [[nodiscard]] static std::optional<Trampoline> at(const void *address);
    [[nodiscard]] const char *name() const;
    void setTarget(void *target) const;
};

} // namespace wideshot::mpi

extern "C" [[gnu::visibility("hidden")]] void *wideshotMpiResolve(std::size_t trampoline, const void *caller);
