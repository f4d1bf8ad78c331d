#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// The kernel's tracepoints, named as `GROUP:NAME`. Where tracefs is not mounted, root reads them from a mount that is
// attached nowhere, which no other process sees and which ends with this one.
namespace wideshot::tracefs {

// Why they cannot be read and what would help, as a clause without a full stop. Empty if they can.
[[nodiscard]] const std::string &obstacle();

// The `config` of a PERF_TYPE_TRACEPOINT event.
[[nodiscard]] std::optional<std::uint64_t> idOf(std::string_view tracepoint);
// The description of its fields, for libtraceevent. Empty if there is none.
[[nodiscard]] std::string formatOf(std::string_view tracepoint);
// Of a file such as `uprobe_events`, for this process.
[[nodiscard]] std::string pathOf(std::string_view name);
// Sorted.
[[nodiscard]] std::vector<std::string> tracepoints();

} // namespace wideshot::tracefs
