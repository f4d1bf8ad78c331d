#include "model/analysis/kernel.h"

#include "model/analysis/arithmetic.h"
#include "model/analysis/profile.h"
#include "model/analysis/recorded_kernel.h"
#include "model/progress.h"
#include "model/stored_profile.h"

#include <oneapi/tbb/enumerable_thread_specific.h>
#include <oneapi/tbb/parallel_for.h>

#include <map>

namespace wideshot {
namespace {

using KernelAmount = std::optional<std::int64_t>;

constexpr std::array<std::pair<std::string_view, std::string_view>, kernelGroupCount> kernelGroupWords{{
    {"SYSCALL", "system calls"},
    {"IRQ", "hardware interrupts"},
    {"BH", "deferred interrupt work"},
    {"SCHED", "the scheduler, and waiting to run"},
    {"EXCEPT", "exceptions, such as page faults"},
    {"SIGNAL", "signal handling"},
    {"SOCKET", "the socket layer"},
    {"TCP", "the TCP protocol"},
    {"ICMP", "the ICMP protocol"},
}};

constexpr std::array kernelMeasures{std::pair{&KernelMetrics::calls, &KernelSums::calls},
                                    std::pair{&KernelMetrics::inclusive, &KernelSums::inclusive},
                                    std::pair{&KernelMetrics::exclusive, &KernelSums::exclusive}};

void addFunction(std::map<NameId, KernelFunction> &sums, const KernelFunction &function)
{
    if (const auto [found, isNew] = sums.try_emplace(function.name, function); !isNew) {
        found->second.own.add(function.own);
        found->second.withChildren.add(function.withChildren);
    }
}

// Reads the kernel's metrics of one lane of a stored profile.
class StoredKernelLane
{
public:
    StoredKernelLane(const Trace &trace, LaneId lane) : m_trace(trace), m_stored(*trace.storedProfile), m_lane(lane)
    {
        listFunctions();
        for (std::size_t symbol = 0; symbol < m_stored.kernelSymbols.size(); ++symbol)
            readSymbol(symbol);
        if (!m_stored.kernelGroups.empty())
            readGroups();
    }

    std::vector<KernelFunction> functions; // by name

private:
    [[nodiscard]] std::vector<PathProfile> paths(MetricId metric) const
    {
        return profileOfLane(m_trace, m_lane, {}, metric);
    }

    [[nodiscard]] std::size_t placeOf(NameId name) const
    {
        return static_cast<std::size_t>(std::ranges::lower_bound(functions, name, {}, &KernelFunction::name) -
                                        functions.begin());
    }

    void listFunctions()
    {
        const std::shared_ptr<const StoredTree> &tree = m_stored.lanes[m_lane].tree;
        std::vector<NameId> names;
        for (const PathId path : tree ? std::span(tree->paths) : std::span<const PathId>()) {
            if (!isGap(m_trace, path))
                names.push_back(m_trace.paths[path].name);
        }
        std::ranges::sort(names);
        names.erase(std::ranges::unique(names).begin(), names.end());
        const KernelSplit unknown{.symbols = std::vector<KernelSums>(m_stored.kernelSymbols.size())};
        for (const NameId name : names)
            functions.push_back({name, unknown, unknown});
        // Where the kernel's own metrics are all that there is, the first is not the wall time.
        const auto isFirst = [](const KernelMetrics &each) { return each.inclusive == 0U || each.exclusive == 0U; };
        if (hasTimes(m_trace) && std::ranges::none_of(m_stored.kernelSymbols, isFirst))
            readRecorded(0, [](KernelSplit &split) -> KernelAmount & { return split.time; });
    }

    template <typename Field>
    void readRecorded(MetricId metric, Field field)
    {
        for (const auto &[name, totals] : profileByName(m_trace, paths(metric))) {
            if (totals.whole.calls > 0) {
                field(functions[placeOf(name)].own) = totals.exclusive;
                field(functions[placeOf(name)].withChildren) = totals.inclusive;
            }
        }
    }

    void readSymbol(std::size_t symbol)
    {
        for (const auto &measure : kernelMeasures) {
            if (const std::optional<MetricId> metric = m_stored.kernelSymbols[symbol].*measure.first) {
                readRecorded(*metric, [&](KernelSplit &split) -> KernelAmount & {
                    return split.symbols[symbol].*measure.second;
                });
            }
        }
    }

    // By function: the sum of the subtrees of its outermost paths.
    [[nodiscard]] std::vector<std::int64_t> subtreeSums(std::span<const PathProfile> rows) const
    {
        std::vector<std::int64_t> sums(functions.size());
        for (const auto &[path, totals] : rows) {
            if (m_trace.paths[path].isOutermost && !isGap(m_trace, path)) {
                std::int64_t &sum = sums[placeOf(m_trace.paths[path].name)];
                sum = saturatingAdd(sum, totals.inclusive);
            }
        }
        return sums;
    }

    static KernelSums &sumsOf(KernelSplit &split, std::string_view subject)
    {
        const std::optional<KernelGroup> group = kernelGroupNamed(subject);
        return group ? split.groups[static_cast<std::size_t>(*group)] : split.all;
    }

    // The file gives a function's own part. That of its children is the tree's, where the tree holds all its time.
    void readGroups()
    {
        for (const KernelMetrics &group : m_stored.kernelGroups) {
            for (const auto &[source, target] : kernelMeasures) {
                const std::vector<PathProfile> rows =
                    group.*source ? paths(*(group.*source)) : std::vector<PathProfile>();
                for (const auto &[name, totals] : profileByName(m_trace, rows)) {
                    if (totals.whole.calls > 0)
                        sumsOf(functions[placeOf(name)].own, group.subject).*target = totals.exclusive;
                }
                const std::vector<std::int64_t> sums = subtreeSums(rows);
                for (std::size_t place = 0; place < sums.size(); ++place)
                    sumsOf(functions[place].withChildren, group.subject).*target = sums[place];
            }
        }
        bool areAllKnown = true;
        for (KernelFunction &function : functions)
            areAllKnown = completeGroups(function.own) && areAllKnown;
        const std::vector<PathProfile> times = paths(0);
        const std::vector<Time> inTree = subtreeSums(times);
        const auto rounding = static_cast<Time>(times.size());
        for (std::size_t place = 0; place < functions.size(); ++place) {
            auto &[name, own, withChildren] = functions[place];
            if (areAllKnown && withChildren.time && withChildren.time <= saturatingAdd(inTree[place], rounding))
                continue;
            const KernelSplit same = withChildren.time && withChildren.time <= own.time ? own : KernelSplit();
            withChildren.all = same.all;
            withChildren.groups = same.groups;
        }
    }

    // A group without a row did not run, if the others account for all the kernel's time. False if any stays unknown.
    static bool completeGroups(KernelSplit &split)
    {
        constexpr Time rounding = 1000;
        Time accounted = rounding;
        for (const KernelSums &group : split.groups)
            accounted = saturatingAdd(accounted, group.exclusive.value_or(0));
        for (KernelSums &group : split.groups) {
            if (!group.exclusive && split.all.exclusive && split.all.exclusive <= accounted)
                group = {0, 0, 0};
        }
        return std::ranges::all_of(split.groups, [](const KernelSums &group) { return group.exclusive.has_value(); });
    }

    const Trace &m_trace;
    const StoredProfile &m_stored;
    LaneId m_lane;
};

KernelProfile storedKernelProfile(const Trace &trace, const Scope &scope, const std::stop_token &stop)
{
    const StoredProfile *stored = trace.storedProfile.get();
    if (stored->kernelGroups.empty() && stored->kernelSymbols.empty())
        return {};
    KernelProfile profile{.hasGroups = !stored->kernelGroups.empty()};
    for (const KernelMetrics &symbol : stored->kernelSymbols)
        profile.symbols.push_back(symbol.subject);

    tbb::enumerable_thread_specific<std::map<NameId, KernelFunction>> threads;
    tbb::parallel_for(std::size_t{0}, scope.lanes.size(), [&](std::size_t index) {
        throwIfStopped(stop);
        const StoredKernelLane lane(trace, scope.lanes[index]);
        for (const KernelFunction &function : lane.functions)
            addFunction(threads.local(), function);
    });
    std::map<NameId, KernelFunction> sums;
    for (const KernelFunction &function : threads | std::views::join | std::views::values)
        addFunction(sums, function);
    std::ranges::move(sums | std::views::values, std::back_inserter(profile.functions));
    return profile;
}

} // namespace

std::string_view kernelGroupName(KernelGroup group)
{
    return kernelGroupWords[static_cast<std::size_t>(group)].first;
}

std::string_view kernelGroupMeaning(KernelGroup group)
{
    return kernelGroupWords[static_cast<std::size_t>(group)].second;
}

std::optional<KernelGroup> kernelGroupNamed(std::string_view name)
{
    const auto *group = std::ranges::find(kernelGroupWords, name, [](const auto &words) { return words.first; });
    return group == kernelGroupWords.end() ? std::nullopt
                                           : std::optional(static_cast<KernelGroup>(group - kernelGroupWords.begin()));
}

void KernelSums::add(const KernelSums &other)
{
    *this = {sumIfKnown(calls, other.calls), sumIfKnown(inclusive, other.inclusive),
             sumIfKnown(exclusive, other.exclusive)};
}

std::optional<Time> KernelSplit::userTime() const
{
    const std::optional<Time> inKernel = kernelTime();
    return time && inKernel ? std::optional(std::max<Time>(*time - *inKernel, 0)) : std::nullopt;
}

const KernelSums *KernelSplit::sumsOfRoutine(NameId name) const
{
    const auto found = std::ranges::lower_bound(routines, name, {}, &KernelRoutine::name);
    return found != routines.end() && found->name == name ? &found->sums : nullptr;
}

void KernelSplit::add(const KernelSplit &other)
{
    time = sumIfKnown(time, other.time);
    all.add(other.all);
    preempted.add(other.preempted);
    for (std::size_t group = 0; group < kernelGroupCount; ++group)
        groups[group].add(other.groups[group]);
    for (std::size_t symbol = 0; symbol < symbols.size(); ++symbol)
        symbols[symbol].add(other.symbols[symbol]);
    for (const KernelRoutine &routine : other.routines) {
        const auto place = std::ranges::lower_bound(routines, routine.name, {}, &KernelRoutine::name);
        if (place != routines.end() && place->name == routine.name)
            place->sums.add(routine.sums);
        else
            routines.insert(place, routine);
    }
}

UserFunctions userFunctionsOf(const Trace &trace, MetricId metric)
{
    return metricsOf(trace)[metric].basis == Metric::Basis::Samples ? UserFunctions::Sampled : UserFunctions::Own;
}

KernelProfile kernelProfile(const Trace &trace, const Scope &scope, const std::stop_token &stop,
                            UserFunctions functions)
{
    return trace.storedProfile ? storedKernelProfile(trace, scope, stop)
                               : recordedKernelProfile(trace, scope, functions, stop);
}

} // namespace wideshot
