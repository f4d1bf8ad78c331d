// SPDX-License-Identifier: MIT
#pragma once

namespace wideshot::openmp {

using Outlined = void (*)(void *data);

// What to hand the runtime in place of a task's function, so that each run of it is a state. The task's data cannot
// carry that function, as the runtime copies it and writes into it. So each gets a stand-in of its own.
[[nodiscard]] Outlined recordedTask(Outlined function);

} // namespace wideshot::openmp
