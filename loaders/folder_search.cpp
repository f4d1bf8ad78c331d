#include "loaders/folder_search.h"

#include "loaders/folded/folded_format.h"
#include "loaders/formats.h"
#include "loaders/papi/papi_format.h"
#include "loaders/several_runs.h"

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>
#include <absl/strings/ascii.h>
#include <fmt/format.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/parallel_sort.h>

#include <algorithm>
#include <array>

namespace wideshot {
namespace {

namespace fs = std::filesystem;

// How far below a folder traces are looked for.
constexpr int deepestSubfolder = 3;

// Only while its original is there.
bool isBackup(std::string_view path)
{
    using namespace std::string_view_literals;
    return std::ranges::any_of(std::array{"~"sv, ".bak"sv, ".old"sv, ".orig"sv}, [&](std::string_view suffix) {
        std::error_code missing;
        return path.ends_with(suffix) && fs::exists(path.substr(0, path.size() - suffix.size()), missing);
    });
}

FolderEntries list(const std::string &folder, std::error_code &error, const std::stop_token &stop)
{
    FolderEntries entries;
    std::optional<std::string> archivePart; // of an OTF2 archive's thousands, one is enough to miss its anchor by
    for (fs::directory_iterator entry(folder, error), end; !error && entry != end; entry.increment(error)) {
        throwIfStopped(stop);
        const std::string &path = entry->path().native();
        std::error_code brokenLink;
        if (path[path.rfind('/') + 1] == '.' || isBackup(path))
            continue;
        if (entry->is_directory(brokenLink))
            entries.folders.push_back(path);
        else if (path.ends_with(".evt") || path.ends_with(".def"))
            archivePart = std::min(archivePart.value_or(path), path);
        else if (brokenLink || entry->is_regular_file(brokenLink))
            entries.files.push_back(path);
    }
    if (archivePart)
        entries.files.push_back(*archivePart);
    return entries;
}

// The run that a format chooses by the names of its files. If none is what its name says, they go back among the rest.
std::vector<Candidate> chooseRun(const Format &format, const std::string &folder, FolderEntries &entries,
                                 const std::stop_token &stop)
{
    std::vector<std::string> paths = format.choose(entries, [&](const std::string &subfolder) {
        std::error_code error;
        return list(subfolder, error, stop);
    });
    tbb::parallel_sort(paths, naturalLess);
    std::vector<Candidate> run(paths.size());
    tbb::parallel_for(std::size_t{0}, run.size(), [&](std::size_t index) {
        run[index].path = paths[index];
        run[index].isChosen = true;
        run[index].isCertain = open(run[index]);
        run[index].format = run[index].isCertain ? &format : nullptr;
    });
    const auto sound = std::ranges::find_if(run, [&](const Candidate &each) {
        return each.file && format.recognises(each.file->headIfReadable(stop), each.path);
    });
    if (sound == run.end()) {
        std::ranges::move(paths, std::back_inserter(entries.files));
        return {};
    }
    sound->folderOfRun = folder;
    return run;
}

enum class Reach : std::uint8_t { FirstTraces, AllTraces };

// Adds the folder's files, and those of its subfolders unless it has the traces that are wanted.
void search(const std::string &folder, int depth, Reach reach, std::vector<Candidate> &found,
            const std::stop_token &stop)
{
    std::error_code error;
    FolderEntries entries = list(folder, error, stop);
    if (error && depth == 0)
        throw LoadError(fmt::format("{}: the folder cannot be read ({}).", folder, error.message()));
    std::vector<const Format *> choosers;
    for (const Format *format : allFormats()) {
        std::vector<Candidate> run =
            format->choose != nullptr ? chooseRun(*format, folder, entries, stop) : std::vector<Candidate>();
        if (!run.empty())
            choosers.push_back(format);
        found.insert(found.end(), std::move_iterator(run.begin()), std::move_iterator(run.end()));
    }
    std::vector<Candidate> files;
    files.reserve(entries.files.size());
    for (std::string &path : entries.files)
        files.push_back({std::move(path)});
    examineAll(files, stop);
    // Its other files are other forms of the run that a format chose.
    std::erase_if(files, [&](const Candidate &each) { return std::ranges::count(choosers, each.format) != 0; });
    // A file of sums says nothing of what lies below it.
    const bool hasTraces = !choosers.empty() || std::ranges::any_of(files, [](const Candidate &each) {
        return isCertainTrace(each) && (each.format->detail == Detail::Events || each.format->detail == Detail::Copy);
    });
    std::ranges::move(files, std::back_inserter(found));
    if ((hasTraces && reach == Reach::FirstTraces) || depth == deepestSubfolder)
        return;
    for (const std::string &subfolder : entries.folders)
        search(subfolder, depth + 1, reach, found, stop);
}

// Tells which files of a folder are named like its traces, and so are missed if they cannot be used.
class Likeness
{
public:
    void add(const fs::path &trace)
    {
        m_shapes.insert(shapeOf(trace));
        m_suffixes.insert(suffixOf(trace));
    }

    [[nodiscard]] bool isLikeTrace(const Candidate &candidate) const
    {
        const std::string suffix = suffixOf(candidate.path);
        const bool isTelling = !candidate.isOtherJson && !suffix.empty() && suffix != ".log" && suffix != ".txt";
        return m_shapes.contains(shapeOf(candidate.path)) || (isTelling && m_suffixes.contains(suffix));
    }

private:
    static fs::path unpackedName(const fs::path &path)
    {
        return path.extension() == ".gz" || path.extension() == ".zst" ? path.stem() : path.filename();
    }
    static std::string suffixOf(const fs::path &path) { return unpackedName(path).extension(); }
    static std::string shapeOf(const fs::path &path)
    {
        std::string name = unpackedName(path);
        std::erase_if(name, [](unsigned char c) { return absl::ascii_isdigit(c); });
        return name;
    }

    absl::flat_hash_set<std::string> m_shapes;
    absl::flat_hash_set<std::string> m_suffixes;
};

// PAPI writes each run to a folder of its own, and the stacks of a run's ranks differ only in their numbers.
std::vector<RunChoice> runsByName(const RunChoice &parts)
{
    absl::flat_hash_map<std::string, std::size_t> places;
    std::vector<RunChoice> runs;
    for (const fs::path &path : parts.paths) {
        const std::string shape = parts.format == foldedFormat.id ? nameWithoutNumbers(path) : std::string();
        const auto [place, isNew] = places.try_emplace((path.parent_path() / shape).native(), runs.size());
        if (isNew)
            runs.push_back({.format = parts.format});
        runs[place->second].paths.push_back(path);
    }
    return runs;
}

// Two files of one name with a number in it, such as a/x.p0 and b/x.p0, are one process of two runs. Chrome's files
// are left to tell their ranks themselves.
std::vector<RunChoice> runsOfParts(const RunChoice &parts)
{
    if (parts.format == papiFormat.id || parts.format == foldedFormat.id)
        return runsByName(parts);
    absl::flat_hash_map<std::string, const fs::path *> firstOfName;
    for (const fs::path &path : parts.paths) {
        const std::string name = path.filename();
        if (parts.format == chromeJsonFormat.id || std::ranges::none_of(name, absl::ascii_isdigit))
            continue;
        if (const auto [first, isNew] = firstOfName.try_emplace(name, &path); !isNew)
            return splitByFolder(parts, *first->second, path);
    }
    return {parts};
}

bool standsForRun(const Candidate &candidate)
{
    return candidate.isCertain && (!candidate.isChosen || !candidate.folderOfRun.empty());
}

std::string homeOf(const Candidate &candidate)
{
    return (candidate.isChosen ? fs::path(candidate.folderOfRun) / "" : candidate.path).parent_path();
}

// Every file that is a run by itself is one, and so are the files of each format that has none such.
std::vector<RunChoice> runsAmong(const fs::path &folder, const std::vector<Candidate> &found)
{
    const bool hasTraces = std::ranges::any_of(found, isCertainTrace);
    const Detail fullest = fullestDetail(found);
    absl::flat_hash_map<std::string, Detail> fullestIn;
    for (const Candidate &each : found) {
        if (standsForRun(each) && !isCounterLog(each)) {
            Detail &detail = fullestIn.try_emplace(homeOf(each), each.format->detail).first->second;
            detail = std::min(detail, each.format->detail);
        }
    }
    // Sums in a folder of their own are another run. A copy is not.
    const auto givesWay = [&](const Candidate &each) {
        const Detail detail = each.format->detail;
        return detail > (detail == Detail::Copy ? fullest : fullestIn.try_emplace(homeOf(each), detail).first->second);
    };
    std::vector<RunChoice> runs;
    absl::flat_hash_set<const Format *> withWholeRun;
    absl::flat_hash_map<const Format *, std::vector<fs::path>> parts;
    for (const Candidate &each : found) {
        if (!standsForRun(each) || (hasTraces && isCounterLog(each)) || givesWay(each))
            continue;
        if (each.isChosen || (each.format->isWholeRun && each.format->isWholeRun(each.path))) {
            runs.push_back({{each.isChosen ? fs::path(each.folderOfRun) : each.path}, std::string(each.format->id)});
            withWholeRun.insert(each.format);
        } else {
            parts[each.format].push_back(each.path);
        }
    }
    for (const Format *format : allFormats()) {
        if (parts.contains(format) && !withWholeRun.contains(format))
            std::ranges::move(runsOfParts({parts[format], std::string(format->id)}), std::back_inserter(runs));
    }
    if (runs.size() <= 1)
        return runs;
    // The folder itself would only be refused again.
    for (RunChoice &run : runs) {
        if (run.paths.front() != folder)
            continue;
        run.paths.clear();
        for (const Candidate &each : found) {
            if (each.isChosen && each.isCertain && each.format->id == run.format)
                run.paths.push_back(each.path);
        }
    }
    preferFolders(runs);
    return runs;
}

void refuseSeveralRuns(const fs::path &folder, const std::vector<Candidate> &found, const std::stop_token &stop)
{
    std::vector<RunChoice> runs = runsAmong(folder, found);
    if (runs.size() <= 1)
        return;
    std::vector<Candidate> all;
    search(folder, 0, Reach::AllTraces, all, stop);
    sortByPath(all);
    if (std::vector<RunChoice> more = runsAmong(folder, all); more.size() > runs.size())
        runs = std::move(more);
    throw SeveralRuns(folder.string() + ": the folder holds several runs", std::move(runs));
}

} // namespace

std::vector<Candidate> tracesIn(const fs::path &folder, const std::stop_token &stop)
{
    std::vector<Candidate> found;
    search(folder, 0, Reach::FirstTraces, found, stop);
    sortByPath(found);
    refuseSeveralRuns(folder, found, stop);
    std::vector<Candidate> logs;
    if (std::ranges::any_of(found, isCertainTrace)) {
        std::ranges::copy_if(found, std::back_inserter(logs), isCounterLog);
        std::erase_if(found, isCounterLog);
    }
    const Detail fullest = fullestDetail(found);
    std::erase_if(found,
                  [&](const Candidate &each) { return each.format != nullptr && each.format->detail > fullest; });
    const auto certain = std::ranges::find_if(found, &Candidate::isCertain);
    const Format *format = certain != found.end() ? certain->format : nullptr;
    Likeness likeness;
    for (Candidate &each : found) {
        // Notes or a script may quote a trace, so in a folder only JSON gets the benefit of the doubt.
        if ((format != nullptr && each.format != format) || !(each.isCertain || each.isOtherJson))
            each.format = nullptr;
        if (each.format != nullptr && !each.isChosen)
            likeness.add(each.path);
    }
    std::string cause = "the folder holds no trace";
    const auto telling = std::ranges::max_element(found, {}, [](const Candidate &each) {
        return std::pair(each.isUnread, each.file ? each.file->sizeOnDisk() : 0);
    });
    const bool isUnread = telling != found.end() && telling->isUnread;
    if (telling != found.end())
        cause += fmt::format(". {} {}, and {}", isUnread ? "It has" : "Its largest file is",
                             telling->path.lexically_relative(folder).string(), telling->cause);
    std::erase_if(found, [&](const Candidate &each) {
        return each.format == nullptr && !each.isChosen && !likeness.isLikeTrace(each);
    });
    if (fullest == Detail::Events)
        std::ranges::move(logs, std::back_inserter(found));
    if (found.empty())
        found.push_back({.path = folder, .isUnread = isUnread, .cause = cause});
    return found;
}

} // namespace wideshot
