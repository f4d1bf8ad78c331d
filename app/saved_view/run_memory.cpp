#include "app/saved_view/run_memory.h"

#include "app/commands/saved_view/merging.h"
#include "app/commands/saved_view/view_file.h"
#include "app/commands/user_cache.h"
#include "app/window/settings.h"
#include "loaders/loader.h"
#include "model/text.h"
#include "views/output/output_file.h"

#include <QCoreApplication>
#include <QCryptographicHash>
#include <QDateTime>
#include <QDir>
#include <QLockFile>
#include <QPointer>
#include <QThreadPool>
#include <fmt/format.h>

#include <sys/stat.h>

#include <atomic>

namespace wideshot {
namespace {

namespace fs = std::filesystem;

std::atomic<int> queuedWrites = 0;

void awaitQueuedWrites()
{
    for (int count = queuedWrites; count > 0; count = queuedWrites)
        queuedWrites.wait(count);
}

bool isThere(const fs::path &path)
{
    std::error_code unreachable;
    return fs::exists(path, unreachable);
}

void makePrivateFolder(const fs::path &folder)
{
    if (isThere(folder) || !folder.has_relative_path())
        return;
    makePrivateFolder(folder.parent_path());
    if (::mkdir(folder.c_str(), S_IRWXU) != 0 && errno != EEXIST) {
        throw OutputError(fmt::format("{}: the folder cannot be made: {}.", printable(folder.native()),
                                      std::generic_category().message(errno)));
    }
}

void writePrivately(const SavedView &view, const fs::path &file)
{
    OutputFile output(file);
    output.write(viewText(view));
    output.sync();
    output.commit();
    ::chmod(file.c_str(), S_IRUSR | S_IWUSR);
}

void removeFile(const fs::path &file)
{
    if (std::error_code error; isThere(file) && !fs::remove(file, error) && error)
        throw OutputError(fmt::format("{}: cannot be removed: {}.", printable(file.native()), error.message()));
}

void prunePlaces(const fs::path &folder)
{
    constexpr qsizetype mostPlaces = 500;
    QDir places(pathText(folder));
    for (const QString &old : places.entryList({"*.wsview"}, QDir::Files, QDir::Time).mid(mostPlaces))
        places.remove(old);
}

// It may be damaged, or a later version's, and must not be written over.
void setAside(const fs::path &file)
{
    std::error_code error;
    fs::rename(file, fmt::format("{}.unread-{}", file.native(), QDateTime::currentMSecsSinceEpoch()), error);
    if (error)
        throw OutputError(fmt::format("{}: cannot be read or renamed: {}.", printable(file.native()), error.message()));
}

} // namespace

fs::path userStateFolder()
{
    return userFolder("XDG_STATE_HOME", ".local/state");
}

RunMemory::RunMemory(const fs::path &folder, const std::string &identity)
{
    if (folder.empty())
        return;
    const QByteArray hash = QCryptographicHash::hash(QByteArray::fromStdString(identity), QCryptographicHash::Sha256);
    const std::string name = fmt::format("{}{}", hash.first(16).toHex().toStdString(), viewSuffix);
    m_place = folder / "places" / name;
    m_annotations = folder / "notes" / name;
}

std::optional<SavedView> RunMemory::readPlace() const
try {
    awaitQueuedWrites();
    return isThere(m_place) ? std::optional(readView(m_place)) : std::nullopt;
} catch (const LoadError &) {
    return std::nullopt;
}

SavedView RunMemory::readAnnotations() const
{
    awaitQueuedWrites();
    return isThere(m_annotations) ? readView(m_annotations) : SavedView();
}

void RunMemory::writePlace(const SavedView &view) const
{
    if (m_place.empty())
        return;
    const bool isNew = !isThere(m_place);
    makePrivateFolder(m_place.parent_path());
    writePrivately(view, m_place);
    if (isNew)
        prunePlaces(m_place.parent_path());
}

void RunMemory::forgetPlace() const
{
    removeFile(m_place);
}

void RunMemory::writeAnnotations(SavedView view, const Annotations &base) const
{
    constexpr int longestWait = 2000; // ms; a window that hangs must not keep the others from writing
    if (m_annotations.empty())
        throw OutputError("Neither XDG_STATE_HOME nor HOME names a folder.");
    makePrivateFolder(m_annotations.parent_path());
    QLockFile lock(pathText(m_annotations) + ".lock");
    lock.tryLock(longestWait);
    try {
        if (isThere(m_annotations))
            view.annotations = merged(std::move(view.annotations), readView(m_annotations).annotations, base);
    } catch (const LoadError &) {
        setAside(m_annotations);
    }
    if (view.annotations == Annotations())
        removeFile(m_annotations);
    else
        writePrivately(view, m_annotations);
}

void queueWrite(std::function<void()> write, std::function<void(const QString &)> failed)
{
    static QPointer<QThreadPool> writer;
    if (!writer) {
        writer = new QThreadPool(QCoreApplication::instance());
        writer->setMaxThreadCount(1);
    }
    ++queuedWrites;
    writer->start([context = writer.data(), write = std::move(write), failed = std::move(failed)] {
        try {
            write();
        } catch (const std::exception &error) {
            fmt::print(stderr, "wideshot: {}\n", printable(error.what()));
            QMetaObject::invokeMethod(
                context, [failed, message = QString::fromUtf8(error.what())] { failed(message); },
                Qt::QueuedConnection);
        }
        --queuedWrites;
        queuedWrites.notify_all();
    });
}

} // namespace wideshot
