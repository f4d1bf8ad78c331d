// SPDX-License-Identifier: MIT
#pragma once

#include <string>
#include <string_view>

namespace wideshot::probe {

// Whether one of the lines of `patterns` is a demangled name, or matches it as a shell pattern. A pattern says nothing
// of the return type or an unnamed namespace at the start, and may leave out the template arguments and the parameters.
[[nodiscard]] bool matchesAnyPattern(const std::string &name, std::string_view patterns);

} // namespace wideshot::probe
