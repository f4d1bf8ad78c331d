#include "model/analysis/diagnosis/rules.h"
#include "model/metric.h"
#include "model/text.h"

#include <fmt/format.h>

// The sentences above the findings. They never claim more than the run shows.
namespace wideshot {

namespace {

constexpr double healthyEfficiency = 0.9;
// Of all the time: a smaller loss is not worth a sentence.
constexpr double leastMentionedShare = 0.05;

std::string percentOf(const Division &division, Time time)
{
    return formatShare(division.share(time));
}

std::string whereTimeGoes(const Investigation &run)
{
    std::vector<NameProfile> names = profileByName(run.trace, run.profile);
    const auto exclusive = [](const NameProfile &row) { return row.totals.exclusive; };
    const auto last = names.begin() + std::min<std::ptrdiff_t>(3, std::ssize(names));
    std::ranges::partial_sort(names, last, std::greater(), exclusive);
    std::vector<std::string> parts;
    for (const NameProfile &row : std::span(names.begin(), last)) {
        if (exclusive(row) > 0 && (parts.empty() || exclusive(row) > exclusive(names.front()) / 20))
            parts.push_back(
                fmt::format("{} ({})", quotable(run.trace.names[row.name].text), formatDuration(exclusive(row))));
    }
    return parts.empty() ? "" : fmt::format(" The most time goes to {}.", fmt::join(parts, ", then "));
}

std::string deviceVerdict(const Investigation &run, const Division &division)
{
    const bool isOne = run.breakdown->intervals()[run.devices.value_or(0)].memberCount == 1;
    const Time communication = division[TimePart::Communication] + division[TimePart::Waiting];
    const std::string shares = fmt::format(
        "{} for {} of the time, {} or {} for {}, and {} idle for {}.", isOne ? "The GPU computes" : "The GPUs compute",
        formatShare(division.efficiency()), isOne ? "copies" : "copy", isOne ? "communicates" : "communicate",
        percentOf(division, communication), isOne ? "is" : "are", percentOf(division, division[TimePart::Idle]));
    if (division.efficiency() >= healthyEfficiency)
        return shares;
    return fmt::format("{} What holds {} up is not diagnosed.", shares, isOne ? "it" : "them");
}

// "in MPI_Send", if one name holds most of the communication that is left.
std::string placeOfTransfers(const Investigation &run)
{
    const Time left = run.unexplained[TimePart::Communication];
    if (run.trace.storedBreakdown) {
        const auto operations = run.breakdown->details(run.program.value_or(0), run.stop).operations;
        const auto *const most = std::ranges::max_element(operations, {}, &OperationFigures::communication);
        const auto kind = static_cast<OperationKind>(most - operations.begin());
        const Time all = run.division[TimePart::Communication] + run.division[TimePart::Waiting];
        return most->communication > all / 2 ? fmt::format(", mostly in {} operations", operationKindName(kind)) : "";
    }
    const auto most = std::ranges::max_element(run.transfers, {}, [](const auto &entry) { return entry.second; });
    if (most == run.transfers.end() || most->second <= 0)
        return {};
    return fmt::format(", {} in {}", most->second > left / 2 ? "mostly" : "the largest part",
                       run.phraseOf(most->first));
}

std::string describeLoss(const Investigation &run, TimePart part)
{
    const std::string share = percentOf(run.division, run.unexplained[part]);
    switch (part) {
    case TimePart::Communication:
        if (run.knowsAllWaits() || run.trace.storedBreakdown)
            return fmt::format("{} in communication that no wait explains{}", share, placeOfTransfers(run));
        return fmt::format("{} in communication{}, of which it is unknown how much is waiting", share,
                           placeOfTransfers(run));
    case TimePart::Waiting:
        if (!run.hasPeers || !run.trace.hasTimeAxis())
            return share + " in waits";
        return share + (run.delayOf(std::not_fn(&Delay::isProductive)) > run.unexplained[part] / 2
                            ? " in waits for ranks that were still communicating"
                            : " in waits that have no single cause");
    case TimePart::Insufficient:
        return share + (run.trace.storedBreakdown ? " in repeated work" : " while workers stand by");
    default:
        return share + " idle, as lanes begin or end at different times";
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
    if (!run.trustsClocks)
        return fmt::format("The clocks of the ranks disagree, so the waiting and idle times are not to be trusted, and "
                           "only durations were compared. {} of the time is in communication calls.",
                           percentOf(division, division[TimePart::Communication] + division[TimePart::Waiting]));
    if (run.findings.empty() && division.efficiency() >= healthyEfficiency)
        return fmt::format("{}: {} of the time is productive{}.", rest.empty() ? "Nothing is wrong" : "Little is wrong",
                           formatShare(division.efficiency()), rest.empty() ? "" : ", with " + rest);
    if (run.findings.empty())
        return fmt::format("{} of the time is lost, and no cause stands out: {}.{}", lost, rest, steady);
    return fmt::format("{}{} of the time is lost.{}{}", division.efficiency() >= healthyEfficiency ? "Only " : "", lost,
                       steady, rest.empty() ? "" : fmt::format(" Besides the findings: {}.", rest));
}

} // namespace

std::string verdictOf(const Investigation &run, const Diagnosis &diagnosis)
{
    if (!hasTimes(run.trace))
        return "The run holds no times, so it cannot tell where time was lost.";
    if (!diagnosis.division)
        return "No thread or GPU spends any time in a state here, so there is no time to divide.";
    if (run.devices)
        return deviceVerdict(run, *diagnosis.division);
    if (run.breakdown->intervals()[run.program.value_or(0)].memberCount == 1) {
        const Time lost = run.division.lost();
        if (run.division.share(lost) >= leastMentionedShare && run.trace.lanes.size() > 1)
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
    return fmt::format("These lanes are not the ranks of one MPI or OpenMP program, so who holds up whom is not "
                       "diagnosed, and a thread that sleeps looks productive.{}{}",
                       rest.empty() ? "" : fmt::format(" What is seen to be lost: {}.", rest), whereTimeGoes(run));
}

} // namespace wideshot
