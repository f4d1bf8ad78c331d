#include "app/saved_view/opening.h"

#include "app/commands/saved_view/merging.h"
#include "app/commands/saved_view/view_input.h"
#include "app/saved_view/saved_state.h"
#include "app/window/run_tab.h"
#include "loaders/loader.h"
#include "model/analysis/breakdown/breakdown.h"
#include "model/analysis/counter_derivation.h"
#include "model/derived_counters.h"
#include "model/stored_profile.h"
#include "model/text.h"

#include <fmt/format.h>

namespace wideshot {
namespace {

// The same however the paths are spelled or ordered.
std::string identityOf(const WindowRequest &request)
{
    std::set<std::string> names;
    for (const std::filesystem::path &path : request.paths) {
        std::error_code unreachable;
        const std::filesystem::path real = std::filesystem::canonical(path, unreachable);
        names.insert(unreachable ? path : real);
    }
    return fmt::format("{}", fmt::join(names, std::string_view("\0", 1)));
}

// Their times would mislead in another run, but their labels are the user's words.
void turnMarksIntoNotes(Annotations &annotations)
{
    for (const SavedMark &mark : std::exchange(annotations.marks, {})) {
        if (!mark.isKept)
            continue;
        std::string &notes = annotations.notes;
        notes += fmt::format("{}Mark in an earlier run, {}{}{}", notes.empty() || notes.ends_with('\n') ? "" : "\n",
                             mark.begin == mark.end ? "at " + formatDuration(mark.begin)
                                                    : formatRange({mark.begin, mark.end}),
                             mark.label.empty() ? "" : ": ", mark.label);
    }
    annotations.removedMarks.clear();
}

bool hasOwnAlignment(const Alignment &alignment)
{
    return alignment.clocks != Clocks::Aligned || !alignment.shifts.empty();
}

} // namespace

std::string fingerprintOf(const Trace &trace)
{
    constexpr std::size_t mostLanesRead = 8;
    if (trace.format() == "wsrec" && trace.wshotPath.empty())
        return fmt::format("recorded at {}", trace.origin / 1'000'000'000);
    constexpr std::size_t mostNamesRead = 1000;
    std::uint64_t hash = 0;
    const auto add = [&](auto number) { hash = (hash * 1'000'003) + static_cast<std::uint64_t>(number); };
    for (const Name &name : trace.names | std::views::take(mostNamesRead))
        add(nameHash(name.text));
    // Times count from each series' own start, as clocks may be aligned or not.
    const auto addSpans = [&](const Column &times) {
        add(times.isEmpty() ? 0 : times.back() - times.front());
        add(times.isEmpty() ? 0 : times[times.size() / 2] - times.front());
    };
    for (const Stack &stack : trace.stacks | std::views::take(mostLanesRead))
        addSpans(stack.times);
    for (const Counter &counter : ownTraceOf(trace).counters | std::views::take(mostLanesRead)) {
        addSpans(counter.times);
        add(counter.values.isEmpty() ? 0 : counter.values.back());
    }
    for (const StoredLane &lane :
         trace.storedProfile ? std::span(trace.storedProfile->lanes) : std::span<const StoredLane>()) {
        for (const NodeAmounts &amounts : lane.amounts | std::views::take(mostNamesRead))
            add(amounts.exclusive);
    }
    if (trace.storedBreakdown)
        add(trace.storedBreakdown->intervals().front().figures[Characteristic::Execution].value_or(0));
    return fmt::format("{} {} {} {} {} {}", trace.lanes.size(), trace.names.size(), trace.stateCount,
                       trace.instantCount, trace.sampleCount, hash);
}

void takeView(WindowRequest &request)
{
    const std::optional<std::filesystem::path> file = request.view ? std::nullopt : takeViewFile(request.paths);
    if (!file)
        return;
    request.view = std::make_shared<SavedView>(viewForRun(*file, request.paths, request.isDemo));
    request.clocks = request.view->alignment.clocks;
    request.shifts = request.view->alignment.shifts;
    request.rules = merged(std::move(request.rules), request.view->annotations.rules);
}

Opening::Opening(std::filesystem::path stateFolder, WindowRequest request, bool isAgain)
    : m_stateFolder(std::move(stateFolder)), m_request(std::move(request)), m_outcome{.isAgain = isAgain}
{
    if (isAgain)
        return;
    m_isPiped = readsPipe(m_request.paths);
    if (m_isPiped)
        return;
    m_outcome.memory = {m_stateFolder, identityOf(m_request)};
    if (!m_request.view && !m_request.scope && m_request.namePattern.empty() && !m_request.choosesClocks &&
        !hasOwnAlignment(m_request.alignment()))
        m_left = m_outcome.memory.readPlace();
    recallAnnotations();
}

void Opening::recallAnnotations()
try {
    m_written = m_outcome.memory.readAnnotations();
    m_outcome.remembered = m_written.annotations;
    m_request.rules = merged(std::move(m_request.rules), m_written.annotations.rules);
} catch (const LoadError &error) {
    m_outcome.fault =
        fmt::format("Your notes on this run cannot be read. Their file is never written over. {}", error.what());
}

bool Opening::hasGraphsToKeep() const
{
    return m_outcome.isAgain || (m_request.view && m_request.view->place.graphs) || (m_left && m_left->place.graphs);
}

void Opening::open(absl::FunctionRef<std::shared_ptr<const Trace>(const WindowRequest &)> load)
{
    std::shared_ptr<const Trace> trace;
    if (m_left && hasOwnAlignment(m_left->alignment)) {
        WindowRequest asLeft = m_request;
        asLeft.clocks = m_left->alignment.clocks;
        asLeft.shifts = m_left->alignment.shifts;
        try {
            trace = load(asLeft);
        } catch (const LoadError &) { // a source that was shifted may be gone
        }
        if (trace && fingerprintOf(*trace) == m_left->fingerprint) {
            m_request = std::move(asLeft);
        } else {
            trace.reset();
            m_left->fingerprint.clear();
        }
    }
    meet(trace ? *trace : *load(m_request));
}

void Opening::meet(const Trace &trace)
{
    const std::string &fingerprint = m_outcome.fingerprint = fingerprintOf(trace);
    if (m_isPiped) {
        m_outcome.memory = {m_stateFolder, "piped " + fingerprint};
        recallAnnotations();
    }
    const bool isPlaceStale = m_left && m_left->fingerprint != fingerprint;
    if (isPlaceStale || trace.isGrowing)
        m_left.reset();
    Annotations &written = m_written.annotations;
    if (m_written.fingerprint != fingerprint)
        turnMarksIntoNotes(written);
    if (m_written.fingerprint != fingerprint && !written.notes.empty())
        m_outcome.remarks.emplace_back("The run's files have changed. Your notes are about the earlier run.");
    if (isPlaceStale)
        m_outcome.remarks.emplace_back("The run is not the one that you left, so it opens at the default view.");
}

void Opening::arrange(ViewState &state)
{
    if (m_outcome.isAgain)
        return;
    if (m_written.annotations != Annotations())
        setAnnotations(state, m_written.annotations);
    std::vector<std::string> &remarks = m_outcome.remarks;
    if (const SavedView *view = m_request.view.get()) {
        std::ranges::copy(view->remarks, std::back_inserter(remarks));
        std::ranges::move(applyView(state, *view), std::back_inserter(remarks));
        std::ranges::move(idleRulesOf(state.trace), std::back_inserter(remarks));
        m_outcome.place = view->place;
        if (!m_request.namePattern.empty())
            m_outcome.place->find = m_request.namePattern;
    } else if (m_left) {
        remarks.push_back(fmt::format("Back where you left off{}.", m_request.clocks == Clocks::Raw
                                                                        ? ", with the file's own clocks"
                                                                    : m_request.shifts.empty() ? ""
                                                                                               : ", with your shifts"));
        std::ranges::move(applyPlace(state, m_left->place), std::back_inserter(remarks));
        remarks.emplace_back("View > Reset View (Ctrl+Alt+R) shows the run as it first opened.");
        m_outcome.place = m_left->place;
    }
}

} // namespace wideshot
