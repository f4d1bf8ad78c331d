#pragma once

#include "loaders/loader.h"

#include <filesystem>
#include <span>
#include <string>
#include <vector>

namespace wideshot {

struct RunChoice
{
    std::vector<std::filesystem::path> paths; // which open it
    std::string format;
};

// What was to be opened is more than one run.
struct SeveralRuns : LoadError
{
    // The finding is a clause, such as "results: the folder holds several runs".
    SeveralRuns(const std::string &finding, std::vector<RunChoice> runs);

    [[nodiscard]] const std::string &finding() const { return m_found->first; }
    [[nodiscard]] const std::vector<RunChoice> &runs() const { return m_found->second; }

private:
    std::shared_ptr<const std::pair<std::string, std::vector<RunChoice>>> m_found; // can be copied without throwing
};

// The deepest that holds them all.
[[nodiscard]] std::filesystem::path commonFolder(std::span<const RunChoice> runs);
// "a/rank0.json and 3 others".
[[nodiscard]] std::string labelOf(const RunChoice &run, const std::filesystem::path &folder);

// What the files of one run's ranks have in common.
[[nodiscard]] std::string nameWithoutNumbers(const std::filesystem::path &file);

// The runs that files make, of which two in different folders were found to be of different runs.
[[nodiscard]] std::vector<RunChoice> splitByFolder(const RunChoice &files, const std::filesystem::path &one,
                                                   const std::filesystem::path &other);
// A run of several files is given by its folder, if it has that to itself.
void preferFolders(std::vector<RunChoice> &runs);

} // namespace wideshot
