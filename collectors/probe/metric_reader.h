// SPDX-License-Identifier: MIT
#pragma once

#include "collectors/probe/probe_settings.h"

namespace wideshot::probe {

// The counters that one thread reads at its enters and leaves. They are one group, as far as the processor has room.
class MetricReader
{
public:
    // For the calling thread, with a ProcessLock.
    void open(pid_t tid);
    void close();
    [[nodiscard]] bool isOpen() const { return m_count > 0; }
    // A program may close descriptors that are not its own, and use their numbers.
    [[nodiscard]] bool hasItsDescriptors() const;
    // Opens them again, with a ProcessLock. They go on from the values that they have.
    void reopen(wsrec::RecordWriter &writer, std::uint64_t time);

    // False if they could not be read.
    bool writeReading(wsrec::RecordWriter &writer, std::uint64_t time);

private:
    struct Metric
    {
        const MetricSetting *setting = nullptr;
        std::uint32_t counter = 0;
        int descriptor = -1;
        std::uint64_t eventId = 0;
        std::uint32_t groupSize = 0; // if it leads one
        bool hasValue = false;
        std::uint64_t base = 0;
        std::uint64_t value = 0;

        [[nodiscard]] int open(int leader);
        [[nodiscard]] bool hasItsDescriptor() const;
    };

    [[nodiscard]] bool add(Metric metric);
    void enable();
    [[nodiscard]] static bool writeValues(Metric *group, wsrec::RecordWriter &writer, std::uint64_t time);

    std::array<Metric, Settings::maxMetrics> m_metrics{};
    std::uint32_t m_count = 0;
    std::uint32_t m_lastLeader = 0;
    std::uint32_t m_set = 0;
};

} // namespace wideshot::probe
