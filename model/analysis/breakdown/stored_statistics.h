#pragma once

#include "model/analysis/breakdown/stored_breakdown.h"

#include <span>
#include <string_view>

// What DVM's run-time system measures on each processor, and how it becomes a breakdown.
namespace wideshot::dvm {

// The groups of the run-time system's functions. The first is the program's own code.
constexpr std::size_t groupCount = 28;
[[nodiscard]] std::string_view groupName(std::size_t group);

// Times by group are summed in two ways, and each adds up to the whole.
enum class GroupRole : std::uint8_t { Calling, Executing };
[[nodiscard]] std::string groupLabel(std::string_view name, GroupRole role);

// DVM's operations are the first of OperationKind.
constexpr std::size_t kindCount = 5;

// The seconds in code of one group, during the program's calls of another.
struct GroupCell
{
    std::uint8_t calling = 0;
    std::uint8_t executing = 0;
    double calls = 0;
    double productive = 0; // in message passing, the real synchronization instead
    double lost = 0;
};

struct Transfers
{
    std::int64_t count = 0;
    double seconds = 0;
    double shortest = 0; // DVM 5.0 leaves it at 0
    double longest = 0;
};

enum class StampPoint : std::uint8_t { Entry, Return, WaitEntry, WaitReturn };

// When a processor passed one point of the operations of one kind, in order.
struct StampSeries
{
    static constexpr Time noStart = std::numeric_limits<Time>::min();

    OperationKind kind = OperationKind::Io;
    StampPoint point = StampPoint::Entry;
    std::vector<Time> times;
    std::vector<Time> starts; // of wait entries: when the call that started each operation returned
};

// What tells an interval from the other children of its parent.
struct IntervalKey
{
    std::string type;
    std::string file;
    std::int64_t line = 0;
    std::optional<std::int64_t> number;
};

// One interval on one processor.
struct Record
{
    IntervalKey key;
    std::int64_t endLine = 0;
    std::optional<std::uint32_t> parent; // an earlier record; only the first has none
    std::int64_t team = 0;               // how many processors executed it together; 0 if that varied
    double entries = 0;                  // each counts as 1 / team

    // Without its children.
    std::vector<GroupCell> cells; // by calling group, then executing group
    Transfers sends, receives;
    std::vector<StampSeries> stamps;

    // With its children.
    std::vector<ThreadFigures> threads;
    std::vector<GpuFigures> gpus;
};

struct ProcessorStatistics
{
    std::vector<Record> records;
    std::optional<std::uint32_t> threadCount;
    bool hasDeviceFigures = false;
    bool hasDroppedStamps = false;
};

// Gives all but the processors and the intervals' names. `missing` is how many of the run's processors are not here.
[[nodiscard]] StoredRun storedRunOf(std::vector<ProcessorStatistics> processors, std::uint64_t missing);

} // namespace wideshot::dvm
