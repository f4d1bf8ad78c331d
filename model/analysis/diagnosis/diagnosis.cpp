#include "model/analysis/diagnosis/diagnosis.h"

#include "model/analysis/diagnosis/delays.h"
#include "model/analysis/diagnosis/rules.h"
#include "model/analysis/steps/step_pattern.h"
#include "model/metric.h"
#include "model/pattern.h"
#include "model/progress.h"
#include "model/text.h"

#include <fmt/format.h>

namespace wideshot {

namespace {

struct FindingWords
{
    std::string_view key, title, help;
};

const FindingWords &wordsOfFinding(FindingKind kind)
{
    static constexpr std::array<FindingWords, 9> words{{
        {"late_start", "Late start", "A rank began later than the others, which then had to wait for it."},
        {"straggler", "Straggler",
         "One rank, or a few, again and again take longer than the rest, which wait for them."},
        {"imbalance", "Imbalance",
         "Uneven work makes the threads of a team wait for each other, or ranks of which no one is always to blame."},
        {"stalled_message", "Stalled message",
         "A message that had been sent and asked for did not move until its sender called MPI again."},
        {"serial_region", "Serial region",
         "Work that is not shared out: workers stand by, or all processors repeat it."},
        {"long_tail", "Long tail", "A few calls of an MPI function take far longer than the rest, and hold much time."},
        {"startup", "Start-up", "The time that MPI takes to start."},
        {"host_bound", "Host-bound", "A GPU has nothing to run, because its host has not yet launched the next work."},
        {"blocking_sync", "Blocking call",
         "One call that synchronizes or copies blocks the host for long, and no recorded work of the GPU explains it."},
    }};
    return words[static_cast<std::size_t>(kind)];
}

std::string extentOf(const Investigation &run, const Interval &root)
{
    const bool areRanks = run.hasPeers && root.memberCount == run.ranks.size();
    const std::string_view noun = run.devices                 ? "GPU"
                                  : run.trace.storedBreakdown ? "processor"
                                  : areRanks                  ? "rank"
                                                              : "thread";
    return fmt::format("{} × {}", formatCountOf(root.memberCount, noun),
                       formatDuration(root.figures[Characteristic::Execution].value_or(0)));
}

// The same root of the breakdown, over the time in which all ranks are in their steps.
void addSteadyState(const std::shared_ptr<const Trace> &trace, const Investigation &run, const Interval &root,
                    Diagnosis &diagnosis)
{
    const std::optional<SteadyState> steady = steadyStateOf(*trace, run.scope, run.stop);
    if (!steady)
        return;
    const std::shared_ptr<const Breakdown> part = breakdownOf(trace, {steady->range, run.scope.lanes}, run.stop);
    for (const Interval &interval : part->intervals()) {
        if (interval.level == 0 && interval.name == root.name && divisionOf(interval).total() > 0) {
            diagnosis.steadyState = divisionOf(interval);
            diagnosis.steadyExtent = steady->extent;
            diagnosis.steadyRange = steady->range;
        }
    }
}

std::string howToNameCode(const Trace &trace)
{
    if (findMetric(trace, "sampled"))
        return "To see what the straggler's code is, look at the profile of the sampled time, by lane.";
    return trace.format() == "wsrec"
               ? "To name the straggler's code, compile it with -finstrument-functions, or record with --sample 1000."
               : "To name the straggler's code, trace the program's own functions too.";
}

std::vector<std::string> notesOfInvestigation(const Investigation &run)
{
    std::vector<std::string> notes;
    if (!run.breakdown->intervals().empty()) // or else the verdict says why
        notes = run.breakdown->notes();
    const auto lacksName = [](const Finding &each) { return each.kind == FindingKind::Straggler && each.name.empty(); };
    if (run.isTraced && std::ranges::any_of(run.findings, lacksName))
        notes.insert(notes.begin(), howToNameCode(run.trace));
    const auto offsets = run.trace.processes | std::views::transform(&Process::clockOffset);
    if (std::ranges::any_of(offsets, std::identity())) {
        const auto [lowest, highest] = std::ranges::minmax(offsets);
        notes.push_back(fmt::format("The clocks of the ranks disagreed by up to {}, and were aligned first.",
                                    formatDuration(highest - lowest)));
    }
    return notes;
}

} // namespace

std::string_view findingKindKey(FindingKind kind)
{
    return wordsOfFinding(kind).key;
}

std::string_view findingKindTitle(FindingKind kind)
{
    return wordsOfFinding(kind).title;
}

std::string_view findingKindHelp(FindingKind kind)
{
    return wordsOfFinding(kind).help;
}

Diagnosis diagnose(const std::shared_ptr<const Trace> &trace, const Scope &scope, const std::stop_token &stop)
{
    return diagnoseWith(breakdownOf(trace, scope, stop), trace, scope, stop);
}

Diagnosis diagnoseWith(std::shared_ptr<const Breakdown> breakdown, const std::shared_ptr<const Trace> &trace,
                       const Scope &scope, const std::stop_token &stop)
{
    Investigation run(trace, scope, std::move(breakdown), stop);
    Diagnosis diagnosis;
    if (const std::optional<IntervalId> id = run.devices ? run.devices : run.program) {
        const Interval &root = run.breakdown->intervals()[*id];
        diagnosis.division = divisionOf(root);
        diagnosis.extent = extentOf(run, root);
        diagnosis.root = *id;
        diagnosis.deviceTimes = run.deviceTimes;
        if (run.isTraced && (run.devices || root.memberCount > 1))
            addSteadyState(trace, run, root, diagnosis);
    }
    if (run.program) {
        for (const auto rule :
             {findStartup, findLateStart, findStalledMessages, findLongTails, findUnevenTeams, addDelaysOfSums,
              findStragglers, findImbalances, findSerialRegions, findBlockingSyncs, findHostBound}) {
            throwIfStopped(stop);
            rule(run);
        }
        for (Finding &finding : run.findings) {
            if (!run.isTraced && !finding.interval)
                finding.interval = intervalNamed(*run.breakdown, finding.name).value_or(*run.program);
            if (finding.worst) // a cut's first states begin just before it
                finding.worst->begin = std::max<Time>(finding.worst->begin, 0);
        }
    } else if (run.devices) {
        findLateDevice(run);
    }
    if (!run.trustsClocks)
        diagnosis.steadyState.reset();
    diagnosis.verdict = verdictOf(run, diagnosis);
    diagnosis.notes = notesOfInvestigation(run);
    diagnosis.findings = std::move(run.findings);
    std::ranges::stable_sort(diagnosis.findings, std::greater(), &Finding::cost);
    return diagnosis;
}

void keepFindingsAbout(const Pattern &names, Diagnosis &diagnosis)
{
    if (std::erase_if(diagnosis.findings, [&](const Finding &each) { return !names.matches(each.name); }) > 0)
        diagnosis.notes.emplace_back("The findings that --name does not match are left out.");
}

} // namespace wideshot
