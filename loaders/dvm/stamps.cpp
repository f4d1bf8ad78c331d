#include "loaders/dvm/stamps.h"

#include <absl/container/flat_hash_map.h>
#include <fmt/format.h>

#include <cmath>

namespace wideshot::dvm {
namespace {

constexpr std::size_t formCount = 3;

StampSeries &seriesOfStamp(const Stamp &stamp, Record &record)
{
    using enum StampPoint;
    const StampPoint point =
        stamp.form == CallForm::Wait ? (stamp.isReturn ? WaitReturn : WaitEntry) : (stamp.isReturn ? Return : Entry);
    for (StampSeries &series : record.stamps) {
        if (series.kind == stamp.kind && series.point == point)
            return series;
    }
    return record.stamps.emplace_back(StampSeries{stamp.kind, point});
}

NameId nameOfCall(const Stamp &stamp, bool isCollective, TraceBuilder &builder)
{
    constexpr std::array<std::string_view, formCount> suffixes{"", " start", " wait"};
    return builder.name(
        fmt::format("{}{}", operationKindName(stamp.kind), suffixes[static_cast<std::size_t>(stamp.form)]),
        {.category = stamp.kind == OperationKind::Io ? Category::Io : Category::Communication,
         // Not one that holds everybody back: a wait can end before the others begin theirs.
         .collective = isCollective ? std::optional(CollectiveKind::Other) : std::nullopt,
         .group = "DVM"});
}

} // namespace

std::size_t stampSize(const Words &words)
{
    return shortSize + words.longSize + words.pointerSize + doubleSize;
}

std::optional<Stamp> readStamp(Fields &fields, std::size_t recordCount)
{
    constexpr std::int64_t codesOfAKind = 4; // the first is not used
    constexpr std::int64_t firstReturn = codesOfAKind * kindCount;
    constexpr double latestSeconds = maxTime / 1e9;
    const std::int64_t code = fields.nextShort();
    const std::int64_t number = fields.nextLong();
    const std::uint64_t object = fields.nextPointer();
    const double seconds = fields.nextDouble();
    if (code < 0 || code >= 2 * firstReturn || code % codesOfAKind == 0 || number < 1 ||
        static_cast<std::uint64_t>(number) > recordCount || !(std::abs(seconds) < latestSeconds))
        return std::nullopt;
    return Stamp{timeOfSeconds(seconds),
                 object,
                 static_cast<std::uint32_t>(number - 1),
                 static_cast<OperationKind>(code % firstReturn / codesOfAKind),
                 static_cast<CallForm>((code % codesOfAKind) - 1),
                 code >= firstReturn};
}

void addToRecords(const std::deque<Stamp> &stamps, std::span<Record> records)
{
    std::array<absl::flat_hash_map<std::uint64_t, Time>, kindCount> latestStarts; // by object
    for (const Stamp &stamp : stamps) {
        auto &starts = latestStarts[static_cast<std::size_t>(stamp.kind)];
        if (stamp.form == CallForm::Start) {
            if (stamp.isReturn)
                starts[stamp.object] = stamp.time;
            continue;
        }
        StampSeries &series = seriesOfStamp(stamp, records[stamp.record]);
        series.times.push_back(stamp.time);
        if (series.point == StampPoint::WaitEntry) {
            const auto start = starts.find(stamp.object);
            series.starts.push_back(start != starts.end() ? start->second : StampSeries::noStart);
        }
    }
    for (Record &record : records) {
        for (StampSeries &series : record.stamps) {
            series.times.shrink_to_fit();
            series.starts.shrink_to_fit();
        }
    }
}

void writeToLane(const std::deque<Stamp> &stamps, std::span<const ArgumentsId> argumentsOfRecords, bool areCollectives,
                 TraceBuilder &builder, LaneWriter &lane)
{
    struct Call
    {
        std::optional<NameId> name;
        const Stamp *entry = nullptr;
    };
    std::array<std::array<Call, formCount>, kindCount> calls;
    for (const Stamp &stamp : stamps) {
        Call &call = calls[static_cast<std::size_t>(stamp.kind)][static_cast<std::size_t>(stamp.form)];
        if (!call.name)
            call.name = nameOfCall(stamp, areCollectives && stamp.form != CallForm::Start, builder);
        if (stamp.isReturn && call.entry != nullptr) {
            lane.enter(call.entry->time, *call.name, argumentsOfRecords[call.entry->record]);
            lane.leave(stamp.time, call.name);
        } else if (stamp.isReturn) {
            lane.instant(stamp.time, *call.name, argumentsOfRecords[stamp.record]);
        }
        call.entry = stamp.isReturn ? nullptr : &stamp;
    }
}

} // namespace wideshot::dvm
