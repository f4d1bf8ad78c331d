#pragma once

#include "collectors/counters/counter_log.h"
#include "collectors/counters/proc_file.h"

#include <array>
#include <map>

namespace wideshot {

constexpr std::string_view networkPrefix = "net:::";

// With colons, where it has the dots of PAPI's README.
[[nodiscard]] std::string usualNetworkName(std::string name);

// The 16 totals of every interface, from a file in the form of /proc/net/dev.
class NetworkCounters
{
public:
    static constexpr std::size_t columnCount = 16;

    NetworkCounters(CounterLog &log, const CounterSelection &selection, std::string path = "/proc/net/dev");

    // Of the interfaces that are there now.
    [[nodiscard]] std::vector<CounterInfo> counters();
    // Whether a name, or a pattern with `*`, stands for any of those, or may for an interface that is yet to come.
    [[nodiscard]] bool knows(const std::string &pattern);

    void sample();
    void flush();
    void interrupt();

private:
    using Totals = std::array<std::uint64_t, columnCount>;

    struct Interface
    {
        Interface(std::string_view name, CounterLog &log, const CounterSelection &selection);

        std::vector<CounterInfo> counters;
        SeriesSet series;
        Totals totals{};
        std::uint64_t seenAt = 0;
    };

    template <typename Visit>
    void forEachInterface(Visit visit);

    CounterLog &m_log;
    const CounterSelection &m_selection;
    ProcFile m_file;
    std::map<std::string, Interface, std::less<>> m_present;
    decltype(m_present) m_gone; // kept, so that one which comes back goes on in its series
};

} // namespace wideshot
