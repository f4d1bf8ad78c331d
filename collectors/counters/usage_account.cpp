#include "collectors/counters/usage_account.h"

#include <algorithm>

namespace wideshot {

void UsageAccount::setOwn(Usage::Index index, std::uint64_t total)
{
    m_entries[index].isKnown = true;
    m_entries[index].own = std::max(m_entries[index].own, total);
}

void UsageAccount::setReaped(Usage::Index index, std::uint64_t total)
{
    m_entries[index].isKnown = true;
    m_entries[index].reaped = total;
}

void UsageAccount::credit(const UsageAccount &child)
{
    for (std::size_t index = 0; index < m_entries.size(); ++index) {
        const Entry &entry = child.m_entries[index];
        m_entries[index].credited += entry.own + entry.adopted + entry.credited;
    }
    m_hasFreshCredit = true;
}

Usage::Values UsageAccount::settle()
{
    Usage::Values values;
    for (std::size_t index = 0; index < m_entries.size(); ++index) {
        Entry &entry = m_entries[index];
        if (entry.reaped) {
            entry.adopted = std::max(entry.adopted, excessOf(*entry.reaped, entry.credited));
            // The kernel's total may be a sample behind. What it lacks after that was reaped by another.
            if (!m_hasFreshCredit)
                entry.credited = std::min(entry.credited, excessOf(*entry.reaped, entry.adopted));
        }
        if (entry.isKnown)
            values[index] = entry.own + entry.adopted;
    }
    m_hasFreshCredit = false;
    splitCpuTime(values);
    return values;
}

// The kernel tells the two kinds of time only in ticks of 10 ms. They give the proportion, and the exact time is parted
// in it, so that neither part ever falls.
void UsageAccount::splitCpuTime(Usage::Values &values)
{
    if (!values[Usage::CpuTime])
        return;
    const std::uint64_t all = *values[Usage::CpuTime];
    const auto user = static_cast<double>(values[Usage::UserTime].value_or(0));
    const auto system = static_cast<double>(values[Usage::SystemTime].value_or(0));
    const double share = system > 0 ? system / (user + system) : 0;
    const auto wanted = static_cast<std::uint64_t>(share * static_cast<double>(all));
    m_systemTime = std::clamp(wanted, m_systemTime, all - m_userTime);
    m_userTime = all - m_systemTime;
    values[Usage::UserTime] = m_userTime;
    values[Usage::SystemTime] = m_systemTime;
}

} // namespace wideshot
