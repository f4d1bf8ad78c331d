#pragma once

#include "loaders/otf2/archive_context.h"

#include <span>
#include <vector>

namespace wideshot::otf2 {

// Turns the metric events of one location into counters: one for each metric and member.
class MetricDecoder
{
public:
    MetricDecoder(ArchiveContext &context, const LaneWriter &lane) : m_context(context), m_lane(lane) {}

    // False if a value was left out, since it is not a number or its member is not defined.
    bool decode(Time time, OTF2_MetricRef metric, std::span<const OTF2_Type> types,
                std::span<const OTF2_MetricValue> values);
    // Call after the location's last event.
    void finish();

private:
    struct Series
    {
        CounterWriter *counter = nullptr; // null if the member is not defined
        double multiplier = 1;
        double divisor = 1;
        std::optional<double> last;
        std::uint64_t rises = 0;
        std::uint64_t falls = 0;
    };

    std::vector<Series> addSeries(OTF2_MetricRef metric);
    Series addSeries(const Definitions::MetricMember &member, const Definitions::MetricInstance *instance);
    void setOwner(CounterWriter &counter, const Definitions::MetricInstance &instance) const;

    ArchiveContext &m_context;
    const LaneWriter &m_lane;
    Table<std::vector<Series>> m_series;
};

} // namespace wideshot::otf2
