#include "loaders/tau/file_names.h"

#include "loaders/tau/scanning.h"

#include <array>
#include <map>

namespace wideshot::tau {
namespace {

// The more that a form can hold, the earlier it comes.
enum class NamedForm : std::uint8_t { Profile, Merged, Snapshot, Dump };
using FilesByForm = std::array<std::vector<std::string>, 4>;

std::string_view lastPart(std::string_view path)
{
    return path.substr(path.rfind('/') + 1);
}

// Without the suffix of a packer, or the one that a browser or an editor adds.
std::string_view plainFileName(std::string_view path)
{
    const bool hasSuffix = path.ends_with(".gz") || path.ends_with(".zst") || path.ends_with(".txt");
    return lastPart(hasSuffix ? path.substr(0, path.rfind('.')) : path);
}

// Takes ".12" off the end.
std::optional<std::int64_t> takeLastNumber(std::string_view &name)
{
    const std::size_t dot = name.rfind('.');
    const auto number = dot == std::string_view::npos ? std::nullopt : parseNumber<std::int32_t>(name.substr(dot + 1));
    name = name.substr(0, dot);
    return number;
}

std::optional<LaneKey> takeLane(std::string_view &name)
{
    const auto thread = takeLastNumber(name);
    const auto context = takeLastNumber(name);
    const auto node = takeLastNumber(name);
    return node && context && thread ? std::optional(LaneKey{*node, *context, *thread}) : std::nullopt;
}

std::optional<NamedForm> formOfName(std::string_view path)
{
    std::string_view name = plainFileName(path);
    if (name == "tauprofile.xml")
        return NamedForm::Merged;
    if (!takeLane(name))
        return std::nullopt;
    if (name == "profile")
        return NamedForm::Profile;
    if (name == "snapshot")
        return NamedForm::Snapshot;
    return name == "dump" || name.starts_with("dump__") ? std::optional(NamedForm::Dump) : std::nullopt;
}

// Each dump of a lane holds all that the ones before it do.
std::vector<std::string> latestDumps(std::vector<std::string> dumps)
{
    std::map<std::optional<LaneKey>, std::pair<std::filesystem::file_time_type, std::string>> latest;
    for (std::string &path : dumps) {
        std::error_code error;
        std::pair dump(std::filesystem::last_write_time(path, error), std::move(path));
        const auto [found, isNew] = latest.try_emplace(laneOfFile(dump.second), dump);
        found->second = std::max(found->second, dump);
    }
    dumps.clear();
    for (auto &[lane, dump] : latest)
        dumps.push_back(std::move(dump.second));
    return dumps;
}

// Moves the files that are named like TAU's.
void gather(std::vector<std::string> &files, FilesByForm &forms)
{
    FilesByForm found;
    std::erase_if(files, [&](const std::string &path) {
        const std::optional<NamedForm> form = formOfName(path);
        if (form)
            found[static_cast<std::size_t>(*form)].push_back(path);
        return form.has_value();
    });
    found.back() = latestDumps(std::move(found.back()));
    for (std::size_t form = 0; form < forms.size(); ++form)
        std::ranges::move(found[form], std::back_inserter(forms[form]));
}

} // namespace

std::optional<LaneKey> laneOfFile(std::string_view path)
{
    std::string_view name = plainFileName(path);
    return takeLane(name);
}

std::optional<LaneKey> observerOfFolder(std::string_view path)
{
    std::string_view name = lastPart(path.substr(0, path.find_last_not_of('/') + 1));
    if (name.ends_with(".perprocess"))
        name = name.substr(0, name.rfind('.'));
    const auto thread = takeLastNumber(name);
    const auto node = takeLastNumber(name);
    return node && thread && name == "Kprofile" ? std::optional(LaneKey{*node, 0, *thread}) : std::nullopt;
}

std::vector<std::string> chooseProfiles(FolderEntries &entries, FolderLister list)
{
    FilesByForm plain;
    FilesByForm byMetric;
    FilesByForm withKernel;
    FilesByForm ofProcesses;
    gather(entries.files, plain);
    for (const std::string &folder : entries.folders) {
        const std::string_view name = lastPart(folder);
        FilesByForm *forms = observerOfFolder(folder) ? &ofProcesses : nullptr;
        if (name.starts_with("MULTI__") || name == "Kprofile")
            forms = name == "Kprofile" ? &withKernel : &byMetric;
        if (forms != nullptr) {
            FolderEntries inside = list(folder);
            gather(inside.files, *forms);
        }
    }
    // KTAU's merged profile holds all that the ordinary one does, unless it lacks lanes.
    if (withKernel.front().size() >= plain.front().size())
        plain.front() = std::move(withKernel.front());
    for (std::size_t form = 0; form < plain.size(); ++form) {
        std::vector<std::string> &chosen = byMetric[form].empty() ? plain[form] : byMetric[form];
        if (chosen.empty())
            continue;
        if (form == static_cast<std::size_t>(NamedForm::Profile))
            std::ranges::move(ofProcesses.front(), std::back_inserter(chosen));
        return std::move(chosen);
    }
    return {};
}

} // namespace wideshot::tau
