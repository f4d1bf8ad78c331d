#include "collectors/collect/outcome.h"

#include "collectors/collect/wording.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>

#include <algorithm>
#include <map>
#include <set>

namespace wideshot::collect {

namespace {

// One of a recording's files.
class WrittenFile
{
public:
    WrittenFile(const std::filesystem::path &path, int access)
        : m_file(open(path.c_str(), access | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC))
    {
        // The lock comes first, so that the header of a file without a writer is its last.
        m_lockError = flock(m_file.get(), LOCK_SH | LOCK_NB) == 0 ? 0 : errno;
        if (pread(m_file.get(), &m_header, sizeof m_header, 0) != sizeof m_header)
            m_header = {};
    }

    [[nodiscard]] const wsrec::FileHeader &header() const { return m_header; }
    [[nodiscard]] bool isValid() const { return m_header.magic == wsrec::magic; }
    [[nodiscard]] bool hasWriter() const { return m_header.isClosed == 0 && m_lockError == EWOULDBLOCK; }

    // Where there are no locks it may have a writer still, whom a shorter file would kill.
    bool trim() const
    {
        return m_header.isClosed == 0 && m_lockError == 0 &&
               ftruncate(m_file.get(), static_cast<off_t>(m_header.length)) == 0;
    }

private:
    UniqueDescriptor m_file;
    wsrec::FileHeader m_header;
    int m_lockError = 0;
};

std::vector<std::filesystem::path> filesOf(const RecordingFolder &folder)
{
    std::vector<std::filesystem::path> files;
    std::error_code gone;
    for (std::filesystem::directory_iterator entry(folder.pinnedPath(), gone), end; entry != end;
         entry.increment(gone)) {
        if (!entry->path().filename().native().starts_with('.'))
            files.push_back(entry->path());
    }
    return files;
}

bool isCollectorFile(const std::filesystem::path &file)
{
    return file.extension() == ".collector";
}

// A short rank may end before another has begun. Not all need come, as each rank may have an -o of its own.
bool isLastToEnd(const RecordingFolder &folder, const std::vector<std::filesystem::path> &files)
{
    constexpr std::uint64_t longestLaunch = 1'000'000'000;
    constexpr useconds_t pause = 10'000;
    if (std::ranges::any_of(
            files, [](const auto &file) { return isCollectorFile(file) && WrittenFile(file, O_RDONLY).hasWriter(); }))
        return false;
    const auto seen = std::ranges::count_if(files, isCollectorFile);
    while (seen < folder.collectorCount() && clockTime() < folder.joinTime() + longestLaunch) {
        usleep(pause);
        if (std::ranges::count_if(filesOf(folder), isCollectorFile) > seen)
            return false;
    }
    return true;
}

struct RecordingTotals
{
    std::uint64_t bytes = 0;
    std::set<std::pair<std::uint64_t, pid_t>> survivors; // processes that still write
    std::map<int, std::uint64_t> dropped;                // by errno, and by 0 for the size limit
};

RecordingTotals totalsOf(const std::vector<std::filesystem::path> &files)
{
    RecordingTotals totals;
    for (const std::filesystem::path &path : files) {
        const WrittenFile file(path, O_RDONLY);
        if (!file.isValid())
            continue;
        const wsrec::FileHeader &header = file.header();
        totals.bytes += header.length;
        if (file.hasWriter() && header.kind == wsrec::FileKind::Thread)
            totals.survivors.emplace(header.collector, header.pid);
        if (header.dropped > 0 && header.halt != wsrec::Halt::Stopped)
            totals.dropped[header.error] += header.dropped;
    }
    return totals;
}

} // namespace

std::string causeOfDrops(int error, const SizeLimit &limit)
{
    return error == 0 || error == wsrec::RecordWriter::pastAllowance
               ? limit.explanation()
               : fmt::format("writing failed: {}. {}.", std::strerror(error), remedyForWriting(error));
}

void trimAbandonedFiles(const RecordingFolder &folder, std::uint64_t collector)
{
    const std::string prefix = RecordingFolder::hostInNames() + '.';
    for (const std::filesystem::path &path : filesOf(folder)) {
        if (folder.collectorCount() > 1 && !path.filename().native().starts_with(prefix))
            continue;
        if (const WrittenFile file(path, O_RDWR); file.isValid() && file.header().collector == collector)
            file.trim();
    }
}

void tellOutcome(const RecordingFolder &folder, const SizeLimit &limit, bool isStopped)
{
    const std::vector<std::filesystem::path> files = filesOf(folder);
    if (files.empty()) {
        tell(fmt::format("{} was removed while it was being recorded.", folder.name()));
        return;
    }
    if (!isLastToEnd(folder, files))
        return;
    const RecordingTotals totals = totalsOf(files);
    for (const auto &[error, count] : totals.dropped) {
        if (folder.claim(fmt::format("told-{}", error)))
            tell(fmt::format("dropped {} because {}", countText(count, "record"), causeOfDrops(error, limit)));
    }
    if (!folder.claim("told"))
        return;
    if (!totals.survivors.empty() && !isStopped) {
        tell(fmt::format("the command left {} running, whose states are still being added.",
                         countText(totals.survivors.size(), "process", "es")));
    }
    const std::string name = folder.name().starts_with('-') ? "./" + folder.name() : folder.name();
    tell(fmt::format("wrote {} ({}). Open it with: wideshot {}", folder.name(), sizeText(totals.bytes),
                     shellText({name})));
}

} // namespace wideshot::collect
