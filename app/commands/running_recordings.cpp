#include "app/commands/running_recordings.h"

#include "model/text.h"

#include <algorithm>

namespace wideshot {

std::string RunningRecording::subject() const
{
    return collectors.front().command.empty() ? "the whole host" : validUtf8(collectors.front().command);
}

std::string RunningRecording::processes() const
{
    const control::CollectorStatus &first = collectors.back();
    const std::string pid = std::to_string(first.programPid != 0 ? first.programPid : first.pid);
    return collectors.size() == 1 ? pid : pid + " and " + formatCountOf(collectors.size() - 1, "more rank");
}

std::vector<RunningRecording> runningRecordings()
{
    std::vector<RunningRecording> recordings;
    for (control::CollectorStatus &collector : control::listCollectors()) {
        const auto found =
            std::ranges::find(recordings, std::filesystem::path(collector.recording), &RunningRecording::path);
        RunningRecording &recording = found != recordings.end() ? *found : recordings.emplace_back(collector.recording);
        recording.collectors.push_back(std::move(collector));
    }
    return recordings;
}

} // namespace wideshot
