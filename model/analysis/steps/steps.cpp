#include "model/analysis/steps/steps.h"

#include "model/analysis/breakdown/part_reader.h"
#include "model/analysis/diagnosis/investigation.h"
#include "model/analysis/gpu/device_work.h"
#include "model/analysis/lazy_table.h"
#include "model/analysis/steps/step_index.h"
#include "model/progress.h"
#include "model/text.h"

#include <fmt/format.h>
#include <oneapi/tbb/enumerable_thread_specific.h>
#include <oneapi/tbb/parallel_for.h>

namespace wideshot {

namespace {

constexpr std::size_t mostSteps = 1'000'000;
// A slow step exceeds the median by this share of it, and by this many times the steps' median distance from it.
constexpr double leastSlowShare = 0.25;
constexpr double leastSlowDistances = 8;

struct StepSums
{
    PartTimes times{};
    std::int64_t members = 0;
    std::pair<Time, LaneId> busiest{-1, 0};

    void merge(const StepSums &other)
    {
        std::ranges::transform(times, other.times, times.begin(), saturatingAdd);
        members += other.members;
        busiest = std::max(busiest, other.busiest);
    }
};

// Divides a lane's time in windows that come in order, in one pass over its events.
class WindowDivider
{
public:
    WindowDivider(const Trace &trace, const Roles &roles, const Waits &waits, LaneId lane)
        : m_roles(roles), m_stack(trace.stacks[trace.lanes[lane].firstStack]), m_links(waits.lanes[lane]),
          m_between(roles.lanes[lane] == LaneRole::Worker ? TimePart::Insufficient : TimePart::Productive)
    {
        for (const PathId path : m_stack.paths)
            m_partAfter.insert(m_partAfter.end(), {partOf(path), partOf(trace.paths[path].parent)});
    }

    PartTimes divide(TimeRange window)
    {
        const std::size_t first = m_stack.times.lowerBoundFrom(window.begin, m_position);
        m_position = m_stack.times.lowerBoundFrom(window.end, first);
        Division division;
        TimePart part = first == 0 ? m_between : partAfter(first - 1);
        Time since = window.begin;
        m_stack.times.forEach(first, m_position, [&](std::size_t position, Time time) {
            division[part] += time - since;
            since = time;
            part = partAfter(position);
        });
        division[part] += window.end - since;
        m_links.forEachStandstill(window, [&](std::size_t, TimeRange still, PathId path) {
            const Time blocked = std::min(still.length(), division[partOf(path)]);
            division[partOf(path)] -= blocked;
            division[TimePart::Communication] += blocked;
        });
        const LaneWaits &waits = m_links.waits;
        division[TimePart::Waiting] = std::min(division[TimePart::Communication],
                                               waits.waitedBefore(window.end) - waits.waitedBefore(window.begin));
        division[TimePart::Communication] -= division[TimePart::Waiting];
        return division.times;
    }

private:
    [[nodiscard]] TimePart partOf(PathId path) const
    {
        const TimeClass timeClass = m_roles.paths[path].timeClass;
        if (timeClass == TimeClass::Idle)
            return TimePart::Idle;
        return path == rootPath                        ? m_between
               : timeClass == TimeClass::Communication ? TimePart::Communication
                                                       : TimePart::Productive;
    }

    [[nodiscard]] TimePart partAfter(std::size_t position) const
    {
        return m_partAfter[static_cast<std::size_t>(m_stack.codes[position])];
    }

    const Roles &m_roles;
    const Stack &m_stack;
    const Waits::OfLane &m_links;
    TimePart m_between;                // its states
    std::vector<TimePart> m_partAfter; // by event code
    std::size_t m_position = 0;
};

class StepSummer
{
public:
    StepSummer(const Trace &trace, const Scope &scope, const StepPattern &pattern, std::span<const RunStep> steps,
               const std::stop_token &stop)
        : m_trace(trace), m_scope(scope), m_pattern(pattern), m_steps(steps), m_roles(rolesOf(trace)),
          m_waits(waitsOf(trace, stop)), m_stop(stop), m_sums(std::vector<StepSums>(steps.size()))
    {
        listDevices(stop);
        tbb::parallel_for(std::size_t{0}, scope.lanes.size(), [&](std::size_t index) {
            throwIfStopped(stop);
            if (m_roles.lanes[scope.lanes[index]] == LaneRole::Thread)
                addThread(scope.lanes[index]);
        });
        if (!m_hostless.empty())
            addHostlessDevices();
    }

    [[nodiscard]] bool isOfDevices() const { return !m_devices.empty() || !m_hostless.empty(); }

    [[nodiscard]] std::vector<StepTimes> steps() const
    {
        std::vector<StepTimes> steps;
        steps.reserve(m_steps.size());
        for (const RunStep &step : m_steps) {
            StepSums all;
            for (const std::vector<StepSums> &sums : m_sums)
                all.merge(sums[steps.size()]);
            steps.push_back(stepOf(step, all));
        }
        return steps;
    }

private:
    [[nodiscard]] std::optional<LaneId> firstThreadOf(ProcessId process) const
    {
        const auto lanes = m_trace.processes[process].lanes();
        const auto first = std::ranges::find(lanes, LaneRole::Thread, [&](LaneId lane) { return m_roles.lanes[lane]; });
        return first == lanes.end() ? std::nullopt : std::optional(*first);
    }

    [[nodiscard]] bool isInScope(LaneId lane) const { return std::ranges::binary_search(m_scope.lanes, lane); }

    void listDevices(const std::stop_token &stop)
    {
        if (std::ranges::count(m_roles.lanes, LaneRole::Stream) == 0)
            return;
        m_layout = &layoutOf(m_trace, stop);
        for (const Party &party : m_layout->parties) {
            if (party.kind != Party::Kind::Device ||
                std::ranges::none_of(party.tracks, [&](const Track &track) { return isInScope(track.lane); }))
                continue;
            const std::optional<LaneId> thread = firstThreadOf(m_trace.lanes[*party.processor.lane].process);
            (thread && isInScope(*thread) ? m_devices[*thread] : m_hostless).push_back(&party);
        }
    }

    [[nodiscard]] StepTimes stepOf(const RunStep &found, const StepSums &sums) const
    {
        StepTimes step{.number = found.number,
                       .range = found.range,
                       .duration = found.duration(),
                       .division = {sums.times, m_waits.ofAllKinds() != Knowledge::Unknown, m_hasWorkers},
                       .busiestLane = sums.busiest.second,
                       .isPartial = found.isPartial};
        const Time whole = scaledTime(step.duration, static_cast<double>(sums.members));
        step.division[TimePart::Idle] += std::max<Time>(0, whole - step.division.total());
        return step;
    }

    void addThread(LaneId thread)
    {
        std::vector<StepWindow> windows = stepWindows(m_trace, m_pattern, thread);
        const StepNumbers wanted{m_steps.front().number, m_steps.back().number};
        std::erase_if(windows, [&](const StepWindow &window) { return !wanted.contains(window.number); });
        addLane(thread, windows);
        // Workers and GPUs have no steps of their own, and take their master's.
        if (const auto devices = m_devices.find(thread); devices != m_devices.end())
            addDevices(devices->second, windows);
        const ProcessId process = m_trace.lanes[thread].process;
        if (isOfDevices() || firstThreadOf(process) != thread)
            return;
        for (const LaneId lane : m_trace.processes[process].lanes()) {
            if (m_roles.lanes[lane] == LaneRole::Worker && isInScope(lane)) {
                addLane(lane, windows);
                m_hasWorkers = true;
            }
        }
    }

    void addLane(LaneId lane, std::span<const StepWindow> windows)
    {
        if (windows.empty())
            return;
        std::vector<StepSums> &sums = m_sums.local();
        WindowDivider divider(m_trace, m_roles, m_waits, lane);
        for (const StepWindow &window : windows) {
            const PartTimes times = divider.divide(window.range);
            const Time productive = m_roles.lanes[lane] == LaneRole::Thread ? times.front() : -1;
            sums[placeOfStep(m_steps, window.number)].merge(isOfDevices() ? StepSums{.busiest = {productive, lane}}
                                                                          : StepSums{times, 1, {productive, lane}});
        }
    }

    void addDevices(std::span<const Party *const> devices, std::span<const StepWindow> windows)
    {
        std::vector<StepSums> &sums = m_sums.local();
        for (const StepWindow &window : windows) {
            throwIfStopped(m_stop);
            PartReader reader(m_trace, *m_layout, window.range);
            for (const Party *device : devices) {
                const Part &part = reader.read(*device).parts.front();
                Division division;
                division[TimePart::Productive] = part.productive();
                division[TimePart::Communication] = part.of(TimeClass::Communication) - part.waited;
                division[TimePart::Waiting] = part.waited;
                division[TimePart::Idle] = window.range.length() - part.time;
                sums[placeOfStep(m_steps, window.number)].merge({division.times, 1});
            }
        }
    }

    // With no thread of their own to follow, they keep the pace of the run.
    void addHostlessDevices()
    {
        std::vector<StepWindow> windows;
        for (const RunStep &step : m_steps)
            windows.push_back({step.number, {step.lastBegin, step.range.end}});
        addDevices(m_hostless, windows);
    }

    const Trace &m_trace;
    const Scope &m_scope;
    const StepPattern &m_pattern;
    std::span<const RunStep> m_steps;
    const Roles &m_roles;
    const Waits &m_waits;
    const std::stop_token &m_stop;
    const Layout *m_layout = nullptr;                       // of a run with streams
    std::map<LaneId, std::vector<const Party *>> m_devices; // by the thread whose steps they take
    std::vector<const Party *> m_hostless;
    tbb::enumerable_thread_specific<std::vector<StepSums>> m_sums;
    std::atomic<bool> m_hasWorkers = false;
};

void flagSlowSteps(Steps &result)
{
    std::vector<Time> times;
    times.reserve(result.steps.size());
    const bool hasWhole = !std::ranges::all_of(result.steps, &StepTimes::isPartial);
    for (const StepTimes &step : result.steps) {
        if (!step.isPartial || !hasWhole)
            times.push_back(step.duration);
    }
    result.median = medianOf(times);
    for (Time &time : times)
        time = std::abs(time - result.median);
    const Time margin =
        std::max(scaledTime(result.median, leastSlowShare), scaledTime(medianOf(std::move(times)), leastSlowDistances));
    for (StepTimes &step : result.steps)
        step.isSlow = step.duration - result.median > margin;
}

std::string overviewOfSteps(std::span<const StepTimes> steps, Time median, const StepPattern &pattern)
{
    const std::string usual = fmt::format("{}; {} takes {}.", pattern.extent(steps.size()),
                                          steps.size() == 1 ? "it" : "the median", formatDuration(median));
    const auto slowCount = std::ranges::count(steps, true, &StepTimes::isSlow);
    if (slowCount == 0)
        return steps.size() < 3 ? usual : usual + " None stands out.";
    const StepTimes &slowest = *std::ranges::max_element(steps, {}, &StepTimes::duration);
    const std::string which = fmt::format("{} takes {}", slowest.number, formatDuration(slowest.duration));
    return slowCount == 1 ? fmt::format("{} One is slow: step {}.", usual, which)
                          : fmt::format("{} {} are slow; at worst, step {}.", usual, formatCount(slowCount), which);
}

std::vector<TableColumn> stepColumns(const Trace &trace)
{
    std::vector<TableColumn> columns{
        {"step", "Step", "The number in its name, or else its place among the run's steps.", CellType::Id},
        {"time_s", "Time", "When the first thread begins it.", CellType::Moment},
        {"duration_s", "Duration", "From when the last thread begins it until the last has ended it.",
         CellType::Seconds},
        {"ratio", "× median", "Its duration over that of the median step.", CellType::Number},
        {"slow", "Slow", "Whether it takes far longer than most steps do.", CellType::Name}};
    constexpr std::array keys{"productive_s", "communication_s", "waiting_s", "insufficient_s", "idle_s"};
    const Division known{.knowsInsufficient = true};
    for (const TimePart part : timeParts) {
        const std::string help =
            part == TimePart::Idle
                ? "How much sooner than the last the threads were done with it; of GPUs, all time without work."
                : std::string(known.helpOf(part));
        columns.push_back({keys[static_cast<std::size_t>(part)],
                           std::string(Division{.knowsWaiting = false}.titleOf(part)), help, CellType::Seconds, false,
                           part == TimePart::Insufficient});
    }
    columns.push_back({"efficiency", "Efficiency", "The productive share of its time.", CellType::Share});
    columns.push_back(laneColumn("The thread that has the most productive time in it."));
    columns.back().title = "Busiest";
    columns.push_back(rankColumn(trace));
    return columns;
}

// How long after a moment the work ends that had been launched by then.
Time lagOfGpus(const GpuWork &gpus, const Scope &scope, Time time)
{
    Time lag = 0;
    for (const LaneId lane : scope.lanes) {
        const StreamWork &stream = gpus.ofLanes[lane];
        for (std::size_t position = stream.size(); position-- > 0;) {
            if (const DeviceWork work = stream[position]; work.launch && work.launch->call.begin < time) {
                lag = std::max(lag, work.range.end - time);
                break;
            }
        }
    }
    return lag;
}

} // namespace

Steps findSteps(const Trace &trace, const Scope &scope, const NameSet *names, StepNumbers numbers,
                const std::stop_token &stop)
{
    const std::shared_ptr<const StepIndex> index = stepIndexOfLanes(trace, scope.lanes, names, stop);
    const std::span<const RunStep> all = index->within(scope.range, numbers);
    if (all.empty()) {
        const bool canChoose =
            !names && index->pattern.markers.empty() && !trace.storedProfile && !trace.storedBreakdown;
        return {.notes = {index->lackText(trace) + (canChoose ? " Choose the name of a step." : "")}};
    }
    const std::span<const RunStep> shown = all.first(std::min(all.size(), mostSteps));
    const StepSummer summer(trace, scope, index->pattern, shown, stop);
    Steps result{.steps = summer.steps(), .notes = notesOnSteps(shown, index->threadCount)};
    flagSlowSteps(result);
    result.overview = overviewOfSteps(result.steps, result.median, index->pattern);
    if (shown.size() < all.size())
        result.notes.push_back(fmt::format("Only the first {} are shown.", formatCountOf(mostSteps, "step")));
    if (!summer.isOfDevices())
        return result;
    result.notes.emplace_back("The time that is divided is that of the GPUs, while their ranks are in the step.");
    if (const Time lag = lagOfGpus(gpuWorkOf(trace, stop), scope, shown.back().range.end); lag > result.median) {
        result.notes.push_back(
            fmt::format("The GPUs end the work of the last step {} after the hosts. So the durations "
                        "are those of launching, and what a GPU does in a step is earlier work.",
                        formatDuration(lag)));
    }
    return result;
}

std::shared_ptr<const Table> stepsTable(std::shared_ptr<const Trace> trace, std::shared_ptr<const Steps> steps)
{
    std::vector<TableColumn> columns = stepColumns(*trace);
    const std::size_t count = steps->steps.size();
    std::vector<std::string> notes = steps->notes;
    if (count > 0)
        notes.insert(notes.begin(), steps->overview);
    return lazyTable(
        std::move(columns), count,
        [trace = std::move(trace), steps = std::move(steps)](auto first, auto last, RowWriter &writer) {
            for (const StepTimes &step : std::span(steps->steps).subspan(first, last - first)) {
                writer.integer(step.number);
                writer.integer(step.range.begin);
                writer.integer(step.duration);
                writer.number(knownRatio(step.duration, steps->median));
                writer.text(step.isSlow ? "yes" : "no");
                for (const TimePart part : timeParts)
                    writer.integer(step.division.knows(part) ? std::optional(step.division[part]) : std::nullopt);
                writer.number(step.division.efficiency());
                writer.lane(*trace, step.busiestLane);
                writer.finish({.lane = step.busiestLane, .range = step.range});
            }
        },
        std::move(notes));
}

} // namespace wideshot
