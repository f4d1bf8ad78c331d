#pragma once

#include <absl/functional/function_ref.h>

#include <optional>
#include <string>
#include <string_view>

namespace wideshot {

// "main > solve > halo", from the names that `outwards` gives: the innermost first, and nothing after the outermost.
// A very long path keeps only its end.
[[nodiscard]] std::string pathText(absl::FunctionRef<std::optional<std::string_view>()> outwards);

} // namespace wideshot
