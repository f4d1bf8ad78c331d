#include "collectors/counters/network_counters.h"

#include "collectors/recording/target.h"

#include <fnmatch.h>

#include <algorithm>

namespace wideshot {

namespace {

struct NetworkColumn
{
    std::string_view suffix;
    std::string_view unit;
    std::string_view description;
};

constexpr std::array<NetworkColumn, NetworkCounters::columnCount> networkColumns{{
    {"rx:bytes", "B", "Bytes received, with their headers"},
    {"rx:packets", "packets", "Packets received"},
    {"rx:errors", "packets", "Bad packets received"},
    {"rx:dropped", "packets", "Received packets that were discarded or missed"},
    {"rx:fifo", "errors", "Overruns of the receive buffer"},
    {"rx:frame", "errors", "Errors of length, checksum or framing in received packets"},
    {"rx:compressed", "packets", "Compressed packets received"},
    {"rx:multicast", "packets", "Multicast packets received"},
    {"tx:bytes", "B", "Bytes sent, with their headers"},
    {"tx:packets", "packets", "Packets sent"},
    {"tx:errors", "packets", "Packets that could not be sent"},
    {"tx:dropped", "packets", "Packets discarded before sending"},
    {"tx:fifo", "errors", "Errors of the send buffer"},
    {"tx:colls", "collisions", "Collisions while sending"},
    {"tx:carrier", "errors", "Losses of the carrier, and like errors, while sending"},
    {"tx:compressed", "packets", "Compressed packets sent"},
}};

std::vector<CounterInfo> countersOfInterface(std::string_view interface)
{
    std::vector<CounterInfo> counters;
    counters.reserve(networkColumns.size());
    for (const NetworkColumn &column : networkColumns) {
        counters.push_back({std::string(networkPrefix).append(interface).append(":").append(column.suffix), column.unit,
                            column.description});
    }
    return counters;
}

} // namespace

// An interface's own name may hold dots, so they are taken from the right.
std::string usualNetworkName(std::string name)
{
    const std::size_t last = name.rfind('.');
    if (last == std::string::npos || last < 3 || name.find(':', last) != std::string::npos)
        return name;
    if (const std::string way = name.substr(last - 3, 3); way != ".rx" && way != ".tx")
        return name;
    name[last - 3] = name[last] = ':';
    return name.starts_with(networkPrefix) ? name : std::string(networkPrefix) + name;
}

NetworkCounters::Interface::Interface(std::string_view name, CounterLog &log, const CounterSelection &selection)
    : counters(countersOfInterface(name)), series(log, {}, counters, &selection)
{
}

NetworkCounters::NetworkCounters(CounterLog &log, const CounterSelection &selection, std::string path)
    : m_log(log), m_selection(selection), m_file(std::move(path))
{
}

template <typename Visit>
void NetworkCounters::forEachInterface(Visit visit)
{
    std::string_view text = m_file.readList().value_or("");
    for (std::size_t end = 0; (end = text.find('\n')) != std::string_view::npos; text.remove_prefix(end + 1)) {
        std::string_view line = text.substr(0, end);
        line.remove_prefix(std::min(line.find_first_not_of(' '), end));
        const std::size_t colon = line.rfind(':');
        if (Totals totals{}; colon != std::string_view::npos && readNumbers(line.substr(colon + 1), totals))
            visit(line.substr(0, colon), totals);
    }
}

std::vector<CounterInfo> NetworkCounters::counters()
{
    std::vector<CounterInfo> all;
    forEachInterface([&](std::string_view name, const Totals &) {
        std::ranges::move(countersOfInterface(name), std::back_inserter(all));
    });
    return all;
}

bool NetworkCounters::knows(const std::string &pattern)
{
    std::vector<CounterInfo> candidates = counters();
    const std::size_t end = std::min(pattern.find(':', networkPrefix.size()), pattern.size());
    if (const std::string interface = pattern.substr(networkPrefix.size(), end - networkPrefix.size());
        interface.find('*') != std::string::npos)
        std::ranges::move(countersOfInterface(interface), std::back_inserter(candidates));
    return std::ranges::any_of(candidates, [&](const CounterInfo &counter) {
        return pattern == counter.name || fnmatch(pattern.c_str(), counter.name.c_str(), 0) == 0;
    });
}

void NetworkCounters::sample()
{
    std::uint64_t time = 0;
    forEachInterface([&](std::string_view name, const Totals &totals) {
        time = time != 0 ? time : clockTime();
        auto entry = m_present.find(name);
        if (entry == m_present.end()) {
            m_present.insert(m_gone.extract(std::string(name)));
            entry = m_present.try_emplace(std::string(name), name, m_log, m_selection).first;
        }
        Interface &interface = entry->second;
        if (std::exchange(interface.seenAt, time) == time)
            return;
        // If one total fell, the interface may be a new one of the same name, and so none of them goes on.
        if (!std::ranges::equal(totals, interface.totals, std::greater_equal{}))
            interface.series.interrupt(time);
        interface.totals = totals;
        std::array<CounterValue, columnCount> values;
        std::ranges::copy(totals, values.begin());
        interface.series.write(time, values);
    });
    for (auto next = m_present.begin(); next != m_present.end();) {
        if (const auto entry = next++; entry->second.seenAt != time) {
            entry->second.series.interrupt(clockTime());
            m_gone.insert(m_present.extract(entry));
        }
    }
}

void NetworkCounters::flush()
{
    for (auto &[name, interface] : m_present)
        interface.series.flush();
}

void NetworkCounters::interrupt()
{
    for (auto &[name, interface] : m_present)
        interface.series.interrupt(clockTime());
}

} // namespace wideshot
