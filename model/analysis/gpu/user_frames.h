#pragma once

#include "model/trace.h"

// The states of a PyTorch run that its user wrote, and so can look up.
namespace wideshot {

// Of PyTorch, or of Python itself.
[[nodiscard]] bool isPythonLibrary(std::string_view file);
// An annotation other than PyTorch's own, or a Python function outside PyTorch and Python's library.
[[nodiscard]] bool isUserFrame(const Name &name);
// The innermost that the path ends in or lies in; the root if there is none.
[[nodiscard]] PathId userFrameAround(const Trace &trace, PathId path);

} // namespace wideshot
