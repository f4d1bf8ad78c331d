#include "collectors/counters/usage.h"

namespace wideshot {

std::span<const CounterInfo> Usage::counters()
{
    constexpr auto total = wsrec::CounterType::Total;
    constexpr auto level = wsrec::CounterType::Level;
    static const std::array<CounterInfo, count> all{{
        {"cpu-time", "s", "Time on a CPU; as a rate, the number of CPUs in use", total, secondsPerNanosecond},
        {"cpu-time:user", "s", "Time on a CPU outside the kernel", total, secondsPerNanosecond},
        {"cpu-time:system", "s", "Time on a CPU in the kernel", total, secondsPerNanosecond},
        {"context-switches", "", "Times that a thread left a CPU, to wait or because it was preempted"},
        {"page-faults", "", "Page faults, minor and major"},
        {"major-faults", "", "Page faults that had to wait for storage"},
        {"io:read", "B", "Bytes that read() and its like got from files, pipes and sockets"},
        {"io:written", "B", "Bytes that write() and its like gave to files, pipes and sockets"},
        {"io:storage:read", "B", "Bytes fetched from storage, as they were in no cache"},
        {"io:storage:written", "B", "Bytes bound for storage, with those of the recording itself"},
        {"memory:resident", "B", "Memory in use: a process's resident set, or what the host cannot free", level},
        {"memory:peak", "B", "The largest resident set of the command or any child that it waited for", level},
    }};
    return all;
}

bool Usage::isKnownOf(Target::Kind target, std::size_t index)
{
    if (index == PeakMemory)
        return target == Target::Kind::Command;
    return target != Target::Kind::Host || (index != BytesRead && index != BytesWritten);
}

} // namespace wideshot
