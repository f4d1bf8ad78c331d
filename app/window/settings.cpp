#include "app/window/settings.h"

#include <QFile>
#include <QSettings>
#include <QUrl>

#include <algorithm>

namespace wideshot {
namespace {

constexpr qsizetype recentLimit = 10;
constexpr auto recentKey = "recentRuns";

} // namespace

QVariant setting(const QString &key, const QVariant &fallback)
{
    return QSettings(QSettings::UserScope, "wideshot", "wideshot").value(key, fallback);
}

void setSetting(const QString &key, const QVariant &value)
{
    QSettings(QSettings::UserScope, "wideshot", "wideshot").setValue(key, value);
}

QString pathText(const std::filesystem::path &path)
{
    return QFile::decodeName(path.c_str());
}

std::filesystem::path pathOf(const QString &text)
{
    return QFile::encodeName(text).toStdString();
}

// Paths are kept as bytes, as they need not be text.
RunPaths localPaths(const QList<QUrl> &urls)
{
    RunPaths paths;
    for (const QUrl &url : urls) {
        if (url.isLocalFile())
            paths.push_back(pathOf(url.toLocalFile()));
    }
    return paths;
}

std::vector<RunPaths> recentRuns()
{
    std::vector<RunPaths> runs;
    for (const QVariant &run : setting(recentKey).toList()) {
        RunPaths paths;
        for (const QVariant &path : run.toList())
            paths.emplace_back(path.toByteArray().toStdString());
        if (!paths.empty())
            runs.push_back(std::move(paths));
    }
    return runs;
}

void addRecentRun(const RunPaths &paths)
{
    QVariantList run;
    for (const std::filesystem::path &path : paths)
        run.append(QByteArray(path.c_str()));
    QVariantList runs = setting(recentKey).toList();
    runs.removeAll(QVariant(run));
    runs.prepend(QVariant(run));
    setSetting(recentKey, runs.mid(0, recentLimit));
}

void clearRecentRuns()
{
    setSetting(recentKey, QVariantList());
}

} // namespace wideshot
