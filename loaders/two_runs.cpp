#include "loaders/two_runs.h"

#include "loaders/archived_run.h"
#include "loaders/perf_stat/perf_stat_format.h"
#include "loaders/several_runs.h"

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

} // namespace wideshot
