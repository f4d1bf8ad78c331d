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
    // For good, with the caller's groups, home and name. False if it fails.
    [[nodiscard]] bool become() const;

private:
    uid_t m_user = 0;
    gid_t m_group = 0;
    std::vector<gid_t> m_groups;
    std::string m_name;
    std::string m_home;
};

// While it exists, this thread has root's access to files again, as defining a probe in tracefs needs. Afterwards it
// can still read them all. Without sudo, it changes nothing.
class RootFileAccess
{
public:
    RootFileAccess();
    ~RootFileAccess();
    RootFileAccess(const RootFileAccess &) = delete;
    RootFileAccess &operator=(const RootFileAccess &) = delete;

private:
    uid_t m_user;
};

// While it exists, this thread may count only what the caller of sudo may. Without sudo, it changes nothing.
class CallersCounting
{
public:
    CallersCounting();
    ~CallersCounting();
    CallersCounting(const CallersCounting &) = delete;
    CallersCounting &operator=(const CallersCounting &) = delete;
};

} // namespace wideshot::collect
