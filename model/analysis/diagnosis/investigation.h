#pragma once

#include "model/analysis/arithmetic.h"
#include "model/analysis/breakdown/breakdown.h"
#include "model/analysis/causes/delay_costs.h"
#include "model/analysis/diagnosis/diagnosis.h"
#include "model/analysis/profile.h"

#include <absl/functional/function_ref.h>

#include <limits>
#include <map>

// What the rules share: the evidence, and the account of the lost time that no finding has claimed yet.
namespace wideshot {

// What a lane spends time on: a family of names, or an interval of a stored breakdown.
using WorkId = std::uint32_t;
constexpr WorkId betweenStates = std::numeric_limits<WorkId>::max();

// Time that other lanes lost to one lane's excess. Where sums show it, and no wait, its `worst` is empty. In a stored
// breakdown, intervals stand in for paths.
using Delay = DelayCost;

struct Investigation
{
    Investigation(const std::shared_ptr<const Trace> &run, const Scope &part, std::shared_ptr<const Breakdown> ofPart,
                  std::stop_token stopToken);

    const Trace &trace;
    const Scope &scope;
    const std::stop_token stop;
    const Roles &roles;
    const Waits &waits;
    const std::shared_ptr<const Breakdown> breakdown;
    std::vector<PathProfile> profile; // of the threads; empty if only GPUs are judged
    const bool isTraced;              // or else the run holds sums

    std::optional<IntervalId> program; // the roots of the breakdown, if they hold any time
    std::optional<IntervalId> devices;
    std::optional<DeviceTimes> deviceTimes;
    bool isJudgedByDevices = false; // in PyTorch, where it is known what they wait for
    Division division;              // of the program, or else of those
    std::vector<LaneId> threads;
    std::vector<LaneId> ranks; // the thread that stands for each process
    bool hasPeers = false;     // the ranks run one program together, so it makes sense to compare them
    Time budget = 0;           // ranks x execution

    bool trustsClocks = true;
    Time untracedWaits = 0;               // those that lead back to no cause
    std::vector<std::uint64_t> lateCalls; // by lane: those that were late through its own excess

    // What is still to explain. A rule takes out what it reports, so nothing is charged twice.
    Division unexplained;
    std::deque<Delay> delays;
    std::map<NameId, Time> transfers; // the time of communication calls without their waits

    std::multimap<LaneId, TimeRange> blockingCalls; // by rank: those that a finding has claimed

    std::vector<Finding> findings;

    [[nodiscard]] std::optional<Time> deviceTime(DeviceTime what) const
    {
        return deviceTimes ? (*deviceTimes)[static_cast<std::size_t>(what)] : std::nullopt;
    }
    [[nodiscard]] bool knowsAllWaits() const;
    [[nodiscard]] bool exceeds(Time cost, double shareOfBudget) const;
    // Of a call, for what lies inside one.
    [[nodiscard]] WorkId workOf(PathId path) const;
    [[nodiscard]] bool isProductive(PathId path) const;
    [[nodiscard]] Time productiveDelay() const;
    // `isWanted` is called from several threads.
    [[nodiscard]] Time delayOf(absl::FunctionRef<bool(const Delay &)> isWanted) const;
    // Removes them, and returns their cost.
    Time takeDelays(absl::FunctionRef<bool(const Delay &)> isWanted);
    void takeTransfer(NameId name, Time time);
    // From the first of the parts, and what that lacks from the next.
    void takeUnexplained(Time time, std::initializer_list<TimePart> parts);
    void report(Finding finding);

    // Whole, as a finding's name; and as it is put in a sentence.
    [[nodiscard]] std::string nameOf(WorkId work) const;
    [[nodiscard]] std::string phraseOf(WorkId work) const;
    // "rank 3" for the thread that stands for it, else the lane's label.
    [[nodiscard]] std::string labelOf(LaneId lane) const;
    // The longest state of that name on the lanes and the others of their ranks, in the range.
    [[nodiscard]] std::optional<State> longestOf(WorkId work, const Scope &within) const;
};

// Whether some lane may end early because its file does.
[[nodiscard]] bool isCutShort(const Trace &trace);
// That alignment did not mend, or was not asked to.
[[nodiscard]] bool hasClockViolations(const Trace &trace);
// Printable, and short enough for a sentence.
[[nodiscard]] std::string quotable(std::string_view name);

} // namespace wideshot
