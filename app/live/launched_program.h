#pragma once

#include <QString>

#include <atomic>
#include <filesystem>
#include <memory>
#include <optional>

namespace wideshot {

// A shell command that the window started. It has a session of its own, no input, and a file for its output, so it
// runs on whatever becomes of the window. Safe from any thread.
class LaunchedProgram
{
public:
    // The output goes to a new file, named after `recording`. Throws std::system_error.
    LaunchedProgram(const QString &commandLine, const std::filesystem::path &folder,
                    const std::filesystem::path &recording);

    [[nodiscard]] const std::filesystem::path &outputFile() const { return m_outputFile; }
    // As waitpid() gives it; nothing while it runs.
    [[nodiscard]] std::optional<int> waitStatus() const;
    // Sends SIGTERM to it and to all that it has started.
    void terminate() const;

private:
    static constexpr int running = -1;

    std::filesystem::path m_outputFile;
    int m_pid = 0;
    std::shared_ptr<std::atomic<int>> m_status = std::make_shared<std::atomic<int>>(running);
};

// wideshot-collect: the one beside this program, or else the one on the PATH.
[[nodiscard]] QString collectorProgram();

} // namespace wideshot
