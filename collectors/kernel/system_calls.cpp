#include "collectors/kernel/system_calls.h"

#include <sys/syscall.h>

#include <algorithm>

namespace wideshot::tracing {

namespace {

struct NumberedCall
{
    std::int64_t number = 0;
    std::string_view name;
};

constexpr NumberedCall numberedCalls[] = {
#include "system_calls.inc"
};

bool isAmongCalls(std::string_view name, std::initializer_list<std::string_view> calls)
{
    return std::ranges::find(calls, name) != calls.end();
}

} // namespace

std::string systemCallName(std::int64_t number)
{
    const auto *call = std::ranges::find(numberedCalls, number, &NumberedCall::number);
    return call != std::end(numberedCalls) ? std::string(call->name) : std::to_string(number);
}

bool isSystemCall(std::string_view name)
{
    return std::ranges::find(numberedCalls, name, &NumberedCall::name) != std::end(numberedCalls);
}

wsrec::NameKind kindOfSystemCall(std::string_view name)
{
    const auto has = [name](std::string_view part) { return name.find(part) != std::string_view::npos; };
    if (has("sig") || name.ends_with("kill") || name == "pause")
        return wsrec::NameKind::Signal;
    if (has("sock") || has("recv") || (name.starts_with("send") && !has("file")) ||
        isAmongCalls(name, {"accept", "accept4", "bind", "connect", "getpeername", "listen", "shutdown"}))
        return wsrec::NameKind::Socket;
    return wsrec::NameKind::Syscall;
}

bool mayUseSocket(std::string_view name)
{
    return isAmongCalls(name, {"read", "readv", "preadv2", "write", "writev", "pwritev2"});
}

const char *markedFieldOf(std::string_view name)
{
    if (name == "rt_sigprocmask")
        return "how";
    return isAmongCalls(name, {"read", "ioctl"}) ? "fd" : nullptr;
}

} // namespace wideshot::tracing
