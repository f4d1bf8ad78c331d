// Where each thread's steps lie, once their pattern is known.

#include "model/analysis/diagnosis/investigation.h"
#include "model/analysis/steps/step_pattern.h"
#include "model/build/sorting.h"
#include "model/progress.h"

#include <oneapi/tbb/parallel_for.h>

#include <numeric>

namespace wideshot {
namespace {

// Whether a thread's first or last step is only a piece of one, going by the few next to it. PyTorch's profiler begins
// another step after the program's last, and ends it when it stops.
bool isStub(const Trace &trace, const Stack &stack, TimeRange step, std::span<const StepWindow> others, bool isNumbered)
{
    constexpr std::int64_t eventsOfNextToNothing = 4;
    const auto eventsIn = [&](TimeRange range) {
        return static_cast<Time>(stack.times.lowerBound(range.end)) -
               static_cast<Time>(stack.times.lowerBound(std::min(range.begin + 1, range.end)));
    };
    std::vector<Time> lengths;
    std::vector<Time> counts;
    for (const StepWindow &other : others) {
        lengths.push_back(other.range.length());
        counts.push_back(eventsIn(other.range));
    }
    const double length = ratioOf(step.length(), medianOf(std::move(lengths)));
    if (step.end > trace.duration) // at the end of a cut, which may just have held it
        return length < 0.9;
    const Time events = eventsIn(step);
    const Time usualEvents = medianOf(std::move(counts));
    // A single other one may be a long warm-up.
    const double small = others.size() == 1 ? 0.1 : 0.5;
    if (!isNumbered || usualEvents == 0)
        return isNumbered && length < 0.02;
    return ratioOf(events, usualEvents) < small && (length < small || events <= eventsOfNextToNothing);
}

void flagPartialSteps(const Trace &trace, const Stack &stack, std::span<StepWindow> windows, bool isNumbered)
{
    constexpr std::size_t mostNeighbours = 9;
    const std::size_t count = std::min(windows.size() - 1, mostNeighbours);
    StepWindow &first = windows.front();
    StepWindow &last = windows.back();
    if (count > 0 && isStub(trace, stack, last.range, windows.last(count + 1).first(count), isNumbered))
        last.isPartial = true;
    // A cut's first states begin just before it.
    if (first.range.begin < 0 ||
        (count > 1 && isStub(trace, stack, first.range, windows.subspan(1, count), isNumbered)))
        first.isPartial = true;
    for (StepWindow &window : windows) {
        if (window.range.begin >= 0)
            break;
        window.range = {0, std::max<Time>(window.range.end, 0)};
    }
}

std::vector<StepWindow> windowsOfStack(const StepPattern &pattern, const Stack &stack)
{
    enum PlaceRole : std::uint8_t { Other, Body, Marker };
    std::vector<PlaceRole> roles;
    roles.reserve(stack.paths.size());
    for (const PathId path : stack.paths)
        roles.push_back(pattern.markers.contains(path) ? Marker : pattern.body.contains(path) ? Body : Other);
    std::vector<StepWindow> windows;
    if (std::ranges::count(roles, Marker) == 0)
        return windows;
    std::optional<Time> begin;
    std::size_t markersSeen = 0;
    std::size_t markerEnter = 0;
    std::pair<std::size_t, std::size_t> lastMarker; // the positions of its events
    const auto isPassedOver = [&](std::size_t marker) {
        return marker < pattern.isPassedOver.size() && pattern.isPassedOver[marker];
    };
    stack.codes.forEach(0, stack.eventCount(), [&](std::size_t position, std::int64_t code) {
        const PlaceRole role = roles[Stack::placeOf(code)];
        if (role == Other) [[likely]]
            return;
        if (!Stack::isLeave(code)) {
            markerEnter = role == Marker ? position : markerEnter;
            if (pattern.endsSteps ? !begin && !pattern.body.empty() : role == Marker)
                begin = stack.times[position];
        } else if (role == Marker && !isPassedOver(markersSeen++)) {
            const std::int64_t number =
                pattern.isNumbered ? pattern.markers.at(stack.pathOf(position)) : std::ssize(windows) + 1;
            if (begin)
                windows.push_back({number, {*begin, stack.times[position]}});
            begin = stack.times[position];
            lastMarker = {markerEnter, position};
        }
    });
    if (windows.empty())
        return windows;
    const auto enter = static_cast<std::int64_t>(lastMarker.first);
    const std::size_t repaired = stack.repairedEnters.lowerBound(enter);
    windows.back().isPartial = lastMarker.second >= stack.settledCount() ||
                               (repaired < stack.repairedEnters.size() && stack.repairedEnters[repaired] == enter);
    return windows;
}

} // namespace

std::vector<StepWindow> stepWindows(const Trace &trace, const StepPattern &pattern, LaneId lane)
{
    const Lane &thread = trace.lanes[lane];
    std::vector<StepWindow> windows;
    // PyTorch's steps and annotations do not nest in Python's frames, and so lie on later stacks.
    for (const StackId stack : thread.stacks()) {
        if (stack == thread.firstStack || pattern.isNumbered || windows.empty())
            std::ranges::copy(windowsOfStack(pattern, trace.stacks[stack]), std::back_inserter(windows));
    }
    sortStably(windows, [](const StepWindow &window) { return window.range.begin; });
    for (std::size_t index = 1; index < windows.size(); ++index)
        windows[index - 1].range.end = std::min(windows[index - 1].range.end, windows[index].range.begin);
    if (!windows.empty())
        flagPartialSteps(trace, trace.stacks[thread.firstStack], windows, pattern.isNumbered);
    return windows;
}

std::optional<SteadyState> steadyStateOf(const Trace &trace, const Scope &scope, const std::stop_token &stop)
{
    const StepPattern &pattern = stepPatternOf(trace, stop);
    if (pattern.markers.empty())
        return std::nullopt;
    const Roles &roles = rolesOf(trace);
    std::vector<std::pair<TimeRange, Time>> ofLanes(scope.lanes.size()); // its steps, and how many are in the range
    tbb::parallel_for(std::size_t{0}, ofLanes.size(), [&](std::size_t index) {
        throwIfStopped(stop);
        const LaneId lane = scope.lanes[index];
        const auto windows =
            roles.lanes[lane] == LaneRole::Thread ? stepWindows(trace, pattern, lane) : std::vector<StepWindow>();
        const auto isInRange = [&](const StepWindow &each) {
            return each.range.end > scope.range.begin && each.range.begin < scope.range.end;
        };
        if (!windows.empty())
            ofLanes[index] = {{windows.front().range.begin, windows.back().range.end},
                              std::ranges::count_if(windows, isInRange)};
    });
    TimeRange range{scope.range.begin, scope.range.begin};
    std::vector<Time> counts;
    std::vector<Time> middles;
    for (const auto &[own, count] : ofLanes) {
        if (count == 0)
            continue;
        range = {std::max(range.begin, own.begin), std::clamp(own.end, range.end, scope.range.end)};
        counts.push_back(count);
        middles.push_back(std::midpoint(std::max(own.begin, scope.range.begin), std::min(own.end, scope.range.end)));
    }
    const auto count = static_cast<std::size_t>(medianOf(std::move(counts)));
    const bool areTogether = range.begin < medianOf(std::move(middles));
    return count < 2 || !areTogether ? std::nullopt : std::optional(SteadyState{range, pattern.extent(count)});
}

} // namespace wideshot
