#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

// What to say of a file that is not read. Each gives a clause that begins with "it is".
namespace wideshot {

// The first in a saved view. That is no part of a run, though it may well lie in its folder.
constexpr std::string_view savedViewKey = "wideshot_view";
[[nodiscard]] bool beginsLikeSavedView(std::string_view head);

// For a format that is known by its first bytes: its name, and the way to one that is read.
[[nodiscard]] std::optional<std::string> unreadByContent(std::string_view head);
// The same for those without a signature. Only for a file that no format recognises.
[[nodiscard]] std::optional<std::string> unreadByName(const std::filesystem::path &path, std::string_view head);

// For any other. `text` is the head from its first visible byte on.
[[nodiscard]] std::string whyUnknown(std::string_view text);

} // namespace wideshot
