#pragma once

#include "collectors/kernel/records.h"
#include "collectors/kernel/rings.h"

#include <condition_variable>
#include <deque>
#include <mutex>
#include <span>
#include <thread>

namespace wideshot::tracing {

// Gives the records of all rings in order of time. Its thread does nothing but empty the rings, so that none is lost
// while the caller reads a program's symbols or waits for the disk.
class RingReader
{
public:
    struct Entry
    {
        std::uint64_t time = 0; // of a loss, that of the last record before it
        PerfRecord record;
    };

    struct Batch
    {
        std::span<const Entry> entries;
        std::uint64_t end = 0; // all that happened before this time has been given
        bool isLast = false;
    };

    explicit RingReader(std::vector<Ring> &rings);
    ~RingReader();

    // Waits for about 10 ms. The batch is valid until the next call.
    [[nodiscard]] Batch next();
    // From any thread. What the rings hold now is still given.
    void stop();

private:
    struct Harvest
    {
        std::vector<Chunk> chunks;
        std::size_t size = 0;
        std::uint64_t end = 0;
        std::uint64_t latest = 0; // of its records
        bool isLast = false;
    };

    void emptyRings();
    [[nodiscard]] Harvest harvest(bool isLast);
    void index(Harvest &harvest);

    std::vector<Ring> &m_rings;
    UniqueDescriptor m_stopSignal;

    std::mutex m_mutex;
    std::condition_variable m_changed;
    std::deque<Harvest> m_waiting;
    std::size_t m_waitingSize = 0;

    std::deque<Harvest> m_indexed;
    std::vector<Entry> m_entries;
    std::size_t m_givenCount = 0;
    std::uint64_t m_givenEnd = 0;
    std::vector<std::uint64_t> m_ringTimes;

    std::thread m_thread;
};

} // namespace wideshot::tracing
