#include "model/analysis/steps/step_pattern.h"

#include "model/analysis/diagnosis/investigation.h"
#include "model/build/sorting.h"
#include "model/memo.h"
#include "model/progress.h"
#include "model/text.h"

#include <fmt/format.h>
#include <oneapi/tbb/parallel_for.h>
#include <re2/re2.h>

#include <numeric>

namespace wideshot {

namespace {

constexpr std::size_t threadsSampled = 64;
constexpr std::uint64_t leastSteps = 3;
constexpr Time burstFactor = 20;
// Of a thread's time.
constexpr double leastStepCoverage = 0.4;
constexpr double leastSiblingCoverage = 0.001;

// How a call path occurs on the sampled threads.
struct Recurrence
{
    PathId path = rootPath;
    std::vector<Time> counts; // of calls, on each thread that has any
    double coverage = 0;      // summed over those
    LaneId lane = 0;          // the first of them

    [[nodiscard]] Time usualCount() const { return medianOf(counts); }
    [[nodiscard]] double meanCoverage() const { return coverage / static_cast<double>(counts.size()); }
};

// Of periods between calls: where nearly all the time lies in a few, those that the other calls only split up.
std::vector<bool> burstsAmong(std::span<const StepWindow> periods)
{
    std::vector<Time> lengths;
    for (const StepWindow &period : periods)
        lengths.push_back(period.range.length());
    const Time mean = (periods.back().range.end - periods.front().range.begin) / std::ssize(periods);
    std::vector<bool> isShort;
    isShort.reserve(lengths.size());
    for (const Time length : lengths)
        isShort.push_back(length < mean);
    const bool hasBursts = medianOf(std::move(lengths)) < mean / burstFactor &&
                           std::ranges::count(isShort, false) >= static_cast<Time>(leastSteps);
    return hasBursts ? isShort : std::vector<bool>();
}

std::optional<std::pair<std::string, std::int64_t>> stemAndNumberOf(const std::string &name)
{
    static const RE2 numbered(R"((.*[^\d:.@])(\d{1,15}))");
    std::pair<std::string, std::int64_t> parts;
    const bool isNumbered = !name.empty() && std::isdigit(static_cast<unsigned char>(name.back())) != 0 &&
                            RE2::FullMatch(name, numbered, &parts.first, &parts.second);
    return isNumbered ? std::optional(parts) : std::nullopt;
}

// PyTorch's, which need no search.
std::optional<StepPattern> profilerSteps(const Trace &trace)
{
    NameSet names(trace.names.size());
    for (NameId name = 0; name < names.size(); ++name)
        names[name] = isProfilerStep(trace.names[name].text) && stemAndNumberOf(trace.names[name].text);
    if (std::ranges::count(names, true) == 0)
        return std::nullopt;
    StepPattern pattern = stepPatternOfNames(trace, names);
    for (auto &[path, number] : pattern.markers)
        number = stemAndNumberOf(trace.nameOfPath(path).text)->second;
    pattern.isNumbered = true;
    pattern.phrase = fmt::format("of {}", anyProfilerStep);
    return pattern.markers.empty() ? std::nullopt : std::optional(pattern);
}

class PatternFinder
{
public:
    PatternFinder(const Trace &trace, const std::stop_token &stop) : m_trace(trace), m_roles(rolesOf(trace))
    {
        const std::vector<LaneId> lanes = sampleThreads();
        m_span = spanOf(lanes);
        std::vector<std::vector<PathProfile>> profiles(lanes.size());
        tbb::parallel_for(std::size_t{0}, lanes.size(), [&](std::size_t index) {
            throwIfStopped(stop);
            profiles[index] = profileOfStacks(trace, {&trace.lanes[lanes[index]].firstStack, 1}, trace.range());
        });
        for (std::size_t index = 0; index < lanes.size(); ++index) {
            for (const PathProfile &row : profiles[index]) {
                Recurrence &recurrence =
                    m_paths.try_emplace(row.path, Recurrence{.path = row.path, .lane = lanes[index]}).first->second;
                recurrence.counts.push_back(static_cast<Time>(row.totals.whole.calls));
                recurrence.coverage += ratioOf(row.totals.inclusive, m_span);
            }
        }
    }

    [[nodiscard]] StepPattern find() const
    {
        if (std::optional<StepPattern> pattern = numberedNames())
            return *pattern;
        if (const Recurrence *repeated = outermostRepeated())
            return loopAround(*repeated);
        if (const Recurrence *call = repeatedCall()) {
            NameSet names(m_trace.names.size());
            names[m_trace.paths[call->path].name] = true;
            StepPattern pattern = stepPatternOfNames(m_trace, names);
            pattern.endsSteps = true;
            pattern.isPassedOver = burstsAmong(stepWindows(m_trace, pattern, call->lane));
            pattern.phrase =
                (pattern.isPassedOver.empty() ? "that end with " : "that end with a burst of ") + nameOf(call->path);
            return pattern;
        }
        return {};
    }

private:
    // Not the run's duration, which a log of counters or another source may lengthen.
    [[nodiscard]] Time spanOf(std::span<const LaneId> lanes) const
    {
        Time first = m_trace.duration;
        Time last = 0;
        for (const LaneId lane : lanes) {
            if (const Stack &stack = m_trace.stacks[m_trace.lanes[lane].firstStack]; stack.eventCount() > 0) {
                first = std::min<Time>(first, stack.times.front());
                last = std::max<Time>(last, stack.times.back());
            }
        }
        return std::max<Time>(last - first, 1);
    }

    // All the threads of some processes, evenly spread.
    std::vector<LaneId> sampleThreads()
    {
        std::vector<LaneId> lanes;
        const std::size_t stride = (m_trace.processes.size() / threadsSampled) | 1;
        for (std::size_t process = 0; process < m_trace.processes.size(); process += stride) {
            const std::size_t before = lanes.size();
            for (const LaneId lane : m_trace.processes[process].lanes()) {
                // Runs of samples are no calls, and so no steps.
                if (m_roles.lanes[lane] == LaneRole::Thread && m_trace.lanes[lane].kind != LaneKind::Sampled &&
                    lanes.size() < before + threadsSampled)
                    lanes.push_back(lane);
            }
            m_processCount += lanes.size() > before ? 1 : 0;
        }
        return lanes;
    }

    [[nodiscard]] std::string nameOf(PathId path) const { return quotable(m_trace.nameOfPath(path).text); }

    // On most ranks, and equally often on most of those: the k-th call of one then goes with the k-th of another.
    [[nodiscard]] bool repeatsInStep(const Recurrence &recurrence) const
    {
        if (2 * recurrence.counts.size() <= m_processCount)
            return false;
        const Time usual = recurrence.usualCount();
        const auto alike =
            std::ranges::count_if(recurrence.counts, [&](Time count) { return std::abs(count - usual) <= 1; });
        return usual >= static_cast<Time>(leastSteps) && 2 * alike > std::ssize(recurrence.counts);
    }

    [[nodiscard]] std::optional<StepPattern> numberedNames() const
    {
        std::map<std::string, std::pair<StepPattern, double>> byStem; // with its coverage
        for (const auto &[path, recurrence] : m_paths) {
            const std::string &name = m_trace.nameOfPath(path).text;
            if (const auto parts = stemAndNumberOf(name); parts && recurrence.usualCount() == 1) {
                auto &[pattern, coverage] = byStem[parts->first];
                pattern.markers[path] = parts->second;
                coverage += recurrence.coverage / static_cast<double>(m_processCount);
            }
        }
        std::optional<StepPattern> best;
        double toBeat = leastStepCoverage;
        for (auto &[stem, entry] : byStem) {
            auto &[pattern, coverage] = entry;
            const double rank = isSeries(pattern) ? coverage : 0;
            if (rank > toBeat) {
                toBeat = rank;
                best = std::move(pattern);
                best->isNumbered = true;
                best->phrase = fmt::format("of {}N", quotable(stem));
            }
        }
        if (best)
            addUnsampledNumbers(*best);
        return best;
    }

    // The ranks that were not sampled may have other steps.
    void addUnsampledNumbers(StepPattern &pattern) const
    {
        const std::string stem = stemAndNumberOf(m_trace.nameOfPath(pattern.markers.begin()->first).text)->first;
        for (PathId path = rootPath + 1; path < m_trace.paths.size(); ++path) {
            const std::string &name = m_trace.nameOfPath(path).text;
            const bool isCandidate = name.starts_with(stem) && !m_paths.contains(path) &&
                                     !pattern.markers.contains(m_trace.paths[path].parent);
            if (const auto parts = isCandidate ? stemAndNumberOf(name) : std::nullopt; parts && parts->first == stem)
                pattern.markers[path] = parts->second;
        }
    }

    // Enough numbers at equal distances, none inside another.
    [[nodiscard]] bool isSeries(const StepPattern &pattern) const
    {
        std::vector<std::int64_t> numbers;
        for (const auto &[path, number] : pattern.markers) {
            if (pattern.markers.contains(m_trace.paths[path].parent))
                return false;
            numbers.push_back(number);
        }
        std::ranges::sort(numbers);
        const auto isUneven = [&](std::int64_t a, std::int64_t b) {
            return a == b || b - a != numbers[1] - numbers[0];
        };
        return numbers.size() >= leastSteps && std::ranges::adjacent_find(numbers, isUneven) == numbers.end();
    }

    // The greatest by `rankOf` of the paths that repeat and have one.
    template <typename RankOf>
    [[nodiscard]] const Recurrence *bestRepeated(RankOf &&rankOf) const
    {
        const Recurrence *best = nullptr;
        decltype(rankOf(*best)) bestRank;
        for (const auto &[path, recurrence] : m_paths) {
            if (const auto rank = rankOf(recurrence); rank > bestRank && repeatsInStep(recurrence)) {
                best = &recurrence;
                bestRank = rank;
            }
        }
        return best;
    }

    [[nodiscard]] const Recurrence *outermostRepeated() const
    {
        return bestRepeated([&](const Recurrence &each) {
            const PathRole &role = m_roles.paths[each.path];
            const bool isFit = role.timeClass == TimeClass::Computation && each.meanCoverage() >= leastStepCoverage;
            const std::pair rank(-static_cast<std::int64_t>(m_trace.paths[each.path].length), each.coverage);
            return isFit ? std::optional(rank) : std::nullopt;
        });
    }

    // The collective that goes on for longest; without any, the rarest call that completes a message.
    [[nodiscard]] const Recurrence *repeatedCall() const
    {
        return bestRepeated([&](const Recurrence &each) -> std::optional<std::tuple<bool, int, Time>> {
            const PathRole &role = m_roles.paths[each.path];
            const bool isCollective = m_trace.nameOfPath(each.path).collective.has_value();
            if (role.call != each.path || !(isCollective || (role.canReceive && !role.isTest)) ||
                each.usualCount() <= static_cast<Time>(leastSteps))
                return std::nullopt;
            const std::vector<StepWindow> calls = stepWindows(m_trace, {.markers = {{each.path, 0}}}, each.lane);
            const double coverage = ratioOf(calls.back().range.end - calls.front().range.end, m_span);
            if (coverage < leastStepCoverage)
                return std::nullopt;
            return std::tuple(isCollective, static_cast<int>(coverage * 5),
                              isCollective ? each.usualCount() : -each.usualCount());
        });
    }

    // If others repeat beside the path, the loop has no state of its own, and the last of them ends each step.
    [[nodiscard]] StepPattern loopAround(const Recurrence &repeated) const
    {
        const PathId parent = m_trace.paths[repeated.path].parent;
        const Time count = repeated.usualCount();
        StepPattern pattern{.markers = {{repeated.path, 0}}, .phrase = "of " + nameOf(repeated.path)};
        absl::flat_hash_set<PathId> oncePerStep;
        double besides = -repeated.meanCoverage();
        for (const auto &[path, each] : m_paths) {
            if (m_trace.paths[path].parent != parent || each.usualCount() < count - 1)
                continue;
            pattern.body.insert(path);
            besides += each.meanCoverage();
            if (each.usualCount() == count && each.counts.size() == repeated.counts.size() &&
                std::ranges::count(each.counts, count) >= std::ranges::count(repeated.counts, count))
                oncePerStep.insert(path);
        }
        if (besides < leastSiblingCoverage)
            return pattern;
        const Stack &stack = m_trace.stacks[m_trace.lanes[repeated.lane].firstStack];
        std::size_t position = stack.eventCount() - 1;
        while (!oncePerStep.contains(stack.pathOf(position)))
            --position;
        const PathId last = stack.pathOf(position);
        pattern.markers = {{last, 0}};
        pattern.endsSteps = true;
        pattern.phrase = parent == rootPath ? "that end with " + nameOf(last) : "in " + nameOf(parent);
        return pattern;
    }

    const Trace &m_trace;
    const Roles &m_roles;
    std::map<PathId, Recurrence> m_paths;
    Time m_span = 1;                // from the sampled threads' first event to their last
    std::size_t m_processCount = 0; // of those sampled, the ones with a thread
};

} // namespace

std::string StepPattern::extent(std::size_t count) const
{
    return fmt::format("{} {}", formatCountOf(count, "step"), phrase);
}

const StepPattern &stepPatternOf(const Trace &trace, const std::stop_token &stop)
{
    return trace.memo->get<StepPattern>(stop, [&] {
        if (trace.stateCount == 0)
            return StepPattern();
        std::optional<StepPattern> pattern = profilerSteps(trace);
        return pattern ? std::move(*pattern) : PatternFinder(trace, stop).find();
    });
}

StepPattern stepPatternOfNames(const Trace &trace, const NameSet &names)
{
    StepPattern pattern;
    absl::flat_hash_set<NameId> used;
    std::vector<bool> isInside(trace.paths.size());
    for (PathId path = rootPath + 1; path < trace.paths.size(); ++path) {
        const Path &each = trace.paths[path];
        isInside[path] = isInside[each.parent] || names[each.name];
        if (names[each.name] && !isInside[each.parent]) {
            pattern.markers[path] = 0;
            used.insert(each.name);
        }
    }
    pattern.phrase =
        "of " + (used.size() == 1 ? quotable(trace.names[*used.begin()].text) : formatCountOf(used.size(), "name"));
    return pattern;
}

} // namespace wideshot
