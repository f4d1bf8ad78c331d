#pragma once

#include "collectors/collect/launch.h"
#include "collectors/control/descriptor.h"
#include "collectors/recording/record_writer.h"
#include "collectors/recording/target.h"

#include <filesystem>
#include <vector>

namespace wideshot::collect {

// There is no room for a recording, which is no reason to keep the program from running.
struct NoRoomError : RecordError
{
    using RecordError::RecordError;
};

// A new recording, or the one that another collector of the same launch has begun. Those agree through empty files
// whose names start with a dot, as making a file only if it is new is the one atomic step of every file system.
class RecordingFolder
{
public:
    // An empty `wanted` takes the first free name of run.wsrec, run-2.wsrec and so on. Throws RecordError.
    RecordingFolder(const std::filesystem::path &wanted, std::optional<Launch> launch);

    [[nodiscard]] const std::string &name() const { return m_name; }
    [[nodiscard]] const std::filesystem::path &path() const { return m_path; }
    // A path that leads this process to it, whatever is renamed or linked meanwhile.
    [[nodiscard]] std::filesystem::path pinnedPath() const;
    // True if it has been moved, in which case it takes its new name.
    [[nodiscard]] bool followMove();
    [[nodiscard]] bool isFounder() const { return m_isFounder; }
    [[nodiscard]] std::uint64_t joinTime() const { return m_joinTime; }
    [[nodiscard]] std::uint32_t collectorCount() const { return m_launch ? m_launch->size : 1; }
    [[nodiscard]] std::uint64_t freeBytes() const;

    // How the names of this host's files start.
    [[nodiscard]] static std::string hostInNames();
    // Makes this collector's file of the given suffix. Throws RecordError.
    void createFile(wsrec::RecordWriter &writer, std::string_view suffix, const wsrec::FileHeader &identity,
                    wsrec::Allowance *allowance);
    // True for the first collector that asks for `what`, or if the file system cannot say.
    [[nodiscard]] bool claim(const std::string &what) const;
    // True for one collector at a time of those that see the same host and network, until it lets go or ends.
    [[nodiscard]] bool claimHost();
    void releaseHost() { m_hostLock = {}; }
    // Removes what this collector has made, and the folder if that was all.
    void discard();

private:
    [[nodiscard]] bool tryName(const std::filesystem::path &name);
    [[nodiscard]] bool found(const std::filesystem::path &name) const;
    [[nodiscard]] bool join() const;
    [[nodiscard]] std::string launchMarker() const { return ".launch-" + m_launch->key; }
    [[nodiscard]] std::string rankMarker() const { return ".rank-" + std::to_string(m_launch->rank); }

    std::optional<Launch> m_launch;
    std::string m_name;
    std::filesystem::path m_path;
    UniqueDescriptor m_folder;
    UniqueDescriptor m_hostLock;
    std::vector<std::string> m_files;
    std::uint64_t m_joinTime = clockTime();
    bool m_isFounder = false;
};

} // namespace wideshot::collect
