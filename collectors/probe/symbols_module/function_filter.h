// SPDX-License-Identifier: MIT
#pragma once

#include <string>
#include <string_view>

namespace wideshot::probe {

// Whether one of the lines of `patterns`, as a shell pattern, matches the short form of a demangled name, with or
// without its template's arguments. One with a parenthesis may match the whole name.
[[nodiscard]] bool matchesAnyPattern(const std::string &name, std::string_view patterns);

} // namespace wideshot::probe
