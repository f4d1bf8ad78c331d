#pragma once

#include "collectors/recording/layout.h"

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

// System calls by their names, which are `write` and not `sys_write`.
namespace wideshot::tracing {

// The number as text, for a call that is newer than the build's headers.
[[nodiscard]] std::string systemCallName(std::int64_t number);
[[nodiscard]] bool isSystemCall(std::string_view name);
// Syscall, Socket or Signal.
[[nodiscard]] wsrec::NameKind kindOfSystemCall(std::string_view name);
// Whether it works on files and sockets alike, with the descriptor as its first argument.
[[nodiscard]] bool mayUseSocket(std::string_view name);
// For the few that libwideshot marks as its own, their first argument's field in their tracepoint. Null for the rest.
[[nodiscard]] const char *markedFieldOf(std::string_view name);

} // namespace wideshot::tracing
