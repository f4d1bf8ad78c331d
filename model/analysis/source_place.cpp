#include "model/analysis/source_place.h"

#include "model/analysis/gpu/callers.h"
#include "model/analysis/gpu/launches.h"
#include "model/analysis/gpu/user_frames.h"
#include "model/mpi_names.h"
#include "model/source_position.h"
#include "model/thread_lanes.h"

#include <absl/strings/str_split.h>
#include <re2/re2.h>

#include <charconv>

namespace wideshot {
namespace {

using MaybePlace = std::optional<SourcePlace>;

// Each costs the unpacking of a block.
constexpr std::size_t mostCallersWithArguments = 8;

// Python writes "<string>" for code that has no file.
MaybePlace placeInFile(std::string_view file, std::int64_t line)
{
    if (file.empty() || (file.starts_with('<') && file.ends_with('>')))
        return std::nullopt;
    return SourcePlace{std::string(file), std::in_range<std::uint32_t>(line) ? static_cast<std::uint32_t>(line) : 0};
}

MaybePlace placeOfName(const Name &name)
{
    if (!name.file.empty())
        return placeInFile(name.file, name.line);
    const std::optional<SourcePosition> position = sourcePositionIn(name.text);
    return position ? placeInFile(position->file, position->line) : std::nullopt;
}

// Is offered places from the innermost outwards.
class NearestPlace
{
public:
    // Whether no further one can be better.
    bool offer(MaybePlace place, std::optional<NameId> caller = {})
    {
        if (!place)
            return false;
        place->caller = caller;
        const bool isUsers = !place->file.ends_with(".py") || !isPythonLibrary(place->file);
        if (isUsers || !m_best)
            m_best = std::move(place);
        return isUsers;
    }
    [[nodiscard]] MaybePlace take() { return std::move(m_best); }

private:
    MaybePlace m_best;
};

// PyTorch's "a.py(3): inner;b.py(7): outer".
MaybePlace placeInCallStack(const std::string &frames)
{
    NearestPlace nearest;
    for (const auto frame : absl::StrSplit(frames, ';')) {
        const std::optional<SourcePosition> position = pythonPositionIn({frame.data(), frame.size()});
        if (position && nearest.offer(placeInFile(position->file, position->line)))
            break;
    }
    return nearest.take();
}

// "data." and "file" of "data.file".
std::pair<std::string_view, std::string_view> objectAndMember(std::string_view key)
{
    const std::size_t start = key.rfind('.') + 1;
    return {key.substr(0, start), key.substr(start)};
}

std::int64_t lineInObject(const std::vector<Argument> &arguments, std::string_view object)
{
    std::int64_t line = 0;
    for (const auto &[key, value] : arguments) {
        if (const auto [owner, member] = objectAndMember(key);
            owner == object && isAmong(member, "line lineno lineNumber line_number src_line source_line"))
            std::from_chars(value.data(), value.data() + value.size(), line);
    }
    return line;
}

MaybePlace placeInArguments(const std::vector<Argument> &arguments)
{
    static const RE2 fileAndLine(R"((.+\.[A-Za-z]\w*):(\d+)(?::\d+)?)");
    for (const auto &[key, value] : arguments) {
        const auto [object, member] = objectAndMember(key);
        MaybePlace place;
        std::string file;
        std::int64_t line = 0;
        if (member == "Call stack") {
            place = placeInCallStack(value);
        } else if (isAmong(member, "src_file source_file")) {
            place = placeInFile(value, lineInObject(arguments, object));
        } else if (isAmong(member, "file filename fileName file_name url")) {
            // Without a line it is more likely the file that a call read or wrote.
            constexpr std::string_view local = "file://";
            file = value.substr(value.starts_with(local) ? local.size() : 0);
            line = lineInObject(arguments, object);
            place = line > 0 && file.find("://") == std::string::npos ? placeInFile(file, line) : std::nullopt;
        } else if (isAmong(member, "source src location source_location") &&
                   RE2::FullMatch(value, fileAndLine, &file, &line)) {
            place = placeInFile(file, line);
        }
        if (place)
            return place;
    }
    return std::nullopt;
}

// The innermost first.
std::vector<State> statesThatCalled(const Trace &trace, const State &state, const std::stop_token &stop)
{
    CallerFinder finder(trace);
    std::span<const State> around;
    if (trace.lanes[state.lane].kind == LaneKind::Stream) {
        const GpuWork &gpus = gpuWorkOf(trace, stop);
        const std::optional<WorkRef> work = workOfState(gpus, state);
        if (const std::optional<Launch> launch = work ? work->in(gpus).launch : std::nullopt)
            around = finder.of(*launch);
        return {around.rbegin(), around.rend()};
    }
    around = finder.at(threadOf(trace, state.lane), state.begin);
    std::vector<State> callers(around.rbegin(), around.rend());
    std::erase_if(callers, [&](const State &other) {
        return other.end < state.end || (other.stack == state.stack && other.depth >= state.depth);
    });
    return callers;
}

MaybePlace placeOfState(const Trace &trace, const State &state, const std::stop_token &stop)
{
    if (MaybePlace own = placeOfName(trace.names[state.name]))
        return own;
    if (MaybePlace given = placeInArguments(argumentsOf(trace, state)))
        return given;
    NearestPlace nearest;
    for (std::size_t count = 0; const State &caller : statesThatCalled(trace, state, stop)) {
        MaybePlace place = placeOfName(trace.names[caller.name]);
        if (!place && count++ < mostCallersWithArguments)
            place = placeInArguments(argumentsOf(trace, caller));
        if (nearest.offer(std::move(place), caller.name))
            break;
    }
    return nearest.take();
}

MaybePlace placeAbovePath(const Trace &trace, PathId path)
{
    NearestPlace nearest;
    for (path = trace.paths[path].parent; path != rootPath; path = trace.paths[path].parent) {
        if (nearest.offer(placeOfName(trace.nameOfPath(path)), trace.paths[path].name))
            break;
    }
    return nearest.take();
}

} // namespace

std::string SourcePlace::text() const
{
    return line == 0 ? file : file + ':' + std::to_string(line);
}

std::optional<SourcePlace> sourcePlaceOf(const Trace &trace, const SourceSubject &subject, const std::stop_token &stop)
{
    MaybePlace place = placeInFile(subject.file, subject.line);
    if (!place && subject.name && *subject.name < trace.names.size())
        place = placeOfName(trace.names[*subject.name]);
    if (!place)
        place = placeInArguments(trace.arguments.decode(subject.arguments));
    if (!place && subject.state)
        return placeOfState(trace, *subject.state, stop);
    if (!place && subject.path && *subject.path < trace.paths.size())
        return placeAbovePath(trace, *subject.path);
    return place;
}

} // namespace wideshot
