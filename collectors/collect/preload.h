#pragma once

#include <string>
#include <vector>

namespace wideshot::collect {

// How the probe gets into a program.
struct Preload
{
    std::string library;  // empty if it cannot
    std::string omission; // what the recording lacks and why, if anything

    // `runtimeFolder` may be empty.
    [[nodiscard]] static Preload forProgram(const std::string &program, const std::string &runtimeFolder);
    // Each as NAME=VALUE.
    [[nodiscard]] std::vector<std::string> variables(const std::string &settingsPath) const;
};

// A sentence on a recording without the probe.
[[nodiscard]] std::string lackOfStates(const std::string &cause, const std::string &remedy);

} // namespace wideshot::collect
