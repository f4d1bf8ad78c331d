#pragma once

#include "collectors/control/control_client.h"

#include <filesystem>

namespace wideshot {

// A recording under way, with those of its collectors that are this user's and on this host.
struct RunningRecording
{
    std::filesystem::path path;
    std::vector<control::CollectorStatus> collectors; // at least one

    // The command, or "the whole host".
    [[nodiscard]] std::string subject() const;
    // "4711", or "4711 and 3 more ranks".
    [[nodiscard]] std::string processes() const;
};

// The newest first. Waits for the collectors' answers.
[[nodiscard]] std::vector<RunningRecording> runningRecordings();

} // namespace wideshot
