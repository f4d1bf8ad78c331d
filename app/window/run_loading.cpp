#include "app/window/run_loading.h"

#include "app/saved_view/opening.h"
#include "loaders/open_run.h"
#include "model/holding_file.h"
#include "model/text.h"
#include "resources/demo_run.h"
#include "views/common/qt_text.h"

#include <QVBoxLayout>

namespace wideshot {

OpenedRun openRequested(const WindowRequest &request, const RunCache &cache, EntryUse use, Progress &progress,
                        const std::stop_token &stop)
{
    WindowRequest run = request;
    takeView(run);
    if (!run.isDemo)
        return openThroughCache(run.paths, run.alignment(), cache, use, progress, stop);
    const DemoRun demo;
    return {openRun(std::array{demo.path()}, run.alignment(), progress, stop)};
}

QWidget *makeNoticePage(Notice &notice)
{
    auto *page = new QWidget;
    (new QVBoxLayout(page))->addWidget(&notice, 0, Qt::AlignCenter);
    return page;
}

Notice::Status loadingStatus(const QString &title, const Progress &progress)
{
    const std::uint64_t done = progress.done();
    const std::uint64_t total = progress.total();
    if (progress.phase() == Progress::Phase::Indexing)
        return {Notice::tr("Indexing %1").arg(title), done, total};
    std::string amount = formatBytes(static_cast<std::int64_t>(done));
    if (total > 0)
        amount += " of " + formatBytes(static_cast<std::int64_t>(total));
    return {Notice::tr("Reading %1: %2").arg(title, plainText(amount)), done, total};
}

bool readsPipe(const std::vector<std::filesystem::path> &paths)
{
    return std::ranges::any_of(paths, [](const std::filesystem::path &path) {
        std::error_code missing;
        return path == "-" || is_other(holdingFile(path), missing);
    });
}

QString runTitle(const std::vector<std::filesystem::path> &paths)
{
    const std::filesystem::path &first = paths.front();
    if (first == "-")
        return Notice::tr("Standard input");
    // Anchor files all have much the same name.
    const bool needsFolder = first.extension() == ".otf2";
    const std::string name =
        (needsFolder ? first.parent_path().filename() / first.filename() : first.filename()).string();
    return plainText(validUtf8(paths.size() == 1 ? name : name + " and " + formatCountOf(paths.size() - 1, "other")));
}

} // namespace wideshot
