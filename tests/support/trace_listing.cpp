#include "tests/support/trace_listing.h"

#include "model/messages.h"
#include "model/states.h"

#include <fmt/format.h>

#include <algorithm>

namespace wideshot {

namespace {

using Items = std::vector<std::string>;

std::string joined(const Items &items)
{
    return fmt::to_string(fmt::join(items, "; "));
}

std::string listArguments(const std::vector<Argument> &arguments)
{
    Items items;
    for (const Argument &argument : arguments)
        items.push_back(argument.key + '=' + argument.value);
    return items.empty() ? "" : fmt::format(" {{{}}}", fmt::join(items, ", "));
}

std::string listCollectives(const Trace &trace)
{
    Items items;
    for (const Collective &each : trace.collectives) {
        items.push_back(fmt::format("{} of {} on {} {}-{}", each.name ? trace.names[*each.name].text : "",
                                    each.participants, each.communicator ? trace.communicators[*each.communicator] : "",
                                    each.firstBegin, each.lastEnd));
    }
    return joined(items);
}

std::string listCounters(const Trace &trace)
{
    Items items;
    for (const Counter &counter : trace.counters) {
        std::string &item = items.emplace_back(counter.owner + ": " + counter.name);
        for (std::size_t i = 0; i < counter.size(); ++i)
            item += fmt::format(" {}={}", counter.times[i], counter.value(i));
    }
    return joined(items);
}

} // namespace

std::string listLanes(const Trace &trace)
{
    Items items;
    for (const Lane &lane : trace.lanes) {
        const std::string &host = trace.processes[lane.process].host;
        items.push_back(host.empty() ? lane.label : lane.label + " on " + host);
    }
    return joined(items);
}

std::string listStates(const Trace &trace, Time tick)
{
    std::vector<State> states;
    for (StackId id = 0; id < trace.stacks.size(); ++id) {
        const Stack &stack = trace.stacks[id];
        for (std::size_t position = 0; position < stack.codes.size(); ++position) {
            if (!Stack::isLeave(stack.codes[position]))
                states.push_back(stateOfEvent(trace, id, position));
        }
    }
    std::ranges::stable_sort(states, {}, [](const State &state) { return std::pair(state.lane, state.begin); });

    Items items;
    for (const State &state : states) {
        items.push_back(fmt::format("{}: {} {}-{}{}", trace.lanes[state.lane].label, trace.names[state.name].text,
                                    state.begin / tick, state.end / tick, listArguments(argumentsOf(trace, state))));
    }
    return joined(items);
}

std::string listInstants(const Trace &trace, Time tick)
{
    Items items;
    for (const Lane &lane : trace.lanes) {
        const Instants &instants = lane.instants;
        for (std::size_t i = 0; i < instants.times.size(); ++i) {
            const std::vector<Argument> arguments = trace.arguments.decode(instants.arguments[i]);
            items.push_back(fmt::format("{}: {} {}{}", lane.label, trace.names[instants.names[i]].text,
                                        instants.times[i] / tick, listArguments(arguments)));
        }
    }
    return joined(items);
}

std::string listMessages(const Trace &trace, Time tick)
{
    Items items;
    for (LaneId lane = 0; lane < trace.lanes.size(); ++lane) {
        for (std::size_t i = 0; i < trace.lanes[lane].sends.times.size(); ++i) {
            const Message each = message(trace, lane, i);
            items.push_back(fmt::format("{} {} > {} {}{}", trace.lanes[lane].label, each.sendTime / tick,
                                        trace.lanes[each.to].label, each.receiveTime / tick,
                                        each.bytes ? fmt::format(", {} B", *each.bytes) : ""));
        }
    }
    return joined(items);
}

std::string listProblems(const Trace &trace)
{
    Items items;
    for (const Problem &problem : trace.problems)
        items.push_back(fmt::format("{} {}", problem.kind, problem.count));
    std::ranges::sort(items);
    return joined(items);
}

std::string listContents(const Trace &trace)
{
    return fmt::format("{}\n{}\n{}\n{}\n{}\n{}", listLanes(trace), listStates(trace), listInstants(trace),
                       listMessages(trace), listCollectives(trace), listCounters(trace));
}

} // namespace wideshot
