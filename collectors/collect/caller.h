#pragma once

#include <sys/types.h>

#include <optional>
#include <string>
#include <vector>

namespace wideshot::collect {

// The user who ran the collector through sudo.
class Caller
{
public:
    // Nothing unless this is root on behalf of another.
    [[nodiscard]] static std::optional<Caller> ofSudo();

    // From now on this thread and those that it starts make and open files as the caller would, so that no link of the
    // caller's can lead root to write anywhere. They keep root's other powers. Throws RecordError.
    void adoptFileAccess() const;
    // Lets them read what only root may, such as tracefs, again.
    static void regainReading();
    // For good, with the caller's groups, home and name. False if it fails.
    [[nodiscard]] bool become() const;

private:
    uid_t m_user = 0;
    gid_t m_group = 0;
    std::vector<gid_t> m_groups;
    std::string m_name;
    std::string m_home;
};

} // namespace wideshot::collect
