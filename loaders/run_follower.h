#pragma once

#include "loaders/loader.h"

#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <stop_token>

namespace wideshot {

// The folder of the recording that the paths open to, if somebody still writes to it. Reads the disk, and never throws.
[[nodiscard]] std::optional<std::filesystem::path> growingRecording(std::span<const std::filesystem::path> paths);

// Reads on while a recording grows. For one thread at a time.
class RunFollower
{
public:
    struct Step
    {
        // All that has been recorded so far. Null if nothing is new, if there is no event yet, or if it has ended.
        std::shared_ptr<const Trace> trace;
        // Nobody writes any more: openRun() now gives the finished run.
        bool hasEnded = false;
    };

    // Reads nothing yet.
    explicit RunFollower(std::filesystem::path folder);
    ~RunFollower();
    RunFollower(const RunFollower &) = delete;
    RunFollower &operator=(const RunFollower &) = delete;

    // Its cost depends on what is new. Throws LoadError, and Cancelled, after which the next call goes on.
    [[nodiscard]] Step next(Progress &progress, const std::stop_token &stop);

private:
    struct State;
    std::unique_ptr<State> m_state;
};

} // namespace wideshot
