#include "loaders/wsrec/folder_watch.h"

#include "loaders/wsrec/record_file.h"

#include <sys/inotify.h>
#include <unistd.h>

namespace wideshot::wsrec {

FolderWatch::~FolderWatch()
{
    if (m_events >= 0)
        close(m_events);
}

void FolderWatch::subscribe()
{
    m_events = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
    if (m_events >= 0 && inotify_add_watch(m_events, m_folder.c_str(), IN_CREATE | IN_MOVED_TO) < 0)
        close(std::exchange(m_events, -1));
    m_listingsSinceChange = 0;
    m_nextListing = {};
}

std::vector<std::string> FolderWatch::newFiles(bool isThorough)
{
    std::vector<std::string> found;
    const auto now = std::chrono::steady_clock::now();
    if (!readEvents(found) || isThorough) {
        list(found);
    } else if (now >= m_nextListing) {
        m_nextListing = now + std::chrono::seconds(1);
        std::error_code error;
        const auto change = std::filesystem::last_write_time(m_folder, error);
        if (std::exchange(m_listedChange, change) != change)
            m_listingsSinceChange = 0;
        // Twice, as a file that follows another closely leaves the folder's time as it is.
        if (m_listingsSinceChange < 2) {
            ++m_listingsSinceChange;
            list(found);
        }
    }
    return found;
}

void FolderWatch::list(std::vector<std::string> &found)
{
    std::error_code error;
    for (std::filesystem::directory_iterator entry(m_folder, error), end; !error && entry != end;
         entry.increment(error)) {
        const std::string &path = entry->path().native();
        if (std::error_code brokenLink; entry->is_regular_file(brokenLink) || brokenLink)
            add(path.substr(path.rfind('/') + 1), found);
    }
}

bool FolderWatch::readEvents(std::vector<std::string> &found)
{
    if (m_events < 0)
        return false;
    bool isComplete = true;
    alignas(inotify_event) std::array<char, 16384> events;
    for (ssize_t size = 0; (size = read(m_events, events.data(), events.size())) > 0;) {
        for (const char *next = events.data(); next < events.data() + size;) {
            const auto *event = reinterpret_cast<const inotify_event *>(next);
            isComplete = isComplete && (event->mask & IN_Q_OVERFLOW) == 0;
            if (std::error_code gone; event->len > 0 && is_regular_file(m_folder / event->name, gone))
                add(event->name, found);
            next += sizeof(inotify_event) + event->len;
        }
    }
    return isComplete;
}

void FolderWatch::add(std::string name, std::vector<std::string> &found)
{
    if (m_known.contains(name) || name.starts_with('.') || !isNameOfRecordFile(name))
        return;
    found.push_back(m_folder / name);
    m_known.insert(std::move(name));
}

} // namespace wideshot::wsrec
