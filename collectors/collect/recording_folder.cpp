#include "collectors/collect/recording_folder.h"

#include "collectors/collect/system.h"
#include "collectors/collect/wording.h"
#include "collectors/control/protocol.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/statvfs.h>

#include <algorithm>

namespace wideshot::collect {

namespace {

namespace fs = std::filesystem;

[[noreturn]] void refuseFolder(const fs::path &name, int error)
{
    const std::string cause = fmt::format("cannot write {}: {}.", name.string(), std::strerror(error));
    if (error == ENOSPC || error == EDQUOT || error == EFBIG)
        throw NoRoomError(fmt::format("{} {}.", cause, remedyForWriting(error)));
    if (error == EACCES && control::fileUser() != geteuid()) {
        throw RecordError(cause + " Under sudo, recordings are the calling user's: with -o, choose a place that they "
                                  "may write to. To record as root, unset SUDO_UID.");
    }
    throw RecordError(cause + " With -o, choose a place in a folder that you may write to.");
}

UniqueDescriptor makeMarker(int folder, const fs::path &name, int flags = O_EXCL)
{
    return UniqueDescriptor(
        openat(folder, name.c_str(), O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC | flags, S_IRUSR | S_IWUSR));
}

// Where the file system cannot refuse to replace, as NFS, a folder still replaces nothing but an empty one.
bool renameToNew(const fs::path &from, const fs::path &to)
{
    return renameat2(AT_FDCWD, from.c_str(), AT_FDCWD, to.c_str(), RENAME_NOREPLACE) == 0 ||
           ((errno == EINVAL || errno == ENOSYS) && rename(from.c_str(), to.c_str()) == 0);
}

} // namespace

RecordingFolder::RecordingFolder(const fs::path &wanted, std::optional<Launch> launch) : m_launch(std::move(launch))
{
    if (wanted.empty()) {
        for (int number = 1; !tryName(number == 1 ? "run.wsrec" : fmt::format("run-{}.wsrec", number));)
            ++number;
    } else if (!tryName(wanted.has_filename() ? wanted : wanted.parent_path())) {
        throw RecordError(fmt::format("{} exists, and nothing is ever overwritten. Remove it, or choose another name "
                                      "with -o.",
                                      wanted.string()));
    }
    m_path = fs::read_symlink(pinnedPath());
}

bool RecordingFolder::followMove()
{
    std::error_code unknown;
    const fs::path now = fs::read_symlink(pinnedPath(), unknown);
    if (now == m_path || !fs::equivalent(now, pinnedPath(), unknown))
        return false;
    m_name = m_path = now;
    return true;
}

bool RecordingFolder::tryName(const fs::path &name)
{
    m_isFounder = found(name);
    m_folder = UniqueDescriptor(open(name.c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC));
    if (m_isFounder && !m_folder)
        refuseFolder(name, errno);
    m_name = name;
    return m_isFounder || (m_launch && m_folder && join());
}

// False if the name is taken. A launch's folder appears with its markers in it, so its other ranks never have to wait.
bool RecordingFolder::found(const fs::path &name) const
{
    if (struct stat existing{}; lstat(name.c_str(), &existing) == 0)
        return false;
    int error = 0;
    if (m_launch) {
        std::string draft = name.parent_path() / ".wideshot-XXXXXX";
        if (mkdtemp(draft.data()) == nullptr)
            refuseFolder(name, errno);
        const fs::path launch = fs::path(draft) / launchMarker();
        const fs::path rank = fs::path(draft) / rankMarker();
        if (makeMarker(AT_FDCWD, launch) && makeMarker(AT_FDCWD, rank) && renameToNew(draft, name))
            return true;
        error = errno;
        for (const fs::path &made : {launch, rank, fs::path(draft)})
            std::remove(made.c_str());
    } else {
        if (mkdir(name.c_str(), S_IRWXU) == 0)
            return true;
        error = errno;
    }
    if (error != EEXIST && error != ENOTEMPTY)
        refuseFolder(name, error);
    return false;
}

// Each rank joins once. That also keeps out a later launch that its launcher gave the same name.
bool RecordingFolder::join() const
{
    struct stat marker{};
    if (fstatat(m_folder.get(), launchMarker().c_str(), &marker, AT_SYMLINK_NOFOLLOW) != 0)
        return false;
    if (makeMarker(m_folder.get(), rankMarker()))
        return true;
    if (errno != EEXIST)
        refuseFolder(m_name, errno);
    return false;
}

fs::path RecordingFolder::pinnedPath() const
{
    return fmt::format("/proc/self/fd/{}", m_folder.get());
}

std::uint64_t RecordingFolder::freeBytes() const
{
    struct statvfs disk{};
    if (fstatvfs(m_folder.get(), &disk) != 0 || disk.f_blocks == 0)
        return std::numeric_limits<std::int64_t>::max();
    return static_cast<std::uint64_t>(disk.f_bavail) * disk.f_frsize;
}

std::string RecordingFolder::hostInNames()
{
    std::string host = hostName();
    std::ranges::replace(host, '/', '_');
    return host;
}

void RecordingFolder::createFile(wsrec::RecordWriter &writer, std::string_view suffix,
                                 const wsrec::FileHeader &identity, wsrec::Allowance *allowance)
{
    // Containers may share both a host's name and a pid.
    int error = EEXIST;
    std::string file;
    for (int twin = 0; error == EEXIST; ++twin) {
        file = fmt::format("{}.{}{}.{}", hostInNames(), getpid(), twin == 0 ? "" : fmt::format("-{}", twin), suffix);
        error = writer.create((pinnedPath() / file).c_str(), identity, allowance);
    }
    if (error != 0)
        refuseFolder(m_name, error);
    m_files.push_back(file);
}

bool RecordingFolder::claim(const std::string &what) const
{
    return !m_launch || makeMarker(m_folder.get(), "." + what) || errno != EEXIST;
}

bool RecordingFolder::claimHost()
{
    if (!m_launch)
        return true;
    bool isFirst = false;
    if (!m_hostLock) {
        const std::string name = ".host-" + digestOf(hostName() + hostIdentity());
        isFirst = static_cast<bool>(makeMarker(m_folder.get(), name));
        m_hostLock = makeMarker(m_folder.get(), name, 0);
    }
    // Without locks, the first keeps the task and nobody takes it over.
    return flock(m_hostLock.get(), LOCK_EX | LOCK_NB) == 0 || (errno != EWOULDBLOCK && isFirst);
}

void RecordingFolder::discard()
{
    if (m_launch)
        m_files.push_back(rankMarker());
    for (const std::string &file : m_files)
        unlinkat(m_folder.get(), file.c_str(), 0);
    std::error_code gone;
    std::vector<fs::path> markers;
    for (const fs::directory_entry &entry : fs::directory_iterator(pinnedPath(), gone)) {
        const std::string file = entry.path().filename();
        if (!file.starts_with('.') || file.starts_with(".rank-"))
            return;
        markers.push_back(entry);
    }
    for (const fs::path &marker : markers)
        unlink(marker.c_str());
    rmdir(m_path.c_str());
}

} // namespace wideshot::collect
