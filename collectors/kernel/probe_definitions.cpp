#include "collectors/kernel/probe_definitions.h"

#include "collectors/recording/target.h"
#include "collectors/tracefs/tracefs.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>

#include <algorithm>
#include <cinttypes>
#include <fstream>

namespace wideshot::tracing {

namespace {

#if defined(__x86_64__)
constexpr const char *stackAndArgument = "stack=%sp:u64 argument=%di:u64";
#elif defined(__aarch64__)
constexpr const char *stackAndArgument = "stack=%sp:u64 argument=%x0:u64";
#else
constexpr const char *stackAndArgument = "stack=$stack:u64 argument=\\0:u64";
#endif

} // namespace

// The group is named after the time, as collectors in different containers may have the same process id.
ProbeDefinitions::ProbeDefinitions(const char *list)
    : m_path(tracefs::pathOf(list)), m_group(fmt::format("wideshot_{}_{}", clockTime(CLOCK_REALTIME), getpid()))
{
}

int ProbeDefinitions::command(const std::string &line) const
{
    return write(m_list.get(), line.data(), line.size()) < 0 ? errno : 0;
}

// They are left if a collector and its keeper are both killed. The kernel refuses to remove those that are in use.
void ProbeDefinitions::removeThoseOfDeadCollectors() const
{
    constexpr std::uint64_t longestSetUp = 60'000'000'000;
    std::vector<std::string> names;
    std::ifstream list(m_path);
    for (std::string line; std::getline(list, line);) {
        const std::string name = line.substr(0, line.find(' ')).substr(line.find(':') + 1);
        std::uint64_t time = 0;
        if (std::sscanf(name.c_str(), "wideshot_%" SCNu64, &time) == 1 &&
            time + longestSetUp < clockTime(CLOCK_REALTIME))
            names.push_back(name);
    }
    for (const std::string &name : names)
        std::ignore = command("-:" + name);
}

int ProbeDefinitions::add(const std::string &place, bool isAtReturn, std::size_t site)
{
    if (!m_list) {
        // Without O_APPEND, opening it could remove everybody's probes.
        m_list = UniqueDescriptor(open(m_path.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC));
        if (!m_list)
            return errno;
        removeThoseOfDeadCollectors();
    }
    // By default the kernel follows only a few calls of a routine at a time, and a thread may sleep in one.
    const char *type = !isAtReturn ? "p" : m_path.ends_with("kprobe_events") ? "r4096" : "r";
    const char *event = isAtReturn ? "returned" : "reached";
    const std::string line =
        fmt::format("{}:{}/{} {} site=\\{}:u64 {}", type, m_group, event, place, site, stackAndArgument);
    if (const int error = command(line); error != 0)
        return error;
    if (const std::string tracepoint = m_group + ':' + event; std::ranges::count(m_tracepoints, tracepoint) == 0) {
        m_tracepoints.push_back(tracepoint);
        m_removals.push_back(fmt::format("-:{}/{}", m_group, event));
    }
    return 0;
}

void ProbeDefinitions::remove() const
{
    constexpr int mostTries = 500;
    constexpr int millisecondsBetweenTries = 20;
    for (const std::string &removal : m_removals) {
        for (int tries = 0; tries < mostTries && command(removal) == EBUSY; ++tries)
            poll(nullptr, 0, millisecondsBetweenTries);
    }
}

} // namespace wideshot::tracing
