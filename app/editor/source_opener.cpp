#include "app/editor/source_opener.h"

#include "app/editor/editor_dialog.h"
#include "app/editor/source_files.h"
#include "app/window/main_window.h"
#include "app/window/notices.h"
#include "app/window/path_dialog.h"
#include "views/common/latest_job.h"
#include "views/common/qt_text.h"
#include "views/timeline/timeline_view.h"

#include <QApplication>
#include <QMenu>

namespace wideshot {

// How far the work came.
struct SourceOpener::Outcome
{
    std::optional<SourcePlace> place;
    std::filesystem::path runFolder;
    std::optional<std::filesystem::path> file;
    bool isOpened = false;

    [[nodiscard]] static Outcome of(const SourceRequest &request, const std::stop_token &stop)
    {
        Outcome outcome{sourcePlaceOf(*request.trace, request.subject(stop), stop), folderOfRun(*request.trace)};
        if (outcome.place)
            outcome.file = findSourceFile(outcome.place->file, outcome.runFolder, rememberedMoves());
        if (!outcome.file)
            return outcome;
        QString command = chosenEditorCommand();
        if (command.isEmpty())
            command = defaultEditor().value_or(Editor()).command;
        throwIfStopped(stop);
        outcome.isOpened = !command.isEmpty();
        if (outcome.isOpened)
            startEditor(command, *outcome.file, outcome.place->line);
        return outcome;
    }

    // It says so where that is not just what was asked for.
    [[nodiscard]] QString openedText() const
    {
        QStringList lines{tr("Opened %1").arg(plainText(SourcePlace{file->native(), place->line}.text()))};
        if (place->file.starts_with('/') && *file != place->file)
            lines << tr("in place of %1").arg(plainText(place->file));
        if (place->caller)
            lines << tr("This is the source of a caller.");
        return lines.join(u'\n');
    }
};

SourceOpener::SourceOpener(NoticeStack &notices, MainWindow &window)
    : SourceReceiver(&window), m_notices(notices), m_window(window)
{
}

void SourceOpener::addEntries(QMenu &menu)
{
    menu.addSeparator();
    menu.addAction(tr("Open So&urce in Editor"), QKeySequence(Qt::CTRL | Qt::Key_U), this,
                   [this] { open(currentRequest()); })
        ->setEnabled(m_window.currentPage() != nullptr);
    menu.addAction(tr("&Choose Editor…"), this, [this] { (new EditorDialog(&m_window))->open(); });
}

// That of the view with the focus, or else the timeline's, or else that of a panel in sight.
SourceRequest SourceOpener::currentRequest() const
{
    SourceRequest best;
    int bestClaim = 0;
    for (const SourceAction *action : m_window.currentPage()->findChildren<SourceAction *>()) {
        const QWidget &view = action->view();
        const int claim = view.isAncestorOf(QApplication::focusWidget()) ? 3
                          : qobject_cast<const TimelineView *>(&view)    ? 2
                                                                         : int{view.isVisible()};
        if (SourceRequest request = action->request(); request.subject && claim > bestClaim)
            std::tie(best, bestClaim) = std::pair(std::move(request), claim);
    }
    return best;
}

void SourceOpener::open(const SourceRequest &request)
{
    Notice *notice = m_notices.add();
    if (!request.subject) {
        notice->showResult(tr("Select a state, a row or a frame first."));
        return;
    }
    notice->showProgress([] { return Notice::Status{tr("Looking for the source…")}; });
    auto *job = new LatestJob(notice);
    connect(job, &LatestJob::failed, notice, &Notice::showError);
    connect(notice, &Notice::dismissed, job, &LatestJob::cancel);
    job->start([request](const std::stop_token &stop) { return Outcome::of(request, stop); },
               [this, notice, request](const Outcome &outcome) {
                   if (outcome.isOpened) {
                       notice->showResult(outcome.openedText());
                   } else if (!outcome.place) {
                       notice->showResult(tr("The run has no source line for this or its callers.\n"
                                             "Compile with -g, or give PyTorch's profiler with_stack=True."));
                   } else {
                       notice->deleteLater();
                       outcome.file ? askForEditor(request) : askForFile(request, outcome);
                   }
               });
}

void SourceOpener::askForFile(const SourceRequest &request, const Outcome &outcome)
{
    askForPaths(m_window, tr("Where Is %1?").arg(plainText(outcome.place->file)), QFileDialog::ExistingFile,
                {outcome.runFolder / "."}, [this, request, outcome](const RunPaths &paths) {
                    rememberMove(moveBetween(outcome.place->file, outcome.runFolder, paths.front()));
                    open(request);
                });
}

void SourceOpener::askForEditor(const SourceRequest &request)
{
    auto *dialog = new EditorDialog(&m_window);
    connect(dialog, &QDialog::accepted, this, [this, request] { open(request); });
    dialog->open();
}

} // namespace wideshot
