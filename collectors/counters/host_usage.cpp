#include "collectors/counters/host_usage.h"

namespace wideshot {

namespace {

CounterValue bytesOfKibibytes(CounterValue kibibytes)
{
    return kibibytes ? CounterValue(*kibibytes * 1024) : std::nullopt;
}

} // namespace

Usage::Values HostUsage::read()
{
    Usage::Values values;
    const std::string_view processors = m_processors.readRecord().value_or("");
    if (std::array<std::uint64_t, 7> ticks{}; readNumbers(textAfter(processors, "cpu "), ticks)) {
        const auto [user, niced, system, idle, waiting, interrupts, softInterrupts] = ticks;
        values[Usage::UserTime] = nanosecondsOfTicks(user + niced);
        values[Usage::SystemTime] = nanosecondsOfTicks(system + interrupts + softInterrupts);
        values[Usage::CpuTime] = *values[Usage::UserTime] + *values[Usage::SystemTime];
    }
    values[Usage::Switches] = numberAfter(processors, "ctxt ");

    const std::string_view paging = m_paging.readList().value_or("");
    values[Usage::Faults] = numberAfter(paging, "pgfault ");
    values[Usage::MajorFaults] = numberAfter(paging, "pgmajfault ");
    values[Usage::StorageRead] = bytesOfKibibytes(numberAfter(paging, "pgpgin "));
    values[Usage::StorageWritten] = bytesOfKibibytes(numberAfter(paging, "pgpgout "));

    const std::string_view memory = m_memory.readRecord().value_or("");
    const CounterValue all = numberAfter(memory, "MemTotal:");
    const CounterValue available = numberAfter(memory, "MemAvailable:");
    if (all && available)
        values[Usage::Memory] = bytesOfKibibytes(excessOf(*all, *available));
    return values;
}

} // namespace wideshot
