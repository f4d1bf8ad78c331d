// SPDX-License-Identifier: MIT
#include "collectors/probe/process.h"
#include "collectors/probe/program_file.h"
#include "collectors/probe/thread_recorder.h"

#include "collectors/probe/wideshot.h"

#include <bit>
#include <cmath>
#include <utility>

namespace wideshot::probe {

namespace {

EntryTable<ProgramCounter> levelsOfProcess;
std::uint32_t generationOfLevels = 0;

ProgramCounter *findCounter(const EntryTable<ProgramCounter> &table, const ProgramCounter &wanted)
{
    return table.find(wanted.hash, [&](const ProgramCounter &counter) {
        return counter.hash == wanted.hash && counter.type == wanted.type && counter.name == wanted.name;
    });
}

std::string_view textOrElse(const char *text, std::string_view otherwise)
{
    return text != nullptr && *text != '\0' ? text : otherwise;
}

std::string_view givenName(const char *name)
{
    return textOrElse(name, "(unnamed)");
}

void beginRegion(const char *name, const char *file, int line)
{
    if (const HeldLog log; log) {
        recorderOf(log).leaveFunctionsBelow(reinterpret_cast<std::uintptr_t>(__builtin_dwarf_cfa()));
        const std::uint32_t id = defineName(wsrec::NameKind::Region, givenName(name), file, line);
        log->enter(log->now(), id, Frame::Kind::Region);
    }
}

void endRegion()
{
    if (const HeldLog log; log) {
        recorderOf(log).leaveFunctionsBelow(reinterpret_cast<std::uintptr_t>(__builtin_dwarf_cfa()));
        log->leave(log->now(), Frame::Kind::Region);
    }
}

void setMark(const char *name, const char *file, int line)
{
    if (const HeldLog log; log) {
        recorderOf(log).leaveFunctionsBelow(reinterpret_cast<std::uintptr_t>(__builtin_dwarf_cfa()));
        const std::uint32_t id = defineName(wsrec::NameKind::Mark, givenName(name), file, line);
        log->write<wsrec::Record::Instant>(log->now(), id);
    }
}

template <wsrec::CounterType Type>
void sampleCounter(const char *name, const char *unit, double value)
{
    if (const HeldLog log; log)
        recorderOf(log).sample(Type, givenName(name), textOrElse(unit, ""), value);
}

} // namespace

ProgramCounter *ThreadRecorder::addCounter(ProgramCounter counter, std::string_view unit)
{
    const ProcessLock lock;
    if (std::exchange(generationOfLevels, process.generation) != process.generation)
        levelsOfProcess.clear();
    if (const ProgramCounter *level = findCounter(levelsOfProcess, counter))
        return m_counters.add(*level, m_arena);

    const bool isLevel = counter.type == wsrec::CounterType::Level;
    counter.id = defineCounter({counter.type, isLevel ? 0 : m_tid, newCounterSet(), counter.name, unit});
    counter.name = (isLevel ? process.arena : m_arena).copy(counter.name);
    if (isLevel)
        levelsOfProcess.add(counter, process.arena);
    else // so that the first amount is growth too
        m_writer.write<wsrec::Record::Sample>(m_writer.time(), counter.id, std::bit_cast<std::uint64_t>(0.0));
    return m_counters.add(counter, m_arena);
}

void ThreadRecorder::sample(wsrec::CounterType type, std::string_view name, std::string_view unit, double value)
{
    const ProgramCounter wanted{hashOf(name), type, name};
    ProgramCounter *counter = findCounter(m_counters, wanted);
    if (counter == nullptr)
        counter = addCounter(wanted, unit);
    if (counter == nullptr)
        return;
    if (type == wsrec::CounterType::Total) {
        if (!std::isfinite(value) || value < 0) {
            if (!std::exchange(counter->hadBadAmount, true)) {
                writeNotice(wsrec::NoticeKind::Incomplete, 1,
                            "WIDESHOT_ADD was given amounts that are negative or not finite, which were left out; "
                            "use WIDESHOT_LEVEL for what can fall.");
            }
            return;
        }
        value = counter->total += value;
    }
    m_writer.write<wsrec::Record::Sample>(now(), counter->id, std::bit_cast<std::uint64_t>(value));
}

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" WIDESHOT_EXPORT const wideshot_calls wideshot_calls_1{beginRegion, endRegion, setMark,
                                                                 sampleCounter<wsrec::CounterType::Level>,
                                                                 sampleCounter<wsrec::CounterType::Total>};

} // namespace wideshot::probe
