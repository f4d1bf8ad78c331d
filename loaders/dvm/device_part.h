#pragma once

#include "loaders/dvm/fields.h"
#include "model/analysis/breakdown/stored_statistics.h"

namespace wideshot::dvm {

// How one processor's records hold the figures of its GPUs and threads.
class DeviceLayout
{
public:
    // The bytes of the header that describes it, up to the last that is read.
    [[nodiscard]] static std::size_t headerSize(const Words &words);

    // From the header, after its length. Throws ReadFault.
    DeviceLayout(Fields header, const Words &words);

    [[nodiscard]] std::uint32_t threadCount() const { return m_threadCount; }
    // In each record.
    [[nodiscard]] std::size_t partSize() const { return m_partSize; }
    [[nodiscard]] bool isKnown() const { return m_metricCount > 0; }

    void read(Fields part, Record &record) const;

private:
    static constexpr std::size_t slotCount = 8;

    std::uint32_t m_threadCount = 0;
    std::size_t m_partSize = 0;
    std::size_t m_metricCount = 0; // of each GPU
    std::array<std::string, slotCount> m_gpus;
};

// A negative time is none.
struct RawMetric
{
    std::int64_t count = 0;
    double productive = 0, lost = 0, min = 0, mean = 0, max = 0, sum = 0;
};

// Unless it was never used.
void addMetric(const RawMetric &raw, const std::string &gpu, std::size_t position, std::size_t metricCount,
               std::vector<GpuFigures> &metrics);

} // namespace wideshot::dvm
