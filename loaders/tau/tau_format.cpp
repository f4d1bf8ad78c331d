#include "loaders/tau/tau_format.h"

#include "loaders/input/input_file.h"
#include "loaders/tau/forms.h"
#include "loaders/tau/text_reader.h"

#include <map>

namespace wideshot::tau {
namespace {

constexpr ProblemKind otherForm{"other_profile",
                                "A file holds a profile beside the one that was read, and was not added to it."};

// By preference.
enum class Form : std::uint8_t { Text, Xml, Packed };

std::optional<Form> formOfHead(std::string_view head)
{
    if (isPackedProfile(head))
        return Form::Packed;
    if (textHeaderOf(head))
        return Form::Text;
    return isXmlProfile(head) ? std::optional(Form::Xml) : std::nullopt;
}

// The files of a series differ only in the lane that they are named after, so the first sound one speaks for all.
std::map<Form, std::vector<const InputFile *>> filesByForm(std::span<const InputFile> files, LoadContext &context)
{
    std::map<std::string_view, std::vector<const InputFile *>> series;
    for (const InputFile &file : files) {
        const std::string_view path = file.path().native();
        series[laneOfFile(path) ? path.substr(0, path.find('.', path.rfind('/') + 1)) : path].push_back(&file);
    }
    std::map<Form, std::vector<const InputFile *>> forms;
    std::vector<const InputFile *> unknown;
    for (const auto &[stem, members] : series) {
        std::optional<Form> form;
        for (auto next = members.begin(); !form && next != members.end(); ++next)
            form = formOfHead((*next)->headIfReadable(context.stop));
        std::ranges::copy(members, std::back_inserter(form ? forms[*form] : unknown));
    }
    // The decoder will say what is wrong with them.
    std::ranges::copy(unknown, std::back_inserter(forms.empty() ? forms[Form::Text] : forms.begin()->second));
    return forms;
}

// Gives how many are read. Beside text files that are named after lanes, another is a copy of one, and no further lane.
std::ptrdiff_t putReadFirst(Form form, std::vector<const InputFile *> &files)
{
    if (form != Form::Text)
        return form == Form::Packed ? 1 : std::ssize(files);
    const auto hasLane = [](const InputFile *file) { return laneOfFile(file->path().native()).has_value(); };
    const std::ptrdiff_t named = std::ranges::stable_partition(files, hasLane).begin() - files.begin();
    return named > 0 ? named : std::ssize(files);
}

void loadProfile(std::span<const InputFile> files, LoadContext &context)
{
    auto forms = filesByForm(files, context);
    const Form form = forms.begin()->first;
    std::vector<const InputFile *> &first = forms.begin()->second;
    const auto end = first.begin() + putReadFirst(form, first);
    const std::vector chosen(first.begin(), end);
    first.erase(first.begin(), end);
    for (const auto &[other, members] : forms) {
        for (const InputFile *file : members)
            context.builder.report(otherForm, {.file = file->name()});
    }

    DecodedRun run;
    if (form == Form::Text)
        decodeText(chosen, run, context);
    else if (form == Form::Xml)
        decodeXml(chosen, run, context);
    else
        decodePacked(*chosen.front(), run, context);
    std::vector<SourceWriter *> sources;
    sources.reserve(chosen.size());
    for (const InputFile *file : chosen)
        sources.push_back(&context.builder.addSource({file->name(), std::string(tauProfileFormat.id)}, {}));
    deliver(run, *sources.front(), context.builder);
}

} // namespace
} // namespace wideshot::tau

namespace wideshot {

const Format tauProfileFormat{
    .id = "tau-profile",
    .recognises = [](std::string_view head,
                     const std::filesystem::path &) { return tau::formOfHead(head).has_value(); },
    .load = tau::loadProfile,
    .isWholeRun = [](const std::filesystem::path &path) { return !tau::laneOfFile(path.native()); },
    .choose = tau::chooseProfiles,
    .detail = Detail::Profile};

} // namespace wideshot
