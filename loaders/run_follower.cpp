#include "loaders/run_follower.h"

#include "loaders/detection.h"
#include "loaders/wsrec/recording.h"
#include "loaders/wsrec/wsrec_format.h"

namespace wideshot {

std::optional<std::filesystem::path> growingRecording(std::span<const std::filesystem::path> paths)
{
    // Looking into a pipe would take its bytes.
    const auto isOnDisk = [](const std::filesystem::path &path) {
        std::error_code missing;
        return path != "-" && (is_directory(path, missing) || is_regular_file(path, missing));
    };
    if (!std::ranges::all_of(paths, isOnDisk))
        return std::nullopt;
    try {
        const Detected detected = detect(paths, {});
        const auto &[format, files] = detected.usable.front();
        const std::filesystem::path folder = folderOfRecordFile(files.front().path());
        const auto isInFolder = [&](const InputFile &file) { return folderOfRecordFile(file.path()) == folder; };
        if (detected.usable.size() > 1 || format != &wsrecFormat || !std::ranges::all_of(files, isInFolder))
            return std::nullopt;
        wsrec::FileList list({&folder, 1});
        list.look();
        return list.isGrowing() ? std::optional(folder) : std::nullopt;
    } catch (const LoadError &) {
        return std::nullopt;
    }
}

struct RunFollower::State
{
    std::filesystem::path folder;
    TraceBuilder builder;
    std::optional<wsrec::Recording> recording;
};

RunFollower::RunFollower(std::filesystem::path folder) : m_state(std::make_unique<State>())
{
    m_state->folder = folder.has_filename() ? std::move(folder) : folder.parent_path();
}

RunFollower::~RunFollower() = default;

RunFollower::Step RunFollower::next(Progress &progress, const std::stop_token &stop)
{
    auto &[folder, builder, recording] = *m_state;
    if (!recording)
        recording.emplace(std::span(&folder, 1), builder, wsrec::Recording::Reading::InSteps);
    if (!recording->look())
        return {.hasEnded = true};
    if (!recording->read(progress, stop))
        return {};
    std::shared_ptr<const Trace> trace = builder.snapshot();
    return {trace->hasTimeAxis() ? std::move(trace) : nullptr};
}

} // namespace wideshot
