#include "model/analysis/causes/wait_knowledge.h"
#include "model/analysis/diagnosis/delays.h"
#include "model/analysis/diagnosis/verdict_words.h"
#include "model/analysis/profile_cells.h"
#include "model/metric.h"
#include "model/stored_profile.h"
#include "model/text.h"
#include "model/thread_lanes.h"

#include <fmt/format.h>

// The sentences above the findings. They never claim more than the run shows.
namespace wideshot {

namespace {

constexpr double healthyEfficiency = 0.9;

NamedTimes timesOfChildren(const Investigation &run, std::optional<IntervalId> parent)
{
    NamedTimes times;
    for (const Interval &interval : run.breakdown->intervals()) {
        const Division division = divisionOf(interval);
        if (interval.parent == parent)
            times.emplace_back(division.total() - division[TimePart::Idle], interval.name);
    }
    return times;
}

// Between its samples, a thread seems to be at work outside every function.
std::string unsampledRemark(const Investigation &run)
{
    if (run.threads.empty() || run.trace.lanes[run.threads.front()].kind != LaneKind::Sampled)
        return {};
    Time unsampled = run.division.total() - run.division[TimePart::Idle];
    for (const PathProfile &row : run.profile)
        unsampled -= row.totals.exclusive;
    // With a Kernel lane, the verdict says what that time was.
    if (run.division.share(unsampled) < leastMentionedShare ||
        companionOf(run.trace, run.threads.front(), LaneKind::Kernel))
        return {};
    return fmt::format(" No sample covers {} of the time, as when a thread sleeps or waits for a CPU.",
                       percentOf(run.division, unsampled));
}

std::string verdictWithoutFunctions(const Investigation &run)
{
    const std::optional<std::string> advice = adviceOnFunctions(run.trace);
    const std::string kernel = kernelRemark(run);
    if (!advice && kernel.empty())
        return "No thread or GPU spends any time in a state here, so there is no time to divide.";
    return fmt::format("{} {}.{}{}", run.trace.isGrowing ? "So far the run has taken" : "The run took",
                       formatDuration(run.trace.duration), kernel, advice ? ' ' + *advice : "");
}

std::string whereTimeGoes(const Investigation &run)
{
    NamedTimes times = run.trace.storedBreakdown ? timesOfChildren(run, run.program) : NamedTimes();
    for (const NameProfile &row : profileByName(run.trace, run.profile))
        times.emplace_back(row.totals.exclusive, run.trace.names[row.name].text);
    return listLongest(run.trace.storedBreakdown ? "The longest of its intervals is" : "The most time goes to",
                       std::move(times)) +
           unsampledRemark(run);
}

std::string describeStoredTransfers(const Investigation &run)
{
    const auto operations = run.breakdown->details(run.program.value_or(0), run.stop).operations;
    const auto *const most = std::ranges::max_element(operations, {}, &OperationFigures::communication);
    const Time all = run.division[TimePart::Communication] + run.division[TimePart::Waiting];
    const std::string place =
        fmt::format(", {} in {} operations", most->communication > all / 2 ? "mostly" : "the largest part",
                    operationKindName(static_cast<OperationKind>(most - operations.begin())));
    return "communication that no measured wait explains" + (most->communication > 0 ? place : "");
}

// The communication that is left, and where it is.
std::string describeTransfers(const Investigation &run)
{
    if (run.trace.storedBreakdown)
        return describeStoredTransfers(run);
    const auto most = std::ranges::max_element(run.transfers, {}, [](const auto &entry) { return entry.second; });
    if (most == run.transfers.end())
        return "communication";
    const bool isMost = most->second > run.unexplained[TimePart::Communication] / 2;
    const std::string place =
        fmt::format("{} in {}", isMost ? "mostly" : "the largest part", run.phraseOf(most->first));
    const Name &name = run.trace.names[most->first];
    if (isMost && name.category == Category::Synchronization && !roleOf(name).isMpi)
        return "calls that wait for others, " + place;
    return run.knowsAllWaits() ? "communication that no wait explains, " + place
                               : fmt::format("communication, {}, with an unknown amount of waiting in it", place);
}

std::string describeWaits(const Investigation &run)
{
    if (!run.hasPeers || !run.isTraced)
        return run.hasPeers ? "waits that the totals do not explain" : "waits";
    const Time left = run.unexplained[TimePart::Waiting];
    if (run.delayOf([&](const Delay &delay) { return !run.isProductive(delay.path); }) > left / 2)
        return "waits for ranks that were themselves communicating or waiting";
    const std::vector<DelaySum> byLane = sumDelaysBy(run, std::mem_fn(&Delay::lane));
    if (!byLane.empty() && ratioOf(byLane.front().cost, left) > 2.0 / 3)
        return "waits, most of which go back to " + run.labelOf(byLane.front().key);
    return "waits that have no single cause";
}

std::string describeIdleTime(const Investigation &run)
{
    if (isCutShort(run.trace))
        return "or missing from a file that is damaged";
    if (const auto idle = std::ranges::find(run.trace.names, Category::Idle, &Name::category);
        idle != run.trace.names.end() && !run.devices)
        return fmt::format("in states such as {}, or as lanes begin or end at different times",
                           run.phraseOf(static_cast<NameId>(idle - run.trace.names.begin())));
    if (run.trace.storedProfile)
        return "as some lanes have less measured time than the longest";
    const bool nothingTiesClocks = run.trace.messageCount == 0 && run.trace.collectives.empty();
    const bool mayBeClocks = run.isTraced && run.hasPeers && (nothingTiesClocks || hasClockViolations(run.trace));
    return fmt::format("as lanes begin or end at different times{}", mayBeClocks ? " or their clocks differ" : "");
}

std::string describeLoss(const Investigation &run, TimePart part)
{
    const std::string share = percentOf(run.division, run.unexplained[part]);
    switch (part) {
    case TimePart::Communication:
        return share + " in " + describeTransfers(run);
    case TimePart::Waiting:
        return share + " in " + describeWaits(run);
    case TimePart::Insufficient:
        return share + (run.trace.storedBreakdown ? " in repeated work" : " while workers stand by");
    default:
        return share + " idle, " + describeIdleTime(run);
    }
}

// The large losses that no finding has claimed; without findings, at least the largest.
std::string describeRest(const Investigation &run)
{
    std::vector<TimePart> parts(timeParts.begin() + 1, timeParts.end());
    std::ranges::stable_sort(parts, std::greater(), [&](TimePart part) { return run.unexplained[part]; });
    std::vector<std::string> losses;
    for (const TimePart part : parts) {
        const bool isOwed = losses.empty() && run.findings.empty() && run.division.efficiency() < healthyEfficiency;
        if (isOwed || run.division.share(run.unexplained[part]) >= leastMentionedShare)
            losses.push_back(describeLoss(run, part));
    }
    return fmt::format("{}", fmt::join(losses, "; "));
}

std::string steadyStateRemark(const Diagnosis &diagnosis, const Division &whole)
{
    if (!diagnosis.steadyState || diagnosis.steadyState->efficiency() < healthyEfficiency ||
        diagnosis.steadyState->share(diagnosis.steadyState->lost()) > whole.share(whole.lost()) / 4 ||
        whole.share(whole.lost()) < leastMentionedShare)
        return {};
    return fmt::format(" The steady state is {} efficient, so the loss is in what comes before or after it.",
                       formatShare(diagnosis.steadyState->efficiency()));
}

std::string parallelVerdict(const Investigation &run, const Diagnosis &diagnosis)
{
    const Division &division = run.division;
    const std::string lost = percentOf(division, division.lost());
    const std::string rest = describeRest(run);
    const std::string steady = steadyStateRemark(diagnosis, division);
    if (run.isTraced && isCutShort(run.trace) && division.share(division[TimePart::Idle]) >= leastMentionedShare)
        return fmt::format("A part of the run could not be read, so less may be lost than the {} that it seems{}.",
                           lost, rest.empty() ? "" : ": " + rest);
    if (!run.trustsClocks)
        return fmt::format(
            "Many calls end before their partners begin, as when clocks disagree. So the waiting and idle times are "
            "not to be trusted, and only durations were compared. {} of the time is in communication calls.",
            percentOf(division, division[TimePart::Communication] + division[TimePart::Waiting]));
    if (run.findings.empty() && division.efficiency() >= healthyEfficiency)
        return fmt::format("{}: {} of the time is productive{}.", rest.empty() ? "Nothing is wrong" : "Little is wrong",
                           formatShare(division.efficiency()), rest.empty() ? "" : ", with " + rest);
    if (run.findings.empty())
        return fmt::format("{} of the time is lost, and no cause stands out: {}.{}", lost, rest, steady);
    return fmt::format("{}{} of the time is lost.{}{}", division.efficiency() >= healthyEfficiency ? "Only " : "", lost,
                       steady, rest.empty() ? "" : fmt::format(" Besides the findings: {}.", rest));
}

std::string programVerdict(const Investigation &run, const Diagnosis &diagnosis)
{
    if (run.breakdown->intervals()[run.program.value_or(0)].memberCount == 1) {
        const Time lost = run.division.lost();
        if (run.division.share(lost) >= leastMentionedShare && !run.roles.isOfPyTorch &&
            threadsOf(run.trace, run.trace.wholeScope().lanes).size() > 1)
            return parallelVerdict(run, diagnosis);
        return fmt::format(
            "Only one lane is at work here, so no time is lost to imbalance{}.{}",
            run.division.share(lost) < leastMentionedShare
                ? ""
                : fmt::format(", but {} is spent in calls that communicate or wait", percentOf(run.division, lost)),
            whereTimeGoes(run));
    }
    const bool showsCooperation = run.hasPeers || run.division.knowsInsufficient;
    if (showsCooperation)
        return parallelVerdict(run, diagnosis);
    const std::string rest = describeRest(run);
    if (run.roles.isOfPyTorch)
        return fmt::format("No collective ties these processes together, so who holds up whom is unknown.{}{}",
                           rest.empty() ? "" : fmt::format(" What is seen to be lost: {}.", rest), whereTimeGoes(run));
    return fmt::format("Who holds up whom is diagnosed for MPI ranks, and not for threads such as these; one that "
                       "sleeps looks productive.{}{}",
                       rest.empty() ? "" : fmt::format(" What is seen to be lost: {}.", rest), whereTimeGoes(run));
}

} // namespace

std::string percentOf(const Division &division, Time time)
{
    return formatShare(division.share(time));
}

std::string listLongest(std::string_view lead, NamedTimes times)
{
    const auto last = times.begin() + std::min<std::ptrdiff_t>(3, std::ssize(times));
    std::ranges::partial_sort(times, last, std::greater());
    std::vector<std::string> parts;
    for (const auto &[time, name] : std::span(times.begin(), last)) {
        if (time > times.front().first / 20)
            parts.push_back(fmt::format("{} ({})", quotable(name), formatDuration(time)));
    }
    return parts.empty() ? "" : fmt::format(" {} {}.", lead, fmt::join(parts, ", then "));
}

std::string verdictOf(const Investigation &run, const Diagnosis &diagnosis)
{
    if (!knowsNesting(run.trace))
        return "The profile does not say which regions lie in others, so it cannot tell where time was lost.";
    if (!hasTimes(run.trace))
        return "The run holds no times, so it cannot tell where time was lost.";
    if (!diagnosis.division)
        return verdictWithoutFunctions(run);
    if (run.devices)
        return deviceVerdict(run, *diagnosis.division);
    if (drivesUnseenGpus(run.trace) && !run.hasPeers)
        return "Only the host was recorded, so how well the GPUs are used is unknown." + whereTimeGoes(run);
    // Ranks and teams sleep in the calls that wait for each other, which the division has as such.
    const bool cooperates = run.hasPeers || run.division.knowsInsufficient;
    return programVerdict(run, diagnosis) + (cooperates ? preemptionRemark(run) : kernelRemark(run));
}

} // namespace wideshot
