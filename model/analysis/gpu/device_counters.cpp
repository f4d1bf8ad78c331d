#include "model/analysis/gpu/device_counters.h"

#include "model/analysis/gpu/callers.h"
#include "model/build/sorting.h"
#include "model/derived_counters.h"
#include "model/progress.h"
#include "model/storage.h"
#include "model/thread_lanes.h"

#include <fmt/format.h>
#include <oneapi/tbb/parallel_for.h>

#include <array>
#include <map>

namespace wideshot {
namespace {

constexpr std::string_view memoryEventName = "[memory]";

struct DeviceQuantity
{
    const char *name;
    const char *unit;
    const char *description;
};

constexpr DeviceQuantity allocatedMemory{"GPU memory allocated", "B", "What PyTorch's tensors take on the device."};
constexpr DeviceQuantity reservedMemory{"GPU memory reserved", "B",
                                        "What PyTorch's allocator holds on the device, in use or not."};
constexpr DeviceQuantity memoryGrowth{"GPU memory growth", "B",
                                      "Allocated less freed since the recording began. The file has no totals."};
constexpr DeviceQuantity queueDepth{"GPU queue depth", "", "Kernels and copies that are launched and not yet started."};
constexpr std::array deviceQuantities{&allocatedMemory, &memoryGrowth, &reservedMemory, &queueDepth};

struct DeviceSample
{
    Time time = 0;
    std::int64_t value = 0;
    LaneId lane = 0;
};

struct DeviceSeries
{
    const DeviceQuantity *quantity = nullptr;
    Counter counter;
    Column lanes;
};

void addUp(std::vector<DeviceSample> &changes)
{
    std::int64_t sum = 0;
    for (DeviceSample &change : changes)
        change.value = sum = saturatingAdd(sum, change.value);
}

// CUDA, HIP, XPU and MPS in c10::DeviceType. The CPU is 0.
bool isGpuType(std::int64_t type)
{
    return std::ranges::count(std::array{1, 6, 12, 13}, type) > 0;
}

class DeviceSeriesFinder
{
public:
    DeviceSeriesFinder(const Trace &trace, ProcessId process, Storage &storage)
        : m_trace(trace), m_process(process), m_writer(storage.threadArena())
    {
    }

    void addQueueDepth(const GpuWork &gpus, const Device &device)
    {
        std::vector<DeviceSample> changes;
        for (const LaneId stream : device.streams) {
            for (std::size_t position = 0; position < gpus.ofLanes[stream].size(); ++position) {
                if (const DeviceWork work = gpus.ofLanes[stream][position]; work.launch) {
                    changes.push_back({std::min(work.launch->call.begin, work.range.begin), 1, work.launch->lane});
                    changes.push_back({work.range.begin, -1, work.launch->lane});
                }
            }
        }
        // Only the last change of a moment is kept, and that is a launch if there is one.
        sortStably(changes, [](const DeviceSample &change) { return std::pair(change.time, change.value); });
        addUp(changes);
        changes.erase(changes.begin(),
                      std::ranges::unique(changes | std::views::reverse, {}, &DeviceSample::time).begin().base());
        add(queueDepth, device.name, changes);
    }

    void addMemory(NameId eventName)
    {
        for (const auto &[device, events] : memoryEventsByDevice(eventName)) {
            const std::string name = device < 0 ? "GPU" : fmt::format("GPU {}", device);
            const std::vector<DeviceSample> allocated = samplesOf(events, "Total Allocated");
            add(allocatedMemory, name, allocated);
            if (allocated.empty()) {
                std::vector<DeviceSample> changes = samplesOf(events, "Bytes");
                addUp(changes);
                add(memoryGrowth, name, changes);
            } else {
                add(reservedMemory, name, samplesOf(events, "Total Reserved"));
            }
        }
    }

    [[nodiscard]] std::vector<DeviceSeries> take() { return std::move(m_series); }

private:
    struct MemoryEvent
    {
        Time time = 0;
        LaneId lane = 0;
        ArgumentsId arguments = noArguments;
    };

    [[nodiscard]] std::vector<std::optional<std::int64_t>> read(std::span<const MemoryEvent> events,
                                                                std::string_view key) const
    {
        std::vector<ArgumentsId> ids;
        std::ranges::transform(events, std::back_inserter(ids), &MemoryEvent::arguments);
        return m_trace.arguments.integers(ids, key);
    }

    [[nodiscard]] std::vector<DeviceSample> samplesOf(std::span<const MemoryEvent> events, std::string_view key) const
    {
        std::vector<DeviceSample> samples;
        for (auto event = events.begin(); const std::optional<std::int64_t> value : read(events, key)) {
            if (value)
                samples.push_back({event->time, *value, event->lane});
            ++event;
        }
        return samples;
    }

    [[nodiscard]] std::map<std::int64_t, std::vector<MemoryEvent>> memoryEventsByDevice(NameId eventName) const
    {
        std::vector<MemoryEvent> events;
        for (const LaneId lane : m_trace.processes[m_process].lanes()) {
            const Instants &instants = m_trace.lanes[lane].instants;
            instants.names.forEach(0, instants.arguments.size(), [&](std::size_t row, std::int64_t name) {
                if (name == eventName)
                    events.push_back({instants.times[row], lane, static_cast<ArgumentsId>(instants.arguments[row])});
            });
        }
        sortStably(events, [](const MemoryEvent &event) { return event.time; });
        const std::vector<std::optional<std::int64_t>> types = read(events, "Device Type");
        const std::vector<std::optional<std::int64_t>> devices = read(events, "Device Id");
        std::map<std::int64_t, std::vector<MemoryEvent>> byDevice;
        for (std::size_t index = 0; index < events.size(); ++index) {
            if (types[index] ? isGpuType(*types[index]) : devices[index] >= 0)
                byDevice[devices[index].value_or(-1)].push_back(events[index]);
        }
        return byDevice;
    }

    void add(const DeviceQuantity &quantity, std::string_view device, std::span<const DeviceSample> samples)
    {
        if (samples.empty())
            return;
        device = device.empty() ? "GPU" : device;
        Counter counter{.name = quantity.name,
                        .unit = quantity.unit,
                        .description = quantity.description,
                        .owner = m_trace.processes.size() == 1
                                     ? std::string(device)
                                     : fmt::format("{} / {}", m_trace.processes[m_process].name, device),
                        .process = m_process,
                        .times = packColumn(m_writer, samples, &DeviceSample::time),
                        .values = packColumn(m_writer, samples, &DeviceSample::value),
                        .isIntegral = true};
        counter.summarise();
        m_series.push_back({&quantity, std::move(counter), packColumn(m_writer, samples, &DeviceSample::lane)});
    }

    const Trace &m_trace;
    ProcessId m_process;
    ColumnWriter m_writer;
    std::vector<DeviceSeries> m_series;
};

std::optional<NameId> memoryEventOf(const Trace &trace)
{
    const auto found = std::ranges::find(trace.names, memoryEventName, &Name::text);
    return found == trace.names.end() ? std::nullopt : std::optional<NameId>(found - trace.names.begin());
}

} // namespace

bool mayHaveDeviceCounters(const Trace &trace)
{
    return !trace.isGrowing &&
           (hasLaneOfKind(trace, LaneKind::Stream) || (trace.instantCount > 0 && memoryEventOf(trace)));
}

void addDeviceCounters(DerivedCounters &derived, Storage &storage, const std::stop_token &stop)
{
    const Trace &trace = *derived.own;
    const GpuWork &gpus = gpuWorkOf(trace, stop);
    const std::optional<NameId> memoryEvent = memoryEventOf(trace);
    std::vector<std::vector<DeviceSeries>> ofProcesses(trace.processes.size());
    tbb::parallel_for(ProcessId{0}, static_cast<ProcessId>(ofProcesses.size()), [&](ProcessId process) {
        throwIfStopped(stop);
        DeviceSeriesFinder finder(trace, process, storage);
        for (const Device &device : std::ranges::equal_range(gpus.devices, process, {}, &Device::process))
            finder.addQueueDepth(gpus, device);
        if (memoryEvent)
            finder.addMemory(*memoryEvent);
        ofProcesses[process] = finder.take();
    });
    for (const DeviceQuantity *quantity : deviceQuantities) {
        if (std::ranges::count(trace.counters, quantity->name, &Counter::name) > 0)
            continue;
        for (DeviceSeries &series : ofProcesses | std::views::join) {
            if (series.quantity == quantity) {
                derived.trace.counters.push_back(std::move(series.counter));
                derived.lanes.push_back(series.lanes);
            }
        }
    }
}

bool isDeviceCounter(const Trace &trace, CounterId id)
{
    const std::size_t ownCount = ownTraceOf(trace).counters.size();
    return id >= ownCount && id - ownCount < trace.memo->find<DerivedCounters>()->lanes.size();
}

std::optional<CounterPeak> peakOf(const Trace &trace, CounterId id, TimeRange range)
{
    const std::size_t ownCount = ownTraceOf(trace).counters.size();
    const Counter &counter = trace.counters[id];
    const std::optional<double> highest =
        isDeviceCounter(trace, id) ? counterStatistics(counter, range).max : std::nullopt;
    if (!highest)
        return std::nullopt;
    const auto samples = std::views::iota(counter.times.lowerBound(range.begin), counter.times.lowerBound(range.end));
    std::size_t sample = *std::ranges::partition_point(samples, [&](std::size_t each) {
        return counterStatistics(counter, {range.begin, counter.times[each] + 1}).max < highest;
    });
    while (counter.value(sample) < *highest) // among those of one time
        ++sample;
    const auto lane = static_cast<LaneId>(trace.memo->find<DerivedCounters>()->lanes[id - ownCount][sample]);
    const Time time = counter.times[sample];
    // A level that was reached before the range or the recording is nobody's doing here.
    const bool hasRisen = sample > 0 ? *highest > counter.value(sample - 1) : counter.name != reservedMemory.name;
    return CounterPeak{time, *highest,
                       hasRisen ? operatorAmong(trace, CallerFinder(trace).at(lane, time)) : std::nullopt};
}

} // namespace wideshot
