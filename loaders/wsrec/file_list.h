#pragma once

#include "loaders/wsrec/folder_watch.h"
#include "loaders/wsrec/record_reader.h"

#include <absl/functional/function_ref.h>

#include <algorithm>
#include <deque>

namespace wideshot::wsrec {

struct NewFile
{
    RecordFile *file = nullptr;
    Opening opening;
    int looks = 0; // since it has had its opening
};

// The files of a recording, and which of them still grow.
class FileList
{
public:
    explicit FileList(std::span<const std::filesystem::path> folders) : m_watches(folders.begin(), folders.end()) {}

    // Finds new files, and how far those go that were not at their end. All that the files then hold is defined within
    // the limits of the others.
    void look();
    [[nodiscard]] bool isGrowing() const { return m_isGrowing; }
    // Whether the user has told that collector, or any, to stop.
    [[nodiscard]] bool isStopped(std::uint64_t collector) const { return m_stopped.contains(collector); }
    [[nodiscard]] bool isAnyStopped() const { return !m_stopped.empty(); }

    // Offers the files that are ready to be decoded or will never be, by kind and then name. Those that are not taken
    // are offered again after the next look.
    void offer(absl::FunctionRef<bool(const NewFile &)> take);
    void subscribe() { std::ranges::for_each(m_watches, &FolderWatch::subscribe); }

private:
    void examineNew(bool isThorough);
    void lookAtLive();
    [[nodiscard]] bool isReady(const NewFile &each) const;

    std::deque<FolderWatch> m_watches;
    std::deque<RecordFile> m_files;
    std::vector<NewFile> m_new;
    std::vector<RecordFile *> m_live;
    absl::flat_hash_set<std::uint64_t> m_stopped;
    bool m_isGrowing = false;
};

} // namespace wideshot::wsrec
