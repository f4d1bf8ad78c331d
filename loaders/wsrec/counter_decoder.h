#pragma once

#include "loaders/wsrec/definitions.h"

namespace wideshot::wsrec {

// Of a series that other files write too, to be added once they have all been read.
struct SharedSample
{
    Time time = 0;
    Series *series = nullptr;
    double value = 0;
};

// Turns one file's values and readings into samples.
class CounterDecoder
{
public:
    // `thread` is that of a Thread file.
    CounterDecoder(Roster &roster, Collector &collector, const Definitions &definitions, FileKind kind,
                   const RecordedThread *thread)
        : m_roster(roster), m_collector(collector), m_definitions(definitions), m_kind(kind), m_thread(thread)
    {
    }

    // False if the counter is not defined.
    bool take(Time time, Record record, const Fields &fields);
    // Forgets all values, and lets another collector take over the host's counters.
    void breakOff(Time time);

    std::vector<SharedSample> sharedSamples;

private:
    enum class Sharing : std::uint8_t { None, InTurns, AtOnce };

    struct Slot
    {
        Series *series = nullptr;
        std::uint64_t set = 0;
        double value = 0;
        Sharing sharing = Sharing::None;
        bool hasValue = false;
        bool isListed = false; // in its set
    };

    [[nodiscard]] Slot *slotOf(std::uint64_t id);
    void read(Time time, std::uint64_t set);
    void add(Time time, const Slot &slot, double value);
    [[nodiscard]] bool takeTurn(Time time, Series &series, double value);

    Roster &m_roster;
    Collector &m_collector;
    const Definitions &m_definitions;
    FileKind m_kind;
    const RecordedThread *m_thread;
    std::vector<Slot> m_slots;
    IdTable<std::uint32_t> m_slotsById;
    absl::flat_hash_map<std::uint64_t, std::vector<std::uint32_t>> m_sets;
};

} // namespace wideshot::wsrec
