#include "collectors/counters/counter_log.h"

#include <fnmatch.h>

#include <algorithm>
#include <bit>

namespace wideshot {

namespace {

constexpr std::size_t setsOfACrowd = 64;
constexpr std::uint64_t longestRest = 1'000'000'000;

} // namespace

void CounterSelection::choose(const std::string &pattern, bool isWanted)
{
    std::erase_if(m_choices, [&](const auto &choice) { return choice.first == pattern; });
    m_choices.emplace_back(pattern, isWanted);
    ++m_version;
}

bool CounterSelection::wants(const std::string &name) const
{
    const auto latest = std::find_if(m_choices.rbegin(), m_choices.rend(), [&](const auto &choice) {
        return choice.first == name || fnmatch(choice.first.c_str(), name.c_str(), 0) == 0;
    });
    return latest == m_choices.rend() || latest->second;
}

SeriesSet::SeriesSet(CounterLog &log, CounterOwner owner, std::span<const CounterInfo> counters,
                     const CounterSelection *selection)
    : m_log(log), m_owner(owner), m_counters(counters), m_selection(selection), m_series(counters.size())
{
    ++log.liveSets;
}

SeriesSet::~SeriesSet()
{
    --m_log.liveSets;
}

void SeriesSet::write(std::uint64_t time, std::span<const CounterValue> values)
{
    followSelection();
    bool hasChanged = false;
    for (std::size_t index = 0; index < m_series.size(); ++index) {
        const CounterValue value = m_series[index].isWanted ? values[index] : std::nullopt;
        if (value == m_series[index].value)
            continue;
        flush();
        change(time, index, value);
        hasChanged = true;
    }
    m_sampledAt = time;
    if (hasChanged || m_log.liveSets < setsOfACrowd || time - m_writtenAt >= longestRest)
        writeSamples(time);
}

void SeriesSet::flush()
{
    if (m_writtenAt != m_sampledAt)
        writeSamples(m_sampledAt);
}

void SeriesSet::interrupt(std::uint64_t time)
{
    flush();
    for (std::size_t index = 0; index < m_series.size(); ++index) {
        if (m_series[index].value)
            change(time, index, std::nullopt);
    }
}

void SeriesSet::followSelection()
{
    if (m_selection == nullptr || m_selection->version() == m_selectionVersion)
        return;
    m_selectionVersion = m_selection->version();
    for (std::size_t index = 0; index < m_series.size(); ++index)
        m_series[index].isWanted = m_selection->wants(m_counters[index].name);
}

void SeriesSet::change(std::uint64_t time, std::size_t index, CounterValue value)
{
    Series &series = m_series[index];
    const CounterInfo &counter = m_counters[index];
    if (!series.id) {
        series.id = m_log.counterCount++;
        if (!m_set)
            m_set = m_log.setCount++;
        m_log.writer->write<wsrec::Record::Counter>(time, *series.id, *m_set, counter.type, m_owner.pid, m_owner.tid,
                                                    counter.name, counter.unit, counter.description);
    }
    series.value = value;
    if (!value)
        m_log.writer->write<wsrec::Record::NoValue>(time, *series.id);
    else if (counter.scale == 1)
        m_log.writer->write<wsrec::Record::Value>(time, *series.id, *value);
}

void SeriesSet::writeSamples(std::uint64_t time)
{
    m_writtenAt = time;
    bool hasIntegers = false;
    for (std::size_t index = 0; index < m_series.size(); ++index) {
        const Series &series = m_series[index];
        if (!series.value)
            continue;
        if (const double scale = m_counters[index].scale; scale != 1) {
            const double value = static_cast<double>(*series.value) * scale;
            m_log.writer->write<wsrec::Record::Sample>(time, *series.id, std::bit_cast<std::uint64_t>(value));
        } else {
            hasIntegers = true;
        }
    }
    if (hasIntegers)
        m_log.writer->write<wsrec::Record::Reading>(time, *m_set);
}

} // namespace wideshot
