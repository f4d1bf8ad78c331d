#pragma once

#include "model/trace.h"

#include <absl/functional/function_ref.h>

#include <optional>
#include <span>
#include <vector>

// Single states, and the ways from one to another. Each costs O(log n) unless it says otherwise.
namespace wideshot {

struct State
{
    StackId stack = 0;
    LaneId lane = 0;
    std::size_t enter = 0; // positions in the stack
    std::size_t leave = 0;
    Time begin = 0;
    Time end = 0;
    PathId path = rootPath;
    NameId name = 0;
    std::uint32_t depth = 0; // 0 at the top level

    [[nodiscard]] Time duration() const { return end - begin; }
    // The states inside it, at any depth.
    [[nodiscard]] std::size_t descendants() const { return (leave - enter) / 2; }
    bool operator==(const State &) const = default;
};

// The call path that is open after the first `position` events; rootPath if none. O(1).
[[nodiscard]] inline PathId openPath(const Trace &trace, const Stack &stack, std::size_t position)
{
    if (position == 0)
        return rootPath;
    const std::int64_t code = stack.codes[position - 1];
    const PathId path = stack.paths[Stack::placeOf(code)];
    return Stack::isLeave(code) ? trace.paths[path].parent : path;
}

// How many of the first `position` events are enters. O(1).
[[nodiscard]] inline std::size_t entersBefore(const Trace &trace, const Stack &stack, std::size_t position)
{
    return (position + trace.paths[openPath(trace, stack, position)].length) / 2;
}

// The state that the event at `position` enters or leaves.
[[nodiscard]] State stateOfEvent(const Trace &trace, StackId stack, std::size_t position);

// The state of that depth, or else the innermost, that is open after the first `position` events.
[[nodiscard]] std::optional<State> openState(const Trace &trace, StackId stack, std::size_t position,
                                             std::optional<std::uint32_t> depth = {});
// All that are open there, the outermost first.
[[nodiscard]] std::vector<State> openStates(const Trace &trace, StackId stack, std::size_t position);

// The state of that depth, or else the innermost, with begin <= time < end.
[[nodiscard]] std::optional<State> stateAt(const Trace &trace, StackId stack, Time time,
                                           std::optional<std::uint32_t> depth = {});
// Which of two states that meet at a point it belongs to.
enum class Boundary : std::uint8_t { Earlier, Later };
// The innermost state around a point of a lane, such as a message's end; one that ends just there counts.
[[nodiscard]] std::optional<State> stateAround(const Trace &trace, LaneId lane, Time time,
                                               Boundary boundary = Boundary::Later);

// The first state that begins at or after `time`; of that depth, if one is given. With a depth, the cost is linear in
// the number of shallower states that are passed over.
[[nodiscard]] std::optional<State> firstStateFrom(const Trace &trace, StackId stack, Time time,
                                                  std::optional<std::uint32_t> depth = {});
// The neighbours at the same depth, under any parent. Likewise linear in the shallower states between.
[[nodiscard]] std::optional<State> nextState(const Trace &trace, const State &state);
[[nodiscard]] std::optional<State> previousState(const Trace &trace, const State &state);
[[nodiscard]] std::optional<State> parentState(const Trace &trace, const State &state);

// Its duration less its children's.
[[nodiscard]] Time exclusiveTime(const Trace &trace, const State &state);
// Whether the file lacked its end, or had one that could not be right.
[[nodiscard]] bool isRepaired(const Trace &trace, const State &state);
// Those of its enter, then those of the first maxAnnotationsShown records that added some, and a count of the rest.
constexpr std::size_t maxAnnotationsShown = 100;
[[nodiscard]] std::vector<Argument> argumentsOf(const Trace &trace, const State &state);

// Visits each state with a depth in [firstDepth, lastDepth) that covers at least one whole column, parents first.
// `edges` ascend; n + 1 of them make n columns. O(columns log n), however many narrower states there are.
void forEachWideState(const Trace &trace, StackId stack, std::span<const Time> edges, std::uint32_t firstDepth,
                      std::uint32_t lastDepth, absl::FunctionRef<void(const State &)> visit);

} // namespace wideshot
