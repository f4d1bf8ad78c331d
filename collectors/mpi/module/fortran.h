// SPDX-License-Identifier: MIT
#pragma once

#include "collectors/mpi/module/call.h"

namespace wideshot::mpi {

// Fortran's bindings pass each call on to C's, where it is recorded. Some also make such calls as this for themselves.
struct Inquiry : State
{
    // Whether `caller` lies in the binding of another call.
    [[nodiscard]] static bool isMadeByBinding(const Function &function, const void *caller);
};

} // namespace wideshot::mpi
