#pragma once

#include <sys/types.h>

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// Finds this user's collectors on this host, and asks things of them. Each call blocks until it has its answer or its
// time is up, never throws for a collector's fault, and may be made from any thread.
namespace wideshot::control {

struct CollectorStatus
{
    std::string socket;
    pid_t pid = 0;                     // the collector's
    pid_t programPid = 0;              // 0 if it watches the host
    std::string command;               // as a shell would take it; the process's with -p, and empty with -a
    std::string recording;             // an absolute path, which the collectors of one launch share
    std::int64_t startTime = 0;        // seconds since 1970
    std::vector<std::string> counters; // those recorded now, as removeCounter() takes them
};

// Why a request failed, as one line for the user. Nothing if it succeeded.
using Failure = std::optional<std::string>;
using Timeout = std::chrono::milliseconds;
constexpr Timeout defaultTimeout{2000};

// The newest first. One that does not answer in time is left out, and the socket of one that was killed is removed.
[[nodiscard]] std::vector<CollectorStatus> listCollectors(Timeout timeout = defaultTimeout);

// Brings `collector` up to date. It needs only its socket.
[[nodiscard]] Failure refresh(CollectorStatus &collector, Timeout timeout = defaultTimeout);
// `name` is one that -e takes.
[[nodiscard]] Failure addCounter(const CollectorStatus &collector, std::string_view name,
                                 Timeout timeout = defaultTimeout);
[[nodiscard]] Failure removeCounter(const CollectorStatus &collector, std::string_view name,
                                    Timeout timeout = defaultTimeout);
// A mark on the whole run: of the collectors that share a recording, ask one.
[[nodiscard]] Failure setMark(const CollectorStatus &collector, std::string_view label,
                              Timeout timeout = defaultTimeout);
// Ends this collector's part of the recording, and it is listed no more. Its program runs on.
[[nodiscard]] Failure stopRecording(const CollectorStatus &collector, Timeout timeout = defaultTimeout);

} // namespace wideshot::control
