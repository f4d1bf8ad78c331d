#include "app/commands/user_cache.h"

#include "app/commands/option_values.h"
#include "app/commands/request.h"
#include "loaders/cache/cache_writer.h"
#include "model/memory/heap.h"
#include "model/text.h"

#include <fmt/format.h>

#include <fcntl.h>
#include <sys/resource.h>

#include <fstream>
#include <set>

namespace wideshot {
namespace {

constexpr std::uint64_t defaultCacheLimit = std::uint64_t{16} << 30;
constexpr Time defaultSlowLoad = 200'000'000;

std::string variableNamed(const char *name)
{
    const char *value = std::getenv(name);
    return value != nullptr ? value : "";
}

template <typename Value, typename Parse>
Value valueOfVariable(const char *name, Value fallback, Parse parse)
{
    const std::string text = variableNamed(name);
    try {
        return text.empty() ? fallback : text == "0" ? 0 : parse(text);
    } catch (const UsageError &error) {
        throw UsageError(fmt::format("{} '{}': {}", name, text, error.what()));
    }
}

Time parseLoadTime(std::string_view text)
{
    if (const std::optional<Time> time = parseDuration(text))
        return *time;
    throw UsageError("expected a time such as 2s or 500ms");
}

// The same in both programs of a build, unless this one has been replaced since it started.
std::string stampOfBuild()
{
    const std::filesystem::path self = "/proc/self/exe";
    std::error_code unreadable;
    const std::filesystem::path folder = std::filesystem::read_symlink(self, unreadable).parent_path();
    const std::set stamps{fileStamp(self), fileStamp(folder / "wideshot"), fileStamp(folder / "wideshot-qt")};
    return fmt::format("{}", fmt::join(stamps, ""));
}

void closeAllBut(int kept)
{
    if (kept > 0)
        ::close_range(0, kept - 1, 0);
    ::close_range(kept + 1, ~0U, 0);
    // So that no file takes the place of standard error.
    for (int descriptor = 0; descriptor >= 0 && descriptor < STDERR_FILENO;)
        descriptor = ::open("/dev/null", O_RDWR);
}

void giveWayToOthers()
{
    constexpr int niceness = 19;
    ::setpriority(PRIO_PROCESS, 0, niceness);
    std::ofstream("/proc/self/oom_score_adj") << 1000;
}

} // namespace

// XDG has a relative path count as none.
std::filesystem::path userFolder(const char *variable, const char *belowHome)
{
    if (const std::filesystem::path base = variableNamed(variable); base.is_absolute())
        return base / "wideshot";
    const std::filesystem::path home = variableNamed("HOME");
    return home.is_absolute() ? home / belowHome / "wideshot" : "";
}

RunCache userCache(const Request &request)
{
    RunCache cache{.folder = userFolder("XDG_CACHE_HOME", ".cache")};
    if (request.skipsCache || cache.folder.empty())
        return cache;
    cache.sizeLimit = valueOfVariable("WIDESHOT_CACHE_SIZE", defaultCacheLimit, parseBytes);
    cache.slowLoad = std::chrono::nanoseconds(valueOfVariable("WIDESHOT_CACHE_AFTER", defaultSlowLoad, parseLoadTime));
    cache.build = stampOfBuild();
    return cache;
}

// The child has none of the other threads. They are idle after a load, and the writer starts no parallel work. Should
// one have held an allocator's lock all the same, the alarm ends the child.
void writeInBackground(CacheWriter &writer)
{
    constexpr unsigned mostSeconds = 1800;
    if (forkWithinBudget() != 0)
        return;
    closeAllBut(writer.descriptor());
    ::setsid();
    ::alarm(mostSeconds);
    giveWayToOthers();
    writer.write({});
    std::_Exit(EXIT_SUCCESS);
}

std::string clearCache(const RunCache &cache)
{
    const std::optional<CacheFolder> folder = CacheFolder::open(cache.folder);
    const CacheContents removed = folder ? folder->clear() : CacheContents();
    if (removed.runs == 0)
        return "The cache is empty";
    return fmt::format("Removed {}, {}, from the cache", formatCountOf(removed.runs, "run"),
                       formatBytes(static_cast<std::int64_t>(removed.bytes)));
}

} // namespace wideshot
