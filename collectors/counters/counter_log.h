#pragma once

#include "collectors/recording/record_writer.h"

#include <sys/types.h>

#include <compare>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace wideshot {

// A thread; with no tid a process; with neither the host.
struct CounterOwner
{
    pid_t pid = 0;
    pid_t tid = 0;

    auto operator<=>(const CounterOwner &) const = default;
};

struct CounterInfo
{
    std::string name;
    std::string_view unit;
    std::string_view description;
    wsrec::CounterType type = wsrec::CounterType::Total;
    double scale = 1; // from the integers that are read to the unit
};

using CounterValue = std::optional<std::uint64_t>;

constexpr double secondsPerNanosecond = 1e-9;

[[nodiscard]] constexpr std::uint64_t excessOf(std::uint64_t value, std::uint64_t other)
{
    return value > other ? value - other : 0;
}

// Which of the default counters are recorded: all, until told otherwise.
class CounterSelection
{
public:
    // `*` stands for any text. The latest choice holds.
    void choose(const std::string &pattern, bool isWanted);
    [[nodiscard]] bool wants(const std::string &name) const;
    // Changes with each choice.
    [[nodiscard]] std::uint32_t version() const { return m_version; }

private:
    std::vector<std::pair<std::string, bool>> m_choices;
    std::uint32_t m_version = 1;
};

// What all the series of a file share.
struct CounterLog
{
    wsrec::RecordWriter *writer = nullptr;
    std::uint32_t counterCount = 0;
    std::uint32_t setCount = 0;
    std::size_t liveSets = 0;
};

// Series of one owner that are sampled together. One that never has a value never appears in the file.
class SeriesSet
{
public:
    // All must outlive it. Without a selection, every counter is wanted.
    SeriesSet(CounterLog &log, CounterOwner owner, std::span<const CounterInfo> counters,
              const CounterSelection *selection = nullptr);
    ~SeriesSet();
    SeriesSet(const SeriesSet &) = delete;
    SeriesSet &operator=(const SeriesSet &) = delete;

    // A value for each counter. Among very many sets, one that does not change is written once a second.
    void write(std::uint64_t time, std::span<const CounterValue> values);
    // Writes the last sample, if that was held back.
    void flush();
    // Nothing is known from the last sample to the next.
    void interrupt(std::uint64_t time);

private:
    struct Series
    {
        std::optional<std::uint32_t> id;
        CounterValue value;
        bool isWanted = true;
    };

    void followSelection();
    void change(std::uint64_t time, std::size_t index, CounterValue value);
    void writeSamples(std::uint64_t time);

    CounterLog &m_log;
    CounterOwner m_owner;
    std::span<const CounterInfo> m_counters;
    const CounterSelection *m_selection;
    std::uint32_t m_selectionVersion = 0;
    std::optional<std::uint32_t> m_set;
    std::vector<Series> m_series;
    std::uint64_t m_writtenAt = 0;
    std::uint64_t m_sampledAt = 0;
};

} // namespace wideshot
