#pragma once

#include "app/window/notices.h"
#include "app/window/run_window.h"

// What a run's tab and a comparison's both do while a run loads.
namespace wideshot {

// Throws as openRun() does.
[[nodiscard]] OpenedRun openRequested(const WindowRequest &request, const RunCache &cache, EntryUse use,
                                      Progress &progress, const std::stop_token &stop);
// A page with the notice in its middle.
[[nodiscard]] QWidget *makeNoticePage(Notice &notice);
[[nodiscard]] Notice::Status loadingStatus(const QString &title, const Progress &progress);

[[nodiscard]] bool readsPipe(const std::vector<std::filesystem::path> &paths);
// A short name for the run that these paths make.
[[nodiscard]] QString runTitle(const std::vector<std::filesystem::path> &paths);

} // namespace wideshot
