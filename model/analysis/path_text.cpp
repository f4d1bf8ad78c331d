#include "model/analysis/path_text.h"

#include <fmt/format.h>

#include <vector>

namespace wideshot {

std::string pathText(absl::FunctionRef<std::optional<std::string_view>()> outwards)
{
    // Spelling out every path of a deep recursion would take the square of its depth.
    constexpr std::size_t mostNames = 256;

    std::vector<std::string_view> names;
    for (std::optional<std::string_view> name; names.size() <= mostNames && (name = outwards());)
        names.push_back(names.size() < mostNames ? *name : "…");
    return fmt::to_string(fmt::join(names.rbegin(), names.rend(), " > "));
}

} // namespace wideshot
