#include "loaders/detection.h"

#include "loaders/alog/alog_format.h"
#include "loaders/chrome_json/chrome_json_format.h"
#include "loaders/chrome_json/syntax.h"
#include "loaders/dvm/dvm_format.h"
#include "loaders/otf2/otf2_format.h"
#include "model/text.h"

#include <absl/container/flat_hash_set.h>
#include <absl/strings/ascii.h>
#include <fmt/format.h>
#include <oneapi/tbb/parallel_for.h>
#include <sys/stat.h>

#include <algorithm>
#include <array>
#include <optional>
#include <utility>

namespace wideshot {
namespace {

namespace fs = std::filesystem;

constexpr std::array formats{
    &otf2Format,
    &dvmFormat, // before other JSON
    &chromeJsonFormat,
    &alogFormat,
};

constexpr std::string_view knownFormats = "Wideshot opens OTF2 archives, Chrome trace JSON, ALOG logs and DVM statistics";

// How far below a folder traces are looked for.
constexpr int deepestSubfolder = 3;

struct Candidate
{
    fs::path path;
    std::optional<InputFile> file;
    const Format *format = nullptr;
    bool isCertain = false;
    bool isOtherJson = false;
    std::string cause; // why it has no format
};

// `text` is a file's head from its first visible byte on.
std::string whyUnknown(std::string_view text)
{
    static constexpr auto signatures = std::to_array<std::pair<std::string_view, std::string_view>>({
        {"PK\3\4", "it is a zip archive, which must be unpacked first"},
        {"BZh", "it is packed with bzip2, which must be unpacked first"},
        {"\3757zXZ", "it is packed with xz, which must be unpacked first"},
        {"\x1f\x8b", "it is packed twice, and must be unpacked once first"},
        {"\xff\xfe", "it is UTF-16 text, which must be saved as UTF-8 first"},
        {"\xfe\xff", "it is UTF-16 text, which must be saved as UTF-8 first"},
    });
    constexpr std::size_t tarMagicAt = 257;
    constexpr std::size_t longestQuote = 40;
    if (text.empty())
        return "it is empty";
    for (const auto &[signature, cause] : signatures) {
        if (text.starts_with(signature))
            return std::string(cause);
    }
    if (text.size() > tarMagicAt && text.substr(tarMagicAt).starts_with("ustar"))
        return "it is a tar archive, which must be unpacked first";
    if (chrome::startsLikeJson(text))
        return R"(it is JSON, but has neither "traceEvents" nor events with a "ph")";
    const std::string_view line = text.substr(0, std::min(text.find_first_of("\r\n"), longestQuote));
    if (text.find('\0') != std::string_view::npos)
        return "it is binary, and of no known format";
    return fmt::format("it begins with \"{}\", as no known format does", validUtf8(line));
}

void examine(Candidate &candidate, const std::stop_token &stop)
{
    std::string head;
    try {
        head = candidate.file.emplace(candidate.path).head(stop);
    } catch (const ReadFault &fault) {
        candidate.cause = fmt::format("it cannot be read ({})", fault.what());
        return;
    }
    for (const Format *format : formats) {
        candidate.isCertain = format->recognises(head, candidate.path);
        if (candidate.isCertain || (format->mightBe != nullptr && format->mightBe(head)))
            candidate.format = format;
        if (candidate.isCertain)
            return;
    }
    const std::string_view text =
        std::string_view(head).substr(std::min(head.find_first_not_of(" \t\r\n"), head.size()));
    candidate.isOtherJson = text.starts_with('{') || text.starts_with('[');
    candidate.cause = whyUnknown(text);
}

void sortByPath(std::vector<Candidate> &candidates)
{
    std::ranges::sort(candidates, naturalLess,
                      [](const Candidate &each) -> const auto & { return each.path.native(); });
}

void examineAll(std::vector<Candidate> &candidates, const std::stop_token &stop)
{
    tbb::parallel_for(std::size_t{0}, candidates.size(), [&](std::size_t i) { examine(candidates[i], stop); });
}

struct Listing
{
    std::vector<Candidate> files;
    std::vector<fs::path> folders;
    std::error_code error;
};

Listing list(const fs::path &folder, const std::stop_token &stop)
{
    Listing listing;
    std::optional<fs::path> archivePart; // of an OTF2 archive's thousands, one is enough to miss its anchor by
    for (fs::directory_iterator entry(folder, listing.error), end; !listing.error && entry != end;
         entry.increment(listing.error)) {
        throwIfStopped(stop);
        const fs::path &path = entry->path();
        std::error_code brokenLink;
        if (path.filename().native().starts_with('.'))
            continue;
        if (entry->is_directory(brokenLink))
            listing.folders.push_back(path);
        else if (path.extension() == ".evt" || path.extension() == ".def")
            archivePart = std::min(archivePart.value_or(path), path);
        else if (brokenLink || entry->is_regular_file(brokenLink))
            listing.files.push_back({path});
    }
    if (archivePart)
        listing.files.push_back({*archivePart});
    return listing;
}

// Adds the folder's files, and those of its subfolders if it has no trace itself.
void search(const fs::path &folder, int depth, std::vector<Candidate> &found, const std::stop_token &stop)
{
    Listing listing = list(folder, stop);
    if (listing.error && depth == 0)
        throw LoadError(fmt::format("{}: the folder cannot be read ({}).", folder.string(), listing.error.message()));
    examineAll(listing.files, stop);
    const bool hasTraces = std::ranges::any_of(listing.files, &Candidate::isCertain);
    std::ranges::move(listing.files, std::back_inserter(found));
    if (hasTraces || depth == deepestSubfolder)
        return;
    for (const fs::path &subfolder : listing.folders)
        search(subfolder, depth + 1, found, stop);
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

// One file stands for each run: every one that is a run by itself, and the first of each format's others.
void refuseSeveralRuns(const fs::path &folder, const std::vector<Candidate> &found)
{
    constexpr std::size_t mostListed = 6;
    std::vector<std::string> runs;
    absl::flat_hash_set<const Format *> seen;
    for (const bool wantsWhole : {true, false}) {
        for (const Candidate &each : found) {
            if (!each.isCertain || wantsWhole != (each.format->isWholeRun && each.format->isWholeRun(each.path)))
                continue;
            if (seen.insert(each.format).second || wantsWhole)
                runs.push_back(fmt::format("{} ({})", each.path.lexically_relative(folder).string(), each.format->id));
        }
    }
    if (runs.size() <= 1)
        return;
    const std::string more = runs.size() > mostListed ? fmt::format(" and {} more", runs.size() - mostListed) : "";
    runs.resize(std::min(runs.size(), mostListed));
    throw LoadError(fmt::format("{}: the folder holds several runs: {}{}. Open one of them.", folder.string(),
                                fmt::join(runs, ", "), more));
}

// The folder's traces, and the files that should have been. Without any, the folder itself, with the cause.
std::vector<Candidate> tracesIn(const fs::path &folder, const std::stop_token &stop)
{
    std::vector<Candidate> found;
    search(folder, 0, found, stop);
    sortByPath(found);
    refuseSeveralRuns(folder, found);
    const auto certain = std::ranges::find_if(found, &Candidate::isCertain);
    const Format *format = certain != found.end() ? certain->format : nullptr;
    Likeness likeness;
    for (Candidate &each : found) {
        // Notes or a script may quote a trace, so in a folder only JSON gets the benefit of the doubt.
        if ((format != nullptr && each.format != format) || !(each.isCertain || each.isOtherJson))
            each.format = nullptr;
        if (each.format != nullptr)
            likeness.add(each.path);
    }
    std::string cause = "the folder holds no trace";
    const auto largest = std::ranges::max_element(
        found, {}, [](const Candidate &each) { return each.file ? each.file->sizeOnDisk() : 0; });
    if (largest != found.end())
        cause += fmt::format(". Its largest file is {}, and {}", largest->path.lexically_relative(folder).string(),
                             largest->cause);
    std::erase_if(found, [&](const Candidate &each) { return each.format == nullptr && !likeness.isLikeTrace(each); });
    if (found.empty())
        found.push_back({.path = folder, .cause = cause});
    return found;
}

// Remembers files by what they are, whichever path led to them.
class Identities
{
public:
    bool isNew(const fs::path &path)
    {
        struct stat status{};
        const bool isKnown = (path == "-" ? ::fstat(0, &status) : ::stat(path.c_str(), &status)) == 0;
        return !isKnown || m_seen.emplace(status.st_dev, status.st_ino).second;
    }

private:
    absl::flat_hash_set<std::pair<dev_t, ino_t>> m_seen;
};

std::vector<Candidate> candidatesOf(std::span<const fs::path> paths, const std::stop_token &stop)
{
    std::vector<Candidate> named;
    std::vector<Candidate> inFolders;
    Identities identities;
    for (const fs::path &path : paths) {
        std::error_code error;
        if (path != "-" && fs::is_directory(path, error))
            std::ranges::move(tracesIn(path, stop), std::back_inserter(inFolders));
        else if (error)
            throw LoadError(fmt::format("{}: {}. Check the path.", path.string(), error.message()));
        else if (identities.isNew(path))
            named.push_back({path});
    }
    examineAll(named, stop);
    for (Candidate &each : inFolders) {
        if (identities.isNew(each.path))
            named.push_back(std::move(each));
    }
    sortByPath(named);
    return named;
}

} // namespace

Detected detect(std::span<const fs::path> paths, const std::stop_token &stop)
{
    const std::vector<Candidate> candidates = candidatesOf(paths, stop);
    Detected detected;
    for (const Format *format : formats) {
        std::vector<InputFile> files;
        for (const Candidate &each : candidates) {
            if (each.format == format)
                files.push_back(*each.file);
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
    if (detected.usable.empty())
        throw LoadError(
            fmt::format("{}: {}. {}.", detected.unusable.front().name, detected.unusable.front().cause, knownFormats));
    return detected;
}

} // namespace wideshot
