#pragma once

#include "model/analysis/roles.h"
#include "model/types.h"

#include <absl/functional/function_ref.h>

#include <array>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

// Where time went, by interval and processor: loaded from statistics, or derived from a trace or a profile.
namespace wideshot {

constexpr std::string_view programName = "(program)";
constexpr std::string_view devicesName = "(devices)";

enum class Characteristic : std::uint8_t {
    Execution,
    Productive, // the next three
    UserCpu,
    SystemCpu,
    Io,
    Lost, // the next four
    InsufficientUser,
    InsufficientSystem,
    Communication,
    Idle,
    RealSynchronization, // the part of communication that is waiting
    Imbalance,           // this and the rest are in neither productive nor lost time
    Synchronization,
    Variation,
    Overlap,
    Starts, // of sends and receives
    ThreadsUser,
    ThreadsSystem,
    GpuProductive,
    GpuLost
};
constexpr std::size_t characteristicCount = 20;

// A time for each characteristic, unknown until it is set.
class Figures
{
public:
    [[nodiscard]] std::optional<Time> operator[](Characteristic which) const
    {
        return (m_known & bit(which)) != 0 ? std::optional(m_times[static_cast<std::size_t>(which)]) : std::nullopt;
    }
    void set(Characteristic which, std::optional<Time> time)
    {
        m_times[static_cast<std::size_t>(which)] = time.value_or(0);
        m_known = time ? m_known | bit(which) : m_known & ~bit(which);
    }
    // Makes it known.
    void add(Characteristic which, Time time) { set(which, saturatingAdd((*this)[which].value_or(0), time)); }

    bool operator==(const Figures &) const = default;

private:
    [[nodiscard]] static std::uint32_t bit(Characteristic which) { return 1U << static_cast<unsigned>(which); }

    std::array<Time, characteristicCount> m_times{};
    std::uint32_t m_known = 0;
};

// What can be a member of an interval: a lane, a GPU, or a processor of a statistics file.
struct Processor
{
    std::string label;
    std::int64_t rank = 0;
    std::optional<LaneId> lane; // of a GPU, its first stream
};

struct Interval
{
    std::string name; // programName or devicesName at level 0
    std::uint32_t level = 0;
    std::optional<IntervalId> parent;
    std::optional<PathId> path; // where it stands for a call path

    std::string type; // such as "parallel loop"; may be empty
    std::optional<std::int64_t> number;
    std::string file;
    std::optional<std::int64_t> line;
    std::optional<std::int64_t> endLine;
    std::optional<std::int64_t> entries;

    std::uint32_t memberCount = 0;
    std::optional<std::uint32_t> threadCount;
    Figures figures;                    // execution is the interval's; all the rest are sums over the members
    std::optional<Time> mostProductive; // of one member, for POP's efficiencies
    std::optional<double> efficiency;   // only where the file gives it more exactly than its times do
};

struct OperationFigures
{
    std::optional<double> calls; // DVM counts a call that k processors share as 1/k on each
    std::optional<Time> communication, realSynchronization, synchronization, variation, overlap;
};

// The times of OperationFigures, each with the characteristic that it is a part of.
constexpr std::array<std::pair<Characteristic, std::optional<Time> OperationFigures::*>, 5> operationTimes{
    {{Characteristic::Communication, &OperationFigures::communication},
     {Characteristic::RealSynchronization, &OperationFigures::realSynchronization},
     {Characteristic::Synchronization, &OperationFigures::synchronization},
     {Characteristic::Variation, &OperationFigures::variation},
     {Characteristic::Overlap, &OperationFigures::overlap}}};

struct GroupFigures
{
    std::string name; // a group of the run-time system; of a trace, a class of time
    std::optional<double> calls;
    std::optional<Time> productive, lost;
};

struct TransferFigures
{
    std::optional<std::int64_t> count;
    std::optional<Time> time, shortest, longest; // of the calls that hold any
};

struct ThreadFigures
{
    std::optional<Time> user, system;
};

struct GpuFigures
{
    std::string gpu;
    std::string metric;
    std::string unit; // of min, mean, max and sum: "s", "bytes", or empty if unknown
    std::int64_t count = 0;
    std::optional<Time> productive, lost;
    std::optional<double> min, mean, max, sum;
};

// One processor's part in an interval, its children included.
struct Member
{
    std::uint32_t processor = 0; // in Breakdown::processors()
    Figures figures;
    std::array<OperationFigures, operationKindCount> operations;
    TransferFigures sends, receives;
    std::vector<GroupFigures> groups;
    std::vector<ThreadFigures> threads;
    std::vector<GpuFigures> gpus;
};

struct Extremes
{
    Time min = 0;
    Time mean = 0;
    Time max = 0;
    std::uint32_t minProcessor = 0; // the first of equals
    std::uint32_t maxProcessor = 0; // the last of equals
};

// An interval's figures beyond Interval::figures, over all its members.
struct IntervalDetails
{
    std::array<std::optional<Extremes>, characteristicCount> extremes;
    std::array<OperationFigures, operationKindCount> operations;
    TransferFigures sends, receives;
    std::vector<GroupFigures> groups;
    std::array<std::array<std::optional<Extremes>, operationTimes.size()>, operationKindCount> operationExtremes;
};

// One stay of a member in an interval.
struct Visit
{
    LaneId lane = 0;
    TimeRange range;

    bool operator==(const Visit &) const = default;
};

// Immutable; any thread may read it.
class Breakdown
{
public:
    virtual ~Breakdown() = default;

    // In pre-order; there may be several at level 0.
    [[nodiscard]] virtual const std::vector<Interval> &intervals() const = 0;
    [[nodiscard]] virtual const std::vector<Processor> &processors() const = 0;
    // Sentences on what is unknown, partial or assumed, and why.
    [[nodiscard]] virtual std::vector<std::string> notes() const = 0;

    // By processor. These may be computed on demand, so call them on a worker; they throw Cancelled.
    // A report may leave members out, so there can be fewer than Interval::memberCount.
    [[nodiscard]] virtual std::vector<Member> members(IntervalId interval, const std::stop_token &stop) const = 0;
    // The same one at a time, as each takes over a kilobyte.
    virtual void forEachMember(IntervalId interval, const std::stop_token &stop,
                               absl::FunctionRef<void(const Member &)> visit) const;
    // From the members, unless the file gives more than they do.
    [[nodiscard]] virtual IntervalDetails details(IntervalId interval, const std::stop_token &stop) const;
    // Where on the timeline to look: the visit that lost most, of that processor or else of the member that lost
    // most. Nothing without a time axis. Call it on a worker; throws Cancelled.
    [[nodiscard]] virtual std::optional<Visit> worstVisit(IntervalId interval, std::optional<std::uint32_t> processor,
                                                          const std::stop_token &stop) const;
    // The breakdown of those processors alone; they ascend. Null where it is derived, and takes a Scope instead.
    [[nodiscard]] virtual std::shared_ptr<const Breakdown>
    restrictedTo(std::span<const std::uint32_t> processors) const;
};

// The run's stored breakdown for the scope's lanes, or else one derived from the scope of its states or its profile.
// On all cores; throws Cancelled.
[[nodiscard]] std::shared_ptr<const Breakdown> breakdownOf(const std::shared_ptr<const Trace> &trace,
                                                           const Scope &scope, const std::stop_token &stop = {});
// Of several with that name, the one with the longest execution.
[[nodiscard]] std::optional<IntervalId> intervalNamed(const Breakdown &breakdown, std::string_view name);

} // namespace wideshot
