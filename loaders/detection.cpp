#include "loaders/detection.h"

#include "loaders/archived_run.h"
#include "loaders/folder_search.h"
#include "loaders/formats.h"
#include "loaders/wsrec/wsrec_format.h"
#include "model/holding_file.h"

#include <absl/container/flat_hash_set.h>
#include <fmt/format.h>

#include <algorithm>

namespace wideshot {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view knownFormats =
    "Wideshot opens OTF2, Chrome JSON, TAU's files, its own recordings and more: see Formats in its manual";

// Keeps the first of the paths that lead to one file.
void dropRepeats(std::vector<Candidate> &candidates)
{
    absl::flat_hash_set<std::pair<std::uint64_t, std::uint64_t>> seen(candidates.size());
    std::erase_if(candidates,
                  [&](const Candidate &each) { return each.file && !seen.insert(each.file->identity()).second; });
}

void keepSumsApart(std::vector<Candidate> &candidates)
{
    // A log of counters is no fuller account than sums are, so it is the one that is left out.
    const auto isOfRun = [](const Candidate &each) { return each.format != nullptr && isCertainTrace(each); };
    const auto hasEvents = [&](const Candidate &each) {
        return each.isArchive || (isOfRun(each) && each.format->detail == Detail::Events);
    };
    if (std::ranges::any_of(candidates, isOfRun) && std::ranges::none_of(candidates, hasEvents)) {
        for (Candidate &each : candidates) {
            if (isCounterLog(each)) {
                each.format = nullptr;
                each.cause = "it is a log of counters, which joins only a trace or a recording";
            }
        }
    }
    const Detail fullest = fullestDetail(candidates);
    const Format *ofSums = nullptr; // those of two formats cannot be joined
    for (Candidate &each : candidates) {
        if (ofSums == nullptr && each.isCertain && each.format != nullptr && each.format->detail == fullest)
            ofSums = each.format;
        if (each.format == nullptr || each.isArchive ||
            (each.format->detail == fullest && (fullest == Detail::Events || each.format == ofSums)))
            continue;
        if (each.isCertain)
            each.cause = each.format->detail == Detail::Copy ? "it is a whole run, and is opened only by itself"
                                                             : "it holds sums, and is opened only by itself";
        each.format = nullptr;
    }
}

// A pattern such as run.wsrec/* names a recording's strays too.
void dropStraysOfRecordings(std::vector<Candidate> &named)
{
    absl::flat_hash_set<std::string> folders;
    for (const Candidate &each : named) {
        if (each.format == &wsrecFormat)
            folders.insert(each.path.parent_path());
    }
    std::erase_if(named, [&](const Candidate &each) {
        return each.format == nullptr && folders.contains(each.path.parent_path().native());
    });
}

// It cannot be a folder, so it must be an archive.
void refuseUnlessArchive(const fs::path &holder, const std::vector<Candidate> &named)
{
    const auto found = std::ranges::find(named, holder, &Candidate::path);
    if (found != named.end() && !found->isArchive)
        throw LoadError(fmt::format("{}: it is neither a folder nor an archive. Check the path.", holder.string()));
}

std::vector<Candidate> candidatesOf(std::span<const fs::path> paths, std::vector<Candidate> named,
                                    const std::stop_token &stop)
{
    std::vector<Candidate> inFolders;
    std::vector<fs::path> holders;
    for (const fs::path &path : paths) {
        std::error_code error;
        if (path != "-" && fs::is_directory(path, error)) {
            std::vector<Candidate> traces = tracesIn(path, stop);
            inFolders.insert(inFolders.end(), std::move_iterator(traces.begin()), std::move_iterator(traces.end()));
        } else if (error == std::errc::not_a_directory) {
            open(named.emplace_back(Candidate{holders.emplace_back(holdingFile(path))}));
        } else if (error) {
            throw LoadError(fmt::format("{}: {}. Check the path.", path.string(), error.message()));
        } else {
            open(named.emplace_back(Candidate{path}));
        }
    }
    dropRepeats(named);
    examineAll(named, stop);
    for (const fs::path &holder : holders)
        refuseUnlessArchive(holder, named);
    for (Candidate &each : named)
        each.format = each.isArchive ? &archiveFormat : each.format;
    dropStraysOfRecordings(named);
    named.insert(named.end(), std::move_iterator(inFolders.begin()), std::move_iterator(inFolders.end()));
    dropRepeats(named);
    sortByPath(named);
    keepSumsApart(named);
    return named;
}

} // namespace

Detected detect(std::span<const fs::path> paths, const std::stop_token &stop, Detected earlier)
{
    std::vector<Candidate> known;
    for (const FilesOfFormat &each : earlier.usable) {
        for (const InputFile &file : each.files)
            known.push_back({file.path(), file});
    }
    std::vector<Candidate> candidates = candidatesOf(paths, std::move(known), stop);
    std::vector formats(allFormats().begin(), allFormats().end());
    formats.push_back(&archiveFormat);
    Detected detected;
    for (const Format *format : formats) {
        std::vector<InputFile> files;
        for (Candidate &each : candidates) {
            if (each.format == format && each.file)
                files.push_back(std::move(*each.file));
        }
        if (!files.empty())
            detected.usable.push_back({format, std::move(files)});
    }
    for (const Candidate &each : candidates) {
        if (each.format == nullptr)
            detected.unusable.push_back({inputName(each.path), each.cause});
    }
    if (candidates.empty())
        throw LoadError("There is nothing to open. Name a file or a folder.");
    if (detected.usable.empty()) {
        const Candidate &first = *std::ranges::max_element(candidates, {}, &Candidate::isUnread);
        throw LoadError(fmt::format("{}: {}.{}", inputName(first.path), first.cause,
                                    first.isUnread ? "" : fmt::format(" {}.", knownFormats)));
    }
    std::ranges::move(earlier.unusable, std::back_inserter(detected.unusable));
    return detected;
}

} // namespace wideshot
