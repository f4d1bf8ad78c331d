#include "app/window/window_cache.h"

#include "app/commands/user_cache.h"
#include "app/window/notices.h"
#include "loaders/cache/cache_writer.h"
#include "model/text.h"
#include "views/common/qt_text.h"

#include <QMenu>
#include <QPointer>

namespace wideshot {

WindowCache::WindowCache(RunCache cache, NoticeStack &notices, QObject *parent)
    : QObject(parent), m_cache(std::move(cache)), m_notices(notices)
{
}

void WindowCache::keep(OpenedRun &run)
{
    if (!run.writer)
        return;
    auto *job = new LatestJob(this);
    job->setPriority(LatestJob::Priority::Yielding);
    job->start(
        [writer = std::move(run.writer)](const std::stop_token &stop) {
            writer->write(stop);
            return true;
        },
        [job](bool) { job->deleteLater(); });
}

void WindowCache::tellOfDamagedEntry(const QString &title)
{
    m_notices.add()->showResult(tr("The cache's index of %1 was damaged.\nThe run is read again.").arg(title));
}

void WindowCache::addClearing(QMenu &menu)
{
    const QString text = tr("Clear Cac&he");
    QAction *action = menu.addAction(text, this, &WindowCache::clear);
    const auto show = [text, action = QPointer(action)](CacheContents held) {
        if (!action)
            return;
        const QString size = held.runs == 0 ? tr("empty") : plainText(formatBytes(static_cast<qint64>(held.bytes)));
        action->setText(QStringLiteral("%1 (%2)").arg(text, size));
        action->setEnabled(held.runs > 0);
    };
    connect(&menu, &QMenu::aboutToShow, action, [this, show] {
        m_measuring.start(
            [path = m_cache.folder](const std::stop_token &) {
                const std::optional<CacheFolder> folder = CacheFolder::open(path);
                return folder ? folder->contents() : CacheContents();
            },
            show);
    });
}

void WindowCache::clear()
{
    qDeleteAll(findChildren<LatestJob *>());
    Notice *notice = m_notices.add();
    auto *job = new LatestJob(notice);
    connect(job, &LatestJob::failed, notice, &Notice::showError);
    job->start([cache = m_cache](const std::stop_token &) { return clearCache(cache); },
               [notice](const std::string &outcome) { notice->showResult(plainText(outcome)); });
}

} // namespace wideshot
