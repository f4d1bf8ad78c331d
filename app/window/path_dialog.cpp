#include "app/window/path_dialog.h"

#include <algorithm>

namespace wideshot {
namespace {

bool hasNameOfRecording(const std::filesystem::path &path)
{
    return (path / "").parent_path().extension() == ".wsrec";
}

// Takes a recording, where a plain dialog would go into it. Without Q_OBJECT, so that the desktop's own is still used.
class RunFilesDialog : public QFileDialog
{
public:
    RunFilesDialog(QWidget *parent, const QString &title, const QString &start) : QFileDialog(parent, title, start)
    {
        // Queued, as the dialog goes on with the folder after it has told of it.
        connect(this, &QFileDialog::directoryEntered, this, &RunFilesDialog::takeIfRecording, Qt::QueuedConnection);
    }

    [[nodiscard]] RunPaths chosen() const { return m_entered ? RunPaths{*m_entered} : localPaths(selectedUrls()); }

    void accept() override
    {
        const RunPaths paths = chosen();
        const auto exists = [](const std::filesystem::path &path) { return QFileInfo::exists(pathText(path)); };
        if (takesRuns() && std::ranges::any_of(paths, hasNameOfRecording) && std::ranges::all_of(paths, exists))
            done(Accepted);
        else
            QFileDialog::accept();
    }

private:
    [[nodiscard]] bool takesRuns() const { return fileMode() == ExistingFiles; }

    void takeIfRecording(const QString &folder)
    {
        if (!takesRuns() || !isVisible() || !hasNameOfRecording(pathOf(folder)))
            return;
        m_entered = pathOf(QDir::cleanPath(folder));
        setDirectory(pathText(m_entered->parent_path())); // where the next dialog starts
        done(Accepted);
    }

    std::optional<std::filesystem::path> m_entered;
};

} // namespace

void askForPaths(QWidget &parent, const QString &title, QFileDialog::FileMode mode, const RunPaths &beside,
                 const std::function<void(const RunPaths &)> &take)
{
    std::filesystem::path start = beside.empty() ? std::filesystem::path() : beside.front().parent_path();
    if (mode == QFileDialog::ExistingFiles && hasNameOfRecording(start))
        start = start.parent_path();
    auto *dialog = new RunFilesDialog(&parent, title, pathText(start));
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setSupportedSchemes({"file"});
    dialog->setFileMode(mode);
    QObject::connect(dialog, &QDialog::accepted, &parent, [dialog, take] {
        if (const RunPaths paths = dialog->chosen(); !paths.empty())
            take(paths);
    });
    dialog->open();
}

} // namespace wideshot
