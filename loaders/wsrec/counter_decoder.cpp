#include "loaders/wsrec/counter_decoder.h"

#include <bit>
#include <cmath>

namespace wideshot::wsrec {

namespace {

constexpr double noValue = std::numeric_limits<double>::quiet_NaN();

} // namespace

CounterDecoder::Slot *CounterDecoder::slotOf(std::uint64_t id)
{
    if (const std::uint32_t *index = m_slotsById.find(id)) [[likely]]
        return &m_slots[*index];
    const CounterDefinition *found = m_definitions.counters.find(id);
    if (found == nullptr)
        return nullptr;
    CounterDefinition definition = *found;
    if (m_thread != nullptr) {
        definition.pid = m_thread->process->pid;
        if (definition.type == CounterType::Metric || definition.tid != 0)
            definition.tid = m_thread->tid;
    }
    Sharing sharing = Sharing::AtOnce;
    if (m_kind == FileKind::Collector)
        sharing = definition.pid == 0 ? Sharing::InTurns : Sharing::None;
    else if (m_thread != nullptr && definition.tid != 0)
        sharing = Sharing::None;
    m_slotsById.set(id, static_cast<std::uint32_t>(m_slots.size()));
    return &m_slots.emplace_back(Slot{&m_roster.series(m_collector, definition), definition.set, 0, sharing});
}

bool CounterDecoder::take(Time time, Record record, const Fields &fields)
{
    if (record == Record::Reading) {
        read(time, fields.numbers[0]);
        return true;
    }
    Slot *slot = slotOf(fields.numbers[0]);
    if (slot == nullptr)
        return false;
    if (record == Record::Sample) {
        add(time, *slot, std::bit_cast<double>(fields.numbers[1]));
    } else if (record == Record::NoValue) {
        slot->hasValue = false;
        add(time, *slot, noValue);
    } else {
        slot->value = static_cast<double>(static_cast<std::int64_t>(fields.numbers[1]));
        slot->hasValue = true;
        if (!std::exchange(slot->isListed, true))
            m_sets[slot->set].push_back(static_cast<std::uint32_t>(slot - m_slots.data()));
    }
    return true;
}

void CounterDecoder::read(Time time, std::uint64_t set)
{
    const auto members = m_sets.find(set);
    if (members == m_sets.end())
        return;
    std::erase_if(members->second, [&](std::uint32_t index) {
        Slot &slot = m_slots[index];
        if (slot.hasValue)
            add(time, slot, slot.value);
        slot.isListed = slot.hasValue;
        return !slot.isListed;
    });
}

void CounterDecoder::add(Time time, const Slot &slot, double value)
{
    if (slot.sharing == Sharing::AtOnce)
        sharedSamples.push_back({time, slot.series, value});
    else if (slot.sharing == Sharing::None || takeTurn(time, *slot.series, value))
        slot.series->add(time, value);
}

// Whoever samples a host's counter keeps it, until it lets go or misses a turn.
bool CounterDecoder::takeTurn(Time time, Series &series, double value)
{
    if (std::isnan(value))
        return series.sampler == this && std::exchange(series.sampler, nullptr) != nullptr;
    if (series.sampler != this) {
        if (series.sampler != nullptr && series.rival != this) {
            series.rival = series.rival != nullptr ? series.rival : this;
            return false;
        }
        if (time <= series.last)
            return false;
        series.writer->interrupt();
        series.sampler = this;
    }
    series.rival = nullptr;
    return true;
}

void CounterDecoder::breakOff(Time time)
{
    for (Slot &slot : m_slots) {
        if (std::exchange(slot.hasValue, false) || slot.sharing == Sharing::InTurns)
            add(time, slot, noValue);
        if (slot.sharing == Sharing::InTurns && slot.series->rival == this)
            slot.series->rival = nullptr;
    }
}

} // namespace wideshot::wsrec
