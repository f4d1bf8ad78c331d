#include "model/build/problem_log.h"

#include "model/build/arrangement.h"
#include "model/text.h"

#include <fmt/format.h>

#include <filesystem>
#include <tuple>

namespace wideshot {

namespace {

constexpr std::size_t longestNote = 120;

auto orderOf(const Place &place)
{
    return std::tuple(place.source == nullptr ? 0 : place.source->id(), std::string_view(place.file), place.byte,
                      place.line, place.time, std::string_view(place.note));
}

std::string shortened(std::string_view note)
{
    return note.size() <= longestNote ? printable(note) : printable(note.substr(0, longestNote)) + "…";
}

void describe(const Place &place, const Trace &trace, const Arrangement &arrangement, Problem &problem)
{
    const SourceWriter *source = place.lane != nullptr ? &place.lane->source() : place.source;
    std::vector<std::string> parts;
    if (place.lane != nullptr)
        problem.lane = arrangement.laneOf(*place.lane);
    if (!place.file.empty())
        parts.push_back(printable(place.file));
    else if (source != nullptr && (!problem.lane || place.byte || place.line))
        parts.push_back(printable(std::filesystem::path(source->source.path).filename().string()));
    if (place.line)
        parts.push_back(fmt::format("line {}", *place.line));
    else if (place.byte)
        parts.push_back(fmt::format("byte {}", *place.byte));
    if (problem.lane)
        parts.push_back(printable(trace.lanes[*problem.lane].label));
    if (place.time && source != nullptr) {
        const Time offset = problem.lane ? trace.processes[trace.lanes[*problem.lane].process].clockOffset : 0;
        const Time time = saturatingAdd(*place.time + source->base, offset - trace.origin);
        problem.time = std::clamp<Time>(time, 0, trace.duration);
        parts.push_back("at " + formatMoment(*problem.time, *problem.time / 10'000));
    }
    problem.first = fmt::format("{}", fmt::join(parts, ", "));
    if (!place.note.empty())
        problem.first += (parts.empty() ? "" : ": ") + shortened(place.note);
}

} // namespace

void ProblemLog::report(const ProblemKind &kind, Place place, std::uint64_t count)
{
    if (count == 0)
        return;
    if (place.source == nullptr && place.lane != nullptr)
        place.source = &place.lane->source();
    const std::scoped_lock lock(m_mutex);
    Entry &entry = m_entries[{std::string(kind.id), place.subject}];
    entry.count += count;
    if (entry.firsts.empty() || orderOf(place) < orderOf(entry.firsts[0])) {
        entry.message = kind.message;
        entry.firsts.clear();
    }
    if (entry.firsts.empty() || (orderOf(place) == orderOf(entry.firsts[0]) && place.lane != entry.firsts.back().lane))
        entry.firsts.push_back(std::move(place));
}

std::vector<Problem> ProblemLog::seal(const Trace &trace, const Arrangement &arrangement) const
{
    std::vector<Problem> problems;
    for (const auto &[key, entry] : m_entries) {
        const auto first = std::ranges::min_element(entry.firsts, {}, [&](const Place &place) {
            return place.lane == nullptr ? std::nullopt : arrangement.laneOf(*place.lane);
        });
        describe(*first, trace, arrangement, problems.emplace_back(Problem{key.first, entry.message, entry.count}));
    }
    return problems;
}

void LaneProblem::flush(ProblemLog &log, const LaneWriter &lane, const Trace &trace)
{
    if (m_count > 0)
        log.report(*m_kind, {.lane = &lane, .time = m_time, .note = m_name ? trace.names[*m_name].text : ""}, m_count);
    m_count = 0;
}

} // namespace wideshot
