#pragma once

#include "model/analysis/diagnosis/division.h"
#include "model/analysis/gpu/device_time.h"
#include "model/table.h"

#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

// Why a run was slow, in sentences.
namespace wideshot {

class Breakdown;
class Pattern;

enum class FindingKind : std::uint8_t {
    LateStart,
    Straggler,
    Imbalance,
    StalledMessage,
    SerialRegion,
    LongTail,
    Startup,
    HostBound,
    BlockingSync
};

// "late_start", for scripts; "Late start"; and a sentence that explains it.
[[nodiscard]] std::string_view findingKindKey(FindingKind kind);
[[nodiscard]] std::string_view findingKindTitle(FindingKind kind);
[[nodiscard]] std::string_view findingKindHelp(FindingKind kind);

struct Finding
{
    FindingKind kind = FindingKind::Straggler;
    std::optional<LaneId> lane;         // the one at fault, or that holds the worst instance
    std::string name;                   // of a function or an interval; may be empty
    Time cost = 0;                      // summed over lanes
    std::optional<TimeRange> worst;     // nothing without a time axis
    std::string text;                   // names in it are printable()
    double share = 0;                   // the cost, of the time of all threads, or of all GPUs
    std::optional<IntervalId> interval; // of the scope's breakdown, in a run that holds sums
};

struct Diagnosis
{
    std::optional<Division> division;       // nothing if the scope holds no time to divide
    std::string extent;                     // what was divided: "8 ranks × 1.25 s"
    IntervalId root = 0;                    // the same, in the scope's breakdown
    std::optional<DeviceTimes> deviceTimes; // if the division is of GPUs
    std::optional<Division> steadyState;
    std::string steadyExtent; // "10 steps of time_step"
    TimeRange steadyRange;
    std::string verdict;           // a sentence or two that go before the findings, and stand without any
    std::vector<Finding> findings; // the costliest first
    std::vector<std::string> notes;
};

// A line of the key to a division.
struct DivisionLine
{
    std::string_view title, help;
    TimePart part = TimePart::Productive; // that it belongs to
    std::optional<Time> time;
    bool isDetail = false; // of the last line that is none
};

// On all cores; throws Cancelled.
[[nodiscard]] Diagnosis diagnose(const std::shared_ptr<const Trace> &trace, const Scope &scope,
                                 const std::stop_token &stop = {});
// For a caller that has the scope's breakdown already.
[[nodiscard]] Diagnosis diagnoseWith(std::shared_ptr<const Breakdown> breakdown,
                                     const std::shared_ptr<const Trace> &trace, const Scope &scope,
                                     const std::stop_token &stop);

// Drops those whose name does not match, and adds a note if there are any.
void keepFindingsAbout(const Pattern &names, Diagnosis &diagnosis);

[[nodiscard]] std::vector<DivisionLine> divisionLines(const Diagnosis &diagnosis);
// A row per finding. Keys: kind, lane, rank, name, cost_s, share, time_s, text. Its notes begin with the verdict.
[[nodiscard]] std::shared_ptr<const Table> findingsTable(const Trace &trace, const Diagnosis &diagnosis);
// For people: the division, the verdict, the findings and the notes, in lines of at most `width` characters.
[[nodiscard]] std::string diagnosisText(const Diagnosis &diagnosis, std::size_t width = 100);

} // namespace wideshot
