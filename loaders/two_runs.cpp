#include "loaders/two_runs.h"

#include "loaders/archived_run.h"
#include "loaders/perf_stat/perf_stat_format.h"
#include "loaders/several_runs.h"
#include "model/trace.h"

#include <algorithm>

namespace wideshot {
namespace {

// What a path is, taken by itself.
struct LonePath
{
    explicit LonePath(const std::filesystem::path &path)
    {
        std::error_code unreachable;
        try {
            if (path != "-" && !std::filesystem::is_other(path, unreachable))
                format = detect({&path, 1}, {}).usable.front().format;
        } catch (const LoadError &) {
            // Opening it will say what is wrong.
        }
        isWhole = std::filesystem::is_directory(path, unreachable) || format == &archiveFormat ||
                  (format != nullptr && format->isWholeRun != nullptr && format->isWholeRun(path));
    }

    [[nodiscard]] bool isLog() const { return format == &perfStatFormat; }
    [[nodiscard]] bool joinsOtherFormats() const
    {
        return format != &archiveFormat && format->detail == Detail::Events;
    }

    const Format *format = nullptr; // null if that cannot be told
    bool isWhole = false;
};

} // namespace

bool areTwoRuns(const std::filesystem::path &one, const std::filesystem::path &other)
{
    if (std::error_code unreachable;
        std::filesystem::is_directory(one, unreachable) && std::filesystem::is_directory(other, unreachable))
        return true;
    const LonePath first(one);
    const LonePath second(other);
    if (first.isLog() || second.isLog())
        return false;
    if (first.format != nullptr && second.format != nullptr && first.format != second.format)
        return !first.joinsOtherFormats() || !second.joinsOtherFormats();
    return first.isWhole || second.isWhole || one.filename() == other.filename() ||
           nameWithoutNumbers(one) != nameWithoutNumbers(other);
}

bool repeatsRank(const Trace &trace)
{
    if (std::ranges::adjacent_find(trace.sources, std::not_equal_to(), &Source::format) != trace.sources.end())
        return false;
    // A loader that joins the two in one process says so. Otherwise they are neighbours.
    return std::ranges::any_of(trace.problems, [](const Problem &each) { return each.kind == "repeated_rank"; }) ||
           std::ranges::adjacent_find(trace.processes, {}, &Process::rank) != trace.processes.end();
}

} // namespace wideshot
