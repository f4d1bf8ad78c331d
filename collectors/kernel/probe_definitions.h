#pragma once

#include "collectors/control/descriptor.h"

#include <string>
#include <vector>

namespace wideshot::tracing {

// The collector's uprobes or kprobes, as two tracepoints of their own: one for instructions and one for returns.
//
// perf_event_open can make a probe without defining it in tracefs, but a child cannot inherit such a one: the kernel
// looks for the probe's path in the memory of the process that forks.
class ProbeDefinitions
{
public:
    // `list` is `uprobe_events` or `kprobe_events`.
    explicit ProbeDefinitions(const char *list);
    ~ProbeDefinitions() { remove(); }
    ProbeDefinitions(const ProbeDefinitions &) = delete;
    ProbeDefinitions &operator=(const ProbeDefinitions &) = delete;

    // Its records have the fields `site`, `stack` and `argument`. Gives 0 or an errno value.
    [[nodiscard]] int add(const std::string &place, bool isAtReturn, std::size_t site);
    [[nodiscard]] const std::vector<std::string> &tracepoints() const { return m_tracepoints; }

    // It waits for their events to be closed. It may be called in a signal handler.
    void remove() const;
    [[nodiscard]] int descriptor() const { return m_list.get(); }

private:
    [[nodiscard]] int command(const std::string &line) const;
    void removeThoseOfDeadCollectors() const;

    std::string m_path;
    std::string m_group;
    UniqueDescriptor m_list;
    std::vector<std::string> m_tracepoints;
    std::vector<std::string> m_removals;
};

} // namespace wideshot::tracing
