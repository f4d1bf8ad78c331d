#pragma once

#include "app/commands/saved_view/saved_view.h"

// The .wsview format, which docs/saved-views.md describes.
namespace wideshot {

constexpr std::string_view viewSuffix = ".wsview";
constexpr int viewVersion = 1;

// By its content. A damaged one is known by its suffix.
[[nodiscard]] bool isViewFile(const std::filesystem::path &path);

// Throws LoadError, which names the file, the line and the cause.
[[nodiscard]] SavedView readView(const std::filesystem::path &file);
// As if the file held this text.
[[nodiscard]] SavedView parseView(std::string_view text, const std::filesystem::path &file);

// Its paths lead from the file's folder; without a file, they are absolute.
[[nodiscard]] std::string viewText(const SavedView &view, const std::filesystem::path &file = {});
// Whole or not at all. Throws OutputError.
void writeView(const SavedView &view, const std::filesystem::path &file);

// The one that the paths in the file lead from.
[[nodiscard]] std::filesystem::path folderOfView(const std::filesystem::path &file);

} // namespace wideshot
