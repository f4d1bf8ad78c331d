#pragma once

#include <QStringList>
#include <QVariant>

#include <filesystem>
#include <span>
#include <vector>

// What the window remembers from one start to the next.
namespace wideshot {

[[nodiscard]] QVariant setting(const QString &key, const QVariant &fallback = {});
void setSetting(const QString &key, const QVariant &value);

[[nodiscard]] QString pathText(const std::filesystem::path &path);
[[nodiscard]] std::filesystem::path pathOf(const QString &text);

using RunPaths = std::vector<std::filesystem::path>;

// Of those that are files.
[[nodiscard]] RunPaths localPaths(const QList<QUrl> &urls);

// The latest first.
[[nodiscard]] std::vector<RunPaths> recentRuns();
void addRecentRun(const RunPaths &paths);
void clearRecentRuns();

} // namespace wideshot
