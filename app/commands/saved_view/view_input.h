#pragma once

#include "app/commands/saved_view/saved_view.h"

// How a view gets from among the paths, or from --saved-view, to the run that it is for.
namespace wideshot {

// Takes the saved view out of the paths, if one is among them. Throws UsageError if several are.
[[nodiscard]] std::optional<std::filesystem::path> takeViewFile(std::vector<std::filesystem::path> &paths);

[[nodiscard]] bool isViewOf(const SavedView &view, const std::vector<std::filesystem::path> &paths);
// The view in the file, as it applies to the run. Where there is no run yet, the paths become those of the view's own.
// Throws LoadError.
[[nodiscard]] SavedView viewForRun(const std::filesystem::path &file, std::vector<std::filesystem::path> &paths,
                                   bool &isDemo);

// Reads the request's view, if it has one, and completes the request from it. What the options choose is taken out of
// the view. Throws LoadError, UsageError, and OutputError if the output would replace the view.
void takeSavedView(Request &request);

// On standard error, with the view's own remarks; each only once for a run.
void tellLacks(const SavedView &view, const Trace &trace, const std::vector<std::string> &lacks);

} // namespace wideshot
