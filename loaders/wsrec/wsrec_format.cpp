#include "loaders/wsrec/wsrec_format.h"

#include "loaders/input/input_file.h"
#include "loaders/wsrec/recording.h"

#include <fmt/format.h>

namespace wideshot {
namespace wsrec {
namespace {

bool recognises(std::string_view head, const std::filesystem::path & /*path*/)
{
    return startsWithMagic(head);
}

// One sound file stands for the recording, and all else that lies in its folder is passed over.
std::vector<std::string> choose(FolderEntries &entries, FolderLister /*list*/)
{
    const auto sound = std::ranges::find_if(entries.files, [](const std::string &path) {
        RecordFile file{path};
        if (isNameOfRecordFile(file.name()))
            file.look();
        return file.header.magic == magic;
    });
    if (sound == entries.files.end())
        return {};
    std::vector<std::string> chosen{std::move(*sound)};
    entries = {};
    return chosen;
}

void refuseUnlessInFolder(const InputFile &file, const std::stop_token &stop)
{
    throwIfStopped(stop);
    RecordFile part{file.path()};
    if (!file.isPipe())
        part.look();
    if (part.header.magic != magic || !isNameOfRecordFile(part.name()))
        throw LoadError(fmt::format("{}: this is one file of a recording, packed, renamed or apart from the others. "
                                    "Open the recording's folder, with its files as they were written.",
                                    file.name()));
}

void load(std::span<const InputFile> files, LoadContext &context)
{
    absl::flat_hash_set<std::pair<std::uint64_t, std::uint64_t>> opened;
    for (const InputFile &file : files) {
        const std::filesystem::path folder = folderOfRecordFile(file.path());
        if (std::error_code gone; !is_directory(folder, gone) || !opened.insert(InputFile(folder).identity()).second)
            continue;
        refuseUnlessInFolder(file, context.stop);
        Recording recording(folder, context.builder, Recording::Reading::Once);
        if (recording.look())
            context.builder.addWhenArranged([](Trace &trace, const FinalIds &) { trace.isGrowing = true; });
        recording.read(context.progress, context.stop);
    }
}

} // namespace
} // namespace wsrec

std::filesystem::path folderOfRecordFile(const std::filesystem::path &file)
{
    return file.has_parent_path() ? file.parent_path() : ".";
}

const Format wsrecFormat{.id = "wsrec",
                         .recognises = wsrec::recognises,
                         .sizeOnDisk = nullptr,
                         .load = wsrec::load,
                         .choose = wsrec::choose};

} // namespace wideshot
