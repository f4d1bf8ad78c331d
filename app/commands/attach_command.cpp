#include "app/commands/attach_command.h"

#include "app/commands/command.h"
#include "app/commands/running_recordings.h"
#include "model/text.h"

#include <fmt/format.h>

#include <fstream>

namespace wideshot {
namespace {

// 0 if it has none, or is gone.
pid_t parentOfProcess(pid_t pid)
{
    std::ifstream status(fmt::format("/proc/{}/status", pid));
    for (std::string line; std::getline(status, line);) {
        if (constexpr std::string_view key = "PPid:"; line.starts_with(key))
            return std::stoi(line.substr(key.size()));
    }
    return 0;
}

bool isOrDescendsFrom(pid_t pid, pid_t ancestor)
{
    while (pid > 0 && pid != ancestor)
        pid = parentOfProcess(pid);
    return pid > 0;
}

// The process may be a collector, its program, one that the program started, or the launcher of the collectors.
bool isRecordingOf(const RunningRecording &recording, pid_t pid)
{
    return std::ranges::any_of(recording.collectors, [pid](const control::CollectorStatus &collector) {
        return pid == collector.pid || isOrDescendsFrom(pid, collector.programPid) ||
               parentOfProcess(collector.pid) == pid;
    });
}

std::string listOfRecordings(const std::vector<RunningRecording> &recordings)
{
    std::string text;
    constexpr std::size_t longestCommand = 60;
    for (const RunningRecording &recording : recordings) {
        std::string subject = recording.subject();
        if (subject.size() > longestCommand)
            subject = validUtf8(subject.substr(0, longestCommand)) + "…";
        text += fmt::format("{}{} (process {}) into {}", text.empty() ? "" : "; ", printable(subject),
                            recording.processes(), printable(recording.path.native()));
    }
    return text;
}

} // namespace

void findAttachedRecording(Request &request)
{
    const std::vector<RunningRecording> all = runningRecordings();
    if (all.empty()) {
        throw std::runtime_error(
            "you are recording nothing on this host. Start with 'wideshot record -- COMMAND', or open "
            "a recording from another host with 'wideshot PATH'.");
    }
    std::vector<RunningRecording> meant = all;
    if (request.attachedPid)
        std::erase_if(meant, [&](const RunningRecording &each) { return !isRecordingOf(each, *request.attachedPid); });
    if (meant.empty()) {
        throw std::runtime_error(fmt::format("process {0} is neither a collector of yours nor recorded by one; "
                                             "'wideshot record -p {0}' would record it. You are recording {1}.",
                                             *request.attachedPid, listOfRecordings(all)));
    }
    if (meant.size() == 1)
        request.paths = {meant.front().path};
}

std::string adviceInsteadOfAttaching(const Request &request)
{
    if (request.paths.empty())
        return fmt::format(
            "'wideshot info PATH' and the other commands read what is there so far. You are recording {}.",
            listOfRecordings(runningRecordings()));
    return fmt::format("'wideshot info {}' and the other commands read what is there so far, and a window on another "
                       "host can open that path.",
                       printable(request.paths.front().native()));
}

Command attachCommand()
{
    return {.name = "attach",
            .summary = "Watch a recording in the window while it grows",
            .examples = R"(
  wideshot attach         the only recording under way, or a list to choose from
  wideshot attach 4711    by the process id of a collector or of its program
  wideshot run.wsrec      by its path, also from another host
)",
            .arguments = "[PID]",
            .applies = [](const Trace &) { return false; }};
}

} // namespace wideshot
