#pragma once

#include <absl/container/flat_hash_set.h>

#include <chrono>
#include <filesystem>
#include <string>
#include <vector>

namespace wideshot::wsrec {

// Finds a recording's files as they appear, without going through all of them each time.
class FolderWatch
{
public:
    explicit FolderWatch(std::filesystem::path folder) : m_folder(std::move(folder)) {}
    ~FolderWatch();
    FolderWatch(const FolderWatch &) = delete;
    FolderWatch &operator=(const FolderWatch &) = delete;

    // The paths that it has not given before. Files that other hosts made may come a second late, unless it is
    // thorough.
    [[nodiscard]] std::vector<std::string> newFiles(bool isThorough);
    // For a folder that will be looked at again and again.
    void subscribe();

private:
    void list(std::vector<std::string> &found);
    // False if the kernel could not tell all.
    [[nodiscard]] bool readEvents(std::vector<std::string> &found);
    void add(std::string name, std::vector<std::string> &found);

    std::filesystem::path m_folder;
    absl::flat_hash_set<std::string> m_known;
    int m_events = -1;
    std::chrono::steady_clock::time_point m_nextListing;
    std::filesystem::file_time_type m_listedChange;
    int m_listingsSinceChange = 0;
};

} // namespace wideshot::wsrec
