// SPDX-License-Identifier: MIT
#pragma once

#include <string>

namespace wideshot::mpi {

// A text that the launcher gave to all ranks of this job and to no other job. With an unknown launcher, all jobs
// have the same.
[[nodiscard]] std::string jobIdentity(int worldSize);

} // namespace wideshot::mpi
