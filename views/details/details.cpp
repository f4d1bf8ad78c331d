#include "views/details/details.h"

#include "model/analysis/arithmetic.h"
#include "model/analysis/causes/critical_path.h"
#include "model/analysis/gpu/callers.h"
#include "model/analysis/gpu/launches.h"
#include "model/analysis/profile.h"
#include "model/analysis/recorded_kernel.h"
#include "model/text.h"
#include "model/thread_lanes.h"
#include "views/causes/state_waits.h"
#include "views/common/kernel_parts.h"
#include "views/common/qt_text.h"
#include "views/common/selected_event.h"
#include "views/details/details_writer.h"
#include "views/details/run_details.h"
#include "views/source/source_action.h"

#include <algorithm>
#include <array>

namespace wideshot {
namespace {

constexpr std::size_t listLimit = 20;
constexpr std::size_t topNames = 5;
constexpr std::size_t longestNameInRow = 100;

std::string exactMoment(Time time)
{
    return formatSeconds(time) + " s";
}

std::string timeAndShare(double time, double whole)
{
    const std::string duration = formatDuration(static_cast<Time>(std::min<double>(time, maxTime)));
    return whole > 0 ? duration + " (" + formatShare(time / whole) + ")" : duration;
}

// One overload for each kind of selection.
class Describer : public DetailsWriter
{
public:
    Describer(const ViewState &state, std::stop_token stop)
        : m_state(state), m_trace(*state.trace), m_stop(std::move(stop))
    {
    }

    void operator()(std::monostate) { describeRun(m_state, *this); }

    void operator()(const Scope &area)
    {
        start("Area", plainText(formatDuration(area.range.length())));
        add("Begin", exactMoment(area.range.begin));
        add("End", exactMoment(area.range.end));
        if (area.lanes.size() == 1)
            addLane(area.lanes.front());
        else
            addCount("Lanes", area.lanes.size());
        addTimeShares(area);
        addKernelTime(area);
    }

    void operator()(const State &state)
    {
        startNamed("State", state.name);
        add("Duration", formatDuration(state.duration()));
        add("Exclusive",
            timeAndShare(static_cast<double>(exclusiveTime(m_trace, state)), static_cast<double>(state.duration())));
        add("Begin", exactMoment(state.begin));
        const bool isRunning = isStillRunning(m_trace, state);
        add("End", isRunning ? "still running" : exactMoment(state.end));
        if (!isRunning && isRepaired(m_trace, state))
            add("Repaired", "The file has no sound end for it, so the end is inferred.");
        addLane(state.lane);
        addName(state.name);
        if (state.descendants() > 0)
            add("Inside", formatCountOf(state.descendants(), "state"));
        addState("During", functionAround(m_trace, state));
        if (m_trace.lanes[state.lane].kind == LaneKind::Sampled)
            add("Sampled", "Samples in a row found it running. They may be of many calls.");
        addCriticalTime(state);
        addWaiting(state);
        addCollective(state);
        addLaunch(state);
        addLaunchedWork(state);
        if (m_trace.lanes[state.lane].kind != LaneKind::Kernel)
            addKernelTime({{state.begin, state.end}, {state.lane}});
        addMessages("Sent", messagesSentIn(m_trace, state, listLimit + 1), &Message::to);
        addMessages("Received", messagesReceivedIn(m_trace, state, listLimit + 1), &Message::from);
        addCallPath(state);
        addArguments(argumentsOf(m_trace, state));
        addLongName(state.name);
    }

    void operator()(const InstantRef &instant)
    {
        const Instants &instants = m_trace.lanes[instant.lane].instants;
        const auto name = static_cast<NameId>(instants.names[instant.position]);
        startNamed("Instant", name);
        add("Time", exactMoment(instants.times[instant.position]));
        addLane(instant.lane);
        addName(name);
        addState("Within", stateAround(m_trace, instant.lane, instants.times[instant.position]));
        addArguments(m_trace.arguments.decode(instants.arguments[instant.position]));
        addLongName(name);
    }

    void operator()(const Message &sent)
    {
        start("Message", plainText(m_trace.lanes[sent.from].label + " → " + m_trace.lanes[sent.to].label));
        if (sent.detail.name)
            add("Name", m_state.palette->label(*sent.detail.name).toStdString());
        add("Size", sent.bytes ? formatBytes(*sent.bytes) : "unknown");
        const Time flight = sent.receiveTime - sent.sendTime;
        add("Duration", formatDuration(flight));
        if (flight < 0)
            add("Clock skew", "It is received before it is sent.");
        if (sent.bytes && flight > 0)
            add("Rate", formatQuantity(1e9 * static_cast<double>(*sent.bytes) / static_cast<double>(flight), "B/s"));
        if (sent.tag)
            add("Tag", std::to_string(*sent.tag));
        addCommunicator(sent.detail.communicator);
        section("Send");
        add("Time", exactMoment(sent.sendTime));
        addLane(sent.from);
        addState("Within", sendingState(m_trace, sent));
        section("Receive");
        add("Time", exactMoment(sent.receiveTime));
        if (sent.postTime != sent.receiveTime)
            add("Posted", exactMoment(sent.postTime));
        addLane(sent.to);
        addState("Within", receivingState(m_trace, sent));
    }

private:
    void startNamed(std::string_view kind, NameId name)
    {
        start(kind, m_state.palette->label(name), m_state.palette->colour(name));
    }

    void addLane(LaneId lane)
    {
        const std::string &host = m_trace.processes[m_trace.lanes[lane].process].host;
        add("Lane", m_trace.lanes[lane].label + (host.empty() ? "" : ", on " + host));
    }

    void addState(std::string_view key, const std::optional<State> &state)
    {
        if (state)
            add(key, m_state.palette->label(state->name).toStdString(), *state);
    }

    void addCommunicator(std::optional<CommunicatorId> communicator)
    {
        if (communicator)
            add("Communicator", m_trace.communicators[*communicator]);
    }

    void addName(NameId id)
    {
        const Name &name = m_trace.names[id];
        if (m_state.palette->label(id) != plainText(name.text) && name.text.size() <= longestNameInRow)
            add("Name in file", name.text);
        add("Category", categoryName(name.category));
        if (!name.group.empty())
            add("Group", name.group);
        if (const auto place = sourcePlaceOf(m_trace, sourceSubjectOf(m_trace, m_state.selection), m_stop))
            addSource(*place);
    }

    // Last, as that of a kernel may fill the panel.
    void addLongName(NameId id)
    {
        const std::string &text = m_trace.names[id].text;
        section("Name in file");
        if (text.size() > longestNameInRow && m_state.palette->label(id) != plainText(text))
            add("", text);
    }

    void addLaunch(const State &state)
    {
        if (m_trace.lanes[state.lane].kind != LaneKind::Stream)
            return;
        const GpuWork &gpus = gpuWorkOf(m_trace, m_stop);
        const std::optional<WorkRef> place = workOfState(gpus, state);
        if (!place)
            return;
        const DeviceWork work = place->in(gpus);
        section("Launch");
        if (!work.launch) {
            add("", "The run does not say which call launched it.");
            return;
        }
        const Time delay = launchDelayOf(work).value_or(0);
        add("Delay", formatDuration(delay) + (delay < 0 ? ", so the clocks disagree" : ""));
        CallerFinder finder(m_trace);
        const std::span<const State> callers = finder.of(*work.launch);
        addState("For", operatorAmong(m_trace, callers));
        addLane(work.launch->lane);
        section("Launched from");
        for (const State &caller : callers | std::views::reverse)
            addState(formatDuration(caller.duration()), caller);
    }

    void addLaunchedWork(const State &state)
    {
        if (m_trace.lanes[state.lane].kind != LaneKind::Thread || !hasLaneOfKind(m_trace, LaneKind::Stream))
            return;
        const GpuWork &gpus = gpuWorkOf(m_trace, m_stop);
        std::vector<WorkRef> launched = workLaunchedIn(m_trace, gpus, state, m_stop);
        if (launched.empty())
            return;
        const auto lengthOf = [&](WorkRef work) { return work.in(gpus).range.length(); };
        Time time = 0;
        for (const WorkRef work : launched)
            time = saturatingAdd(time, lengthOf(work));
        section("Launched on the GPU");
        add("In all",
            formatDuration(time) + " in " + formatCountOf(launched.size(), "kernel or copy", "kernels and copies"));
        std::ranges::stable_sort(launched, std::greater(), lengthOf);
        for (const WorkRef work : launched | std::views::take(topNames))
            addState(formatDuration(lengthOf(work)), stateOfWork(m_trace, gpus, work));
    }

    void addCriticalTime(const State &state)
    {
        const CriticalPath *path = m_state.showsCriticalPath ? finishedCriticalPathOf(m_trace) : nullptr;
        if (path == nullptr)
            return;
        Time time = 0;
        for (const CriticalPiece &piece : path->overlapping({state.begin, state.end})) {
            if (piece.lane == state.lane)
                time += clippedTo(piece.range, {state.begin, state.end}).length();
        }
        add("Critical path",
            time > 0 ? timeAndShare(static_cast<double>(time), static_cast<double>(state.duration())) : "not on it");
    }

    void addWaiting(const State &state)
    {
        const Waits *waits = finishedWaitsOf(m_trace);
        const StateWaits found = waits != nullptr ? waitsInState(m_trace, *waits, state) : StateWaits();
        if (found.count == 0)
            return;
        section("Waiting");
        add("Waited", timeAndShare(static_cast<double>(found.time), static_cast<double>(state.duration())));
        if (!found.own) {
            add("In", formatCountOf(found.count, "call"));
            return;
        }
        add("Kind", waitKindName(found.own->kind));
        const std::string &lane = m_trace.lanes[found.own->cause].label;
        if (const std::optional<State> partner = latePartner(m_trace, *waits, *found.own))
            add("For", m_state.palette->label(partner->name).toStdString() + " on " + lane, *partner);
        else
            add("For", lane);
        if (!found.own->isSound)
            add("Clocks", "It ends before its partner begins, so they disagree or are too coarse.");
    }

    void addCollective(const State &state)
    {
        const std::optional<CollectivePart> part = collectivePartOf(m_trace, state);
        if (!part)
            return;
        const Collective &collective = m_trace.collectives[part->collective];
        section("Collective");
        addCommunicator(collective.communicator);
        addCount("Processes", collective.participants);
        if (collective.root)
            add("Root", m_trace.processes[*collective.root].name);
        const std::optional<State> last =
            stateAt(m_trace, m_trace.lanes[collective.lastLane].firstStack, collective.lastBegin);
        const std::string delay = collective.lastBegin > part->begin
                                      ? ", " + formatDuration(collective.lastBegin - part->begin) + " later"
                                      : "";
        add("Last to begin", m_trace.lanes[collective.lastLane].label + delay,
            last && *last != state ? Selection(*last) : Selection());
        if (part->bytesSent)
            add("Sent", formatBytes(*part->bytesSent));
        if (part->bytesReceived)
            add("Received", formatBytes(*part->bytesReceived));
    }

    void addMessages(std::string_view title, const std::vector<Message> &messages, LaneId Message::*peer)
    {
        section(messages.size() > listLimit ? std::string(title) + ", the first " + std::to_string(listLimit) : title);
        for (const Message &sent : std::span(messages).first(std::min(listLimit, messages.size()))) {
            add(sent.bytes ? formatBytes(*sent.bytes) : "",
                (peer == &Message::to ? "to " : "from ") + m_trace.lanes[sent.*peer].label, sent);
        }
    }

    void addCallPath(const State &state)
    {
        section("Called from");
        std::optional<State> outer = parentState(m_trace, state);
        for (std::size_t listed = 0; outer && listed < 2 * listLimit; ++listed, outer = parentState(m_trace, *outer))
            addState(formatDuration(outer->duration()), outer);
        if (outer)
            add("", "and " + formatCountOf(outer->depth + 1, "other"), *outer);
    }

    void addArguments(const std::vector<Argument> &arguments)
    {
        section("Arguments");
        for (const Argument &argument : arguments)
            add(argument.key, argument.value);
    }

    void addKernelTime(const Scope &area)
    {
        const std::array times = timesOfParts(m_trace, area);
        const double whole =
            static_cast<double>(area.range.length()) * static_cast<double>(threadsOf(m_trace, area.lanes).size());
        section("In the kernel");
        for (std::size_t part = 0; part < times.size(); ++part) {
            if (times[part] > 0)
                add(kernelPartName(part), timeAndShare(static_cast<double>(times[part]), whole));
        }
    }

    void addTimeShares(const Scope &area)
    {
        std::vector<NameProfile> names = profileByName(m_trace, profileByPath(m_trace, area, m_stop));
        std::array<double, categoryCount> times{};
        double total = 0;
        std::optional<std::int64_t> calls = 0;
        for (const NameProfile &name : names) {
            times[static_cast<std::size_t>(m_trace.names[name.name].category)] +=
                static_cast<double>(name.totals.exclusive);
            total += static_cast<double>(name.totals.exclusive);
            calls = sumIfKnown(calls, name.totals.calls());
        }
        addCount("Calls", static_cast<std::uint64_t>(calls.value_or(0)));
        section("Time by category");
        for (std::size_t category = 0; category < categoryCount; ++category) {
            if (times[category] > 0)
                add(categoryName(static_cast<Category>(category)), timeAndShare(times[category], total));
        }
        section("Most exclusive time");
        const auto top = std::span(names).first(std::min(topNames, names.size()));
        std::ranges::partial_sort(names, names.begin() + std::ssize(top), std::greater(),
                                  [](const NameProfile &name) { return name.totals.exclusive; });
        for (const NameProfile &name : top) {
            addState(formatDuration(name.totals.exclusive),
                     longestState(m_trace, area, [&](PathId path) { return m_trace.paths[path].name == name.name; }));
        }
    }

    const ViewState &m_state;
    const Trace &m_trace;
    std::stop_token m_stop;
};

} // namespace

Details detailsOf(const ViewState &state, const std::stop_token &stop)
{
    Describer describer(state, stop);
    std::visit(describer, state.selection);
    return describer.take();
}

std::shared_ptr<const Table> detailsTable(const Details &details)
{
    std::vector<TableRow> rows{{{std::string(), details.kind.toStdString(), details.title.toStdString()}}};
    for (const Details::Section &section : details.sections) {
        for (const Details::Fact &fact : section.facts)
            rows.push_back({{section.title.toStdString(), fact.key.toStdString(), fact.value.toStdString()}});
    }
    return std::make_shared<StoredTable>(
        std::vector<TableColumn>{{"section", "Section"}, {"key", "Key"}, {"value", "Value"}}, std::move(rows));
}

} // namespace wideshot
