#pragma once

#include "collectors/counters/counter_sampler.h"
#include "collectors/kernel/kernel_recorder.h"

#include <optional>

namespace wideshot::collect {

struct OptionError : std::runtime_error
{
    using std::runtime_error::runtime_error;
};

struct Options
{
    enum class Action : std::uint8_t { Record, ListCounters, Help, Version };

    Action action = Action::Record;
    std::vector<std::string> command;
    pid_t process = 0;
    bool watchesHost = false;

    std::string output;
    std::optional<std::int64_t> maxSize;
    std::vector<std::string> counters;
    std::chrono::nanoseconds interval = CounterSampler::defaultInterval;
    KernelOptions kernel;

    std::vector<std::string> metrics;
    std::string include; // patterns, each followed by a line break
    std::string exclude;
    bool throttles = true;
};

// Throws OptionError.
[[nodiscard]] Options parseOptions(int argc, char **argv);
[[nodiscard]] std::string helpText();

} // namespace wideshot::collect
