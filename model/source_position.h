#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace wideshot {

// The place that an instrumenter wrote into a name: "solve [{/src/heat.c} {12,1}-{40,1}]".
struct SourcePosition
{
    std::string_view before;
    std::string_view file;
    std::uint32_t line = 0; // 0 if there is none
    std::string_view after;
};

[[nodiscard]] std::optional<SourcePosition> sourcePositionIn(std::string_view name);
// The same of a Python frame as PyTorch names it: "train.py(42): step".
[[nodiscard]] std::optional<SourcePosition> pythonPositionIn(std::string_view name);

} // namespace wideshot
