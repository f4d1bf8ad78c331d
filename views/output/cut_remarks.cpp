// What a cut says about itself and about the run that it is from.

#include "model/missing_ranks.h"
#include "model/text.h"
#include "views/output/cut.h"

#include <fmt/format.h>

#include <map>

namespace wideshot {
namespace {

constexpr std::string_view rangeFact = "Cut from";

} // namespace

// The run's own facts name its hosts, its functions and the command lines of all ranks.
std::vector<Fact> Cut::facts() const
{
    const bool isWholeTime = range() == m_trace.range();
    std::vector<Fact> kept;
    std::ranges::copy_if(m_trace.facts, std::back_inserter(kept), [&](const Fact &fact) {
        return fact.lane ? m_ofLanes[*fact.lane].isHeld
                         : m_isWhole || fact.name == "Recorded by" || isSizeFact(fact) ||
                               (isWholeTime && fact.name == rangeFact);
    });
    if (!isWholeTime)
        kept.push_back({std::string(rangeFact), formatRange(range()) + " of a longer run"});
    return kept;
}

std::vector<Problem> Cut::problems() const
{
    constexpr std::string_view original = "the original run";
    std::vector<Problem> all;
    if (m_isWhole) {
        for (Problem problem : m_trace.problems) {
            if (!problem.first.starts_with(original))
                problem.first.insert(0, fmt::format("{}, ", original));
            all.push_back(std::move(problem));
        }
        return all;
    }
    // Their words and places may name anything in the run.
    std::map<std::string_view, std::uint64_t> counts;
    for (const Problem &problem : m_trace.problems)
        counts[problem.kind] += problem.count;
    for (const auto &[kind, count] : counts) {
        all.push_back({std::string(kind), fmt::format("The uncut run has problems of the kind {}.", kind), count,
                       std::string(original)});
    }
    const auto add = [&](const char *kind, const char *text, std::uint64_t count) {
        if (count > 0)
            all.push_back({kind, text, count, "the edges of the cut"});
    };
    add("unmatched_send", "The message of a send reaches outside this cut, so any wait for it is unknown.",
        m_severedSends);
    add("unmatched_receive", "The message of a receive reaches outside this cut, so any wait for it is unknown.",
        m_severedReceives);
    add("missing_events", "This cut leaves out processes of the run, and the messages to and from them.",
        m_trace.processes.size() - processes().size());
    return all;
}

std::vector<std::string> Cut::losses() const
{
    std::uint64_t clippedStates = 0;
    for (const LaneId lane : lanes()) {
        for (const StackId id : m_trace.lanes[lane].stacks()) {
            const Rows rows = rowsOf(m_trace.stacks[id].times);
            clippedStates += m_trace.paths[openPath(m_trace, m_trace.stacks[id], rows.first)].length;
            clippedStates += std::ranges::count_if(openStates(m_trace, id, rows.last),
                                                   [&](const State &state) { return state.enter >= rows.first; });
        }
    }
    std::vector<std::string> sentences;
    const auto add = [&](std::uint64_t count, std::string_view noun, std::string_view text) {
        if (count > 0)
            sentences.push_back(fmt::format("{}: {}.", text, formatCountOf(count, noun)));
    };
    add(clippedStates, "state", "Clipped at an edge");
    add(m_foreignMessages, "message", "Left out, as they lead to other lanes");
    add(m_severedCollectives, "collective", "Left out with their waits, as a rank's part lies outside");
    add(m_severedSends + m_severedReceives, "message end", "Without their waits, as the message reaches outside");
    add(m_unknownCounters, "counter", "Left out, with no value in the range");
    return sentences;
}

bool isCutInTime(const Trace &trace)
{
    return std::ranges::count(trace.facts, rangeFact, &Fact::name) > 0;
}

} // namespace wideshot
