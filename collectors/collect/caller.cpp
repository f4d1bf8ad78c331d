#include "collectors/collect/caller.h"

#include "collectors/control/protocol.h"
#include "collectors/recording/target.h"

#include <fmt/core.h>
#include <grp.h>
#include <linux/capability.h>
#include <pwd.h>
#include <sys/fsuid.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <charconv>
#include <cstring>

namespace wideshot::collect {

namespace {

std::optional<id_t> idInVariable(const char *name)
{
    const char *text = std::getenv(name);
    id_t id = 0;
    if (text == nullptr || std::from_chars(text, text + std::strlen(text), id).ec != std::errc() ||
        id == static_cast<id_t>(-1))
        return std::nullopt;
    return id;
}

constexpr std::array countingCapabilities{CAP_PERFMON, CAP_SYS_ADMIN};

// In this thread, if the process has it at all.
void useCapability(int capability, bool isUsed)
{
    __user_cap_header_struct header{.version = _LINUX_CAPABILITY_VERSION_3};
    std::array<__user_cap_data_struct, _LINUX_CAPABILITY_U32S_3> sets{};
    if (syscall(SYS_capget, &header, sets.data()) != 0)
        return;
    __user_cap_data_struct &set = sets[CAP_TO_INDEX(capability)];
    set.effective &= ~CAP_TO_MASK(capability);
    set.effective |= isUsed ? set.permitted & CAP_TO_MASK(capability) : 0;
    syscall(SYS_capset, &header, sets.data());
}

} // namespace

std::optional<Caller> Caller::ofSudo()
{
    const std::optional<id_t> user = idInVariable("SUDO_UID");
    if (geteuid() != 0 || user.value_or(0) == 0)
        return std::nullopt;
    const passwd *account = getpwuid(*user);
    Caller caller;
    caller.m_user = *user;
    caller.m_group = idInVariable("SUDO_GID").value_or(account != nullptr ? account->pw_gid : *user);
    if (account == nullptr)
        return caller;
    caller.m_name = account->pw_name;
    caller.m_home = account->pw_dir;
    int count = 0;
    while (getgrouplist(caller.m_name.c_str(), caller.m_group, caller.m_groups.data(), &count) < 0)
        caller.m_groups.resize(count);
    caller.m_groups.resize(count);
    return caller;
}

void Caller::adoptFileAccess() const
{
    const bool hasGroups = setgroups(m_groups.size(), m_groups.data()) == 0;
    setfsgid(m_group);
    setfsuid(m_user);
    if (!hasGroups || control::fileUser() != m_user) {
        throw RecordError(
            fmt::format("cannot act as user {}, who ran sudo. To record as root, unset SUDO_UID.", m_user));
    }
}

bool Caller::become() const
{
    if (!m_name.empty()) {
        setenv("HOME", m_home.c_str(), 1);
        setenv("USER", m_name.c_str(), 1);
        setenv("LOGNAME", m_name.c_str(), 1);
    }
    return setgroups(m_groups.size(), m_groups.data()) == 0 && setgid(m_group) == 0 && setuid(m_user) == 0;
}

RootFileAccess::RootFileAccess() : m_user(static_cast<uid_t>(setfsuid(geteuid()))) {}

RootFileAccess::~RootFileAccess()
{
    if (m_user == geteuid())
        return;
    setfsuid(m_user);
    useCapability(CAP_DAC_READ_SEARCH, true);
}

CallersCounting::CallersCounting()
{
    for (const int capability : countingCapabilities)
        useCapability(capability, control::fileUser() == geteuid());
}

CallersCounting::~CallersCounting()
{
    for (const int capability : countingCapabilities)
        useCapability(capability, true);
}

} // namespace wideshot::collect
