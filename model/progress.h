#pragma once

#include <atomic>
#include <cstdint>
#include <exception>
#include <stop_token>

namespace wideshot {

// Thrown out of long work whose stop token was set.
struct Cancelled : std::exception
{
    [[nodiscard]] const char *what() const noexcept override { return "cancelled"; }
};

inline void throwIfStopped(const std::stop_token &stop)
{
    if (stop.stop_requested())
        throw Cancelled();
}

// How far a load has come. Workers write it, and any thread may read it.
class Progress
{
public:
    enum class Phase : std::uint8_t { Reading, Indexing };

    void start(Phase phase, std::uint64_t total)
    {
        m_done = 0;
        m_total = total;
        m_phase = phase;
    }
    void advance(std::uint64_t amount) { m_done.fetch_add(amount, std::memory_order_relaxed); }

    [[nodiscard]] Phase phase() const { return m_phase; }
    // In the phase's own unit: bytes on disk while reading. A total of 0 is unknown, as with a pipe.
    [[nodiscard]] std::uint64_t done() const { return m_done; }
    [[nodiscard]] std::uint64_t total() const { return m_total; }

private:
    std::atomic<Phase> m_phase = Phase::Reading;
    std::atomic<std::uint64_t> m_done = 0;
    std::atomic<std::uint64_t> m_total = 0;
};

} // namespace wideshot
