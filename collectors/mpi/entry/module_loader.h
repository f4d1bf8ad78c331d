// SPDX-License-Identifier: MIT
#pragma once

namespace wideshot::mpi {

// What to call in place of `function`: a wrapper if it leads to an MPI that can be recorded, and else itself.
[[nodiscard]] void *recorded(const char *name, void *function);

} // namespace wideshot::mpi
