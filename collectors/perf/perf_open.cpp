#include "collectors/perf/perf_open.h"

#include <linux/perf_event.h>
#include <sys/resource.h>
#include <sys/syscall.h>

#include <cerrno>
#include <cstring>
#include <fstream>

namespace wideshot::perf {

namespace {

bool canOpenPlainestEvent(Place place)
{
    perf_event_attr plainest{.type = PERF_TYPE_SOFTWARE, .size = sizeof plainest, .config = PERF_COUNT_SW_DUMMY};
    plainest.disabled = plainest.exclude_kernel = plainest.exclude_hv = 1;
    return static_cast<bool>(openEvent(plainest, place));
}

bool hasWorkingPmu()
{
    perf_event_attr cycles{.type = PERF_TYPE_HARDWARE, .size = sizeof cycles, .config = PERF_COUNT_HW_CPU_CYCLES};
    cycles.disabled = cycles.exclude_kernel = cycles.exclude_hv = 1;
    return static_cast<bool>(openEvent(cycles, {.tid = 0}));
}

std::string explainRefusal(const perf_event_attr &attributes, Place place)
{
    int level = 0;
    std::ifstream("/proc/sys/kernel/perf_event_paranoid") >> level;
    const int highest = place.tid < 0 ? 0 : attributes.exclude_kernel == 0 ? 1 : 2;
    if (place.tid > 0 && canOpenPlainestEvent({.tid = 0}) && !canOpenPlainestEvent(place))
        return "process " + std::to_string(place.tid) + " is not this user's to watch; run it with sudo";
    if (level > highest && geteuid() != 0) {
        return "kernel.perf_event_paranoid is " + std::to_string(level) +
               ", which forbids it; run it with sudo, or have that set to " + std::to_string(highest);
    }
    if (geteuid() != 0 && canOpenPlainestEvent({.tid = 0}))
        return "only root may use it; run it with sudo";
    return "perf_event_open is refused, as it is in most containers; give the container CAP_PERFMON, or record "
           "outside it";
}

std::string explainAbsence(const perf_event_attr &attributes)
{
    const bool needsPmu = attributes.type == PERF_TYPE_HARDWARE || attributes.type == PERF_TYPE_HW_CACHE ||
                          attributes.type == PERF_TYPE_RAW;
    if (!needsPmu)
        return "this kernel does not offer it; choose another, or use a newer kernel";
    if (hasWorkingPmu())
        return "this processor does not count it; choose another from `wideshot list-counters`";
    return "this machine has no hardware counters (PMU); in a virtual machine have them passed through, or use a "
           "software event such as task-clock";
}

} // namespace

UniqueDescriptor openEvent(const perf_event_attr &attributes, Place place, int leader)
{
    // The kernel writes to it where it does not know its size.
    perf_event_attr copy = attributes;
    copy.size = sizeof copy;
    return UniqueDescriptor(
        static_cast<int>(syscall(SYS_perf_event_open, &copy, place.tid, place.cpu, leader, PERF_FLAG_FD_CLOEXEC)));
}

std::string explainFailure(int error, const perf_event_attr &attributes, Place place)
{
    switch (error) {
    case EACCES:
    case EPERM:
        return explainRefusal(attributes, place);
    case ENOENT:
    case ENODEV:
    case EOPNOTSUPP:
        return explainAbsence(attributes);
    case ENOSYS:
        return "this kernel or sandbox has no perf_event_open; record on one that has";
    case EMFILE:
    case ENFILE:
        return "too many files are open; raise the hard limit (ulimit -Hn), or ask for less";
    case ESRCH:
        return "process " + std::to_string(place.tid) + " has ended; choose one that runs";
    case EBUSY:
        return "another program has the hardware counters to itself; end that one first";
    case EINVAL:
        return "the kernel does not take it in this form; check its modifiers, or use a newer kernel";
    default:
        return std::string("perf_event_open failed: ") + std::strerror(error);
    }
}

std::vector<int> onlineCpus()
{
    std::vector<int> cpus = cpusListedIn("/sys/devices/system/cpu/online");
    // A container may lack /sys.
    if (cpus.empty()) {
        for (int cpu = 0; cpu < sysconf(_SC_NPROCESSORS_ONLN); ++cpu)
            cpus.push_back(cpu);
    }
    return cpus;
}

std::vector<int> cpusListedIn(const std::string &path)
{
    std::vector<int> cpus;
    std::ifstream list(path);
    for (int first = 0; list >> first;) {
        int last = first;
        if (list.get() == '-')
            (list >> last).get();
        for (int cpu = first; cpu <= last; ++cpu)
            cpus.push_back(cpu);
    }
    return cpus;
}

std::size_t raiseDescriptorLimit()
{
    rlimit limit{};
    getrlimit(RLIMIT_NOFILE, &limit);
    const rlimit raised{limit.rlim_max, limit.rlim_max};
    return setrlimit(RLIMIT_NOFILE, &raised) == 0 ? raised.rlim_cur : limit.rlim_cur;
}

} // namespace wideshot::perf
