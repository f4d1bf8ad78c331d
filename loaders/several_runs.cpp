#include "loaders/several_runs.h"

#include <absl/strings/ascii.h>
#include <fmt/format.h>

#include <algorithm>
#include <map>

namespace wideshot {
namespace {

namespace fs = std::filesystem;

fs::path sharedStart(const fs::path &a, const fs::path &b)
{
    fs::path shared;
    for (const fs::path &part : std::ranges::subrange(a.begin(), std::ranges::mismatch(a, b).in1))
        shared /= part;
    return shared;
}

bool liesIn(const fs::path &path, const fs::path &folder)
{
    return std::ranges::mismatch(path, folder).in2 == folder.end();
}

std::string inOneLine(const std::string &finding, const std::vector<RunChoice> &runs)
{
    constexpr std::size_t mostListed = 6;
    const fs::path folder = commonFolder(runs);
    std::vector<std::string> labels;
    for (const RunChoice &run : runs | std::views::take(mostListed))
        labels.push_back(fmt::format("{} ({})", labelOf(run, folder), run.format));
    const std::string more = runs.size() > mostListed ? fmt::format(" and {} more", runs.size() - mostListed) : "";
    return fmt::format("{}: {}{}. Open one of them.", finding, fmt::join(labels, ", "), more);
}

} // namespace

SeveralRuns::SeveralRuns(const std::string &finding, std::vector<RunChoice> runs)
    : LoadError(inOneLine(finding, runs)),
      m_found(std::make_shared<std::pair<std::string, std::vector<RunChoice>>>(finding, std::move(runs)))
{
}

fs::path commonFolder(std::span<const RunChoice> runs)
{
    fs::path folder = runs.front().paths.front().parent_path();
    for (const RunChoice &run : runs) {
        for (const fs::path &path : run.paths)
            folder = sharedStart(folder, path.parent_path());
    }
    return folder;
}

std::string labelOf(const RunChoice &run, const fs::path &folder)
{
    const std::string first = run.paths.front().lexically_proximate(folder);
    return run.paths.size() == 1 ? first : first + " and " + formatCountOf(run.paths.size() - 1, "other");
}

std::string nameWithoutNumbers(const fs::path &file)
{
    std::string name = file.filename();
    std::erase_if(name, absl::ascii_isdigit);
    return name;
}

std::vector<RunChoice> splitByFolder(const RunChoice &files, const fs::path &one, const fs::path &other)
{
    // Runs are taken to part at the same depth as those two.
    const auto depth = std::ranges::distance(sharedStart(one.parent_path(), other.parent_path())) + 1;
    std::map<fs::path, std::size_t> places;
    std::vector<RunChoice> runs;
    for (const fs::path &file : files.paths) {
        fs::path folder = file.parent_path();
        while (std::ranges::distance(folder) > depth)
            folder = folder.parent_path();
        const auto [place, isNew] = places.try_emplace(folder, runs.size());
        if (isNew)
            runs.push_back({.format = files.format});
        runs[place->second].paths.push_back(file);
    }
    return runs;
}

void preferFolders(std::vector<RunChoice> &runs)
{
    for (RunChoice &run : runs) {
        if (run.paths.size() == 1)
            continue;
        const fs::path folder = commonFolder({&run, 1});
        const auto sharesFolder = [&](const RunChoice &other) {
            return &other != &run && liesIn(other.paths.front(), folder);
        };
        if (std::ranges::none_of(runs, sharesFolder))
            run.paths = {folder};
    }
}

} // namespace wideshot
