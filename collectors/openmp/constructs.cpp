// SPDX-License-Identifier: MIT
#include "collectors/openmp/constructs.h"

#include "collectors/probe/function_names.h"
#include "collectors/probe/process.h"
#include "collectors/probe/thread_log.h"

#include <algorithm>
#include <cstdio>

namespace wideshot::openmp {

namespace {

using probe::HeldLog;

constexpr auto constructTexts = std::to_array<const char *>(
    {"!$omp parallel", "!$omp task", "!$omp for", "!$omp sections", "!$omp single", "!$omp barrier",
     "!$omp implicit barrier", "!$omp taskwait", "!$omp taskgroup wait", "!$omp critical wait", "!$omp critical",
     "!$omp ordered wait", "!$omp ordered", "!$omp lock wait"});
static_assert(constructTexts.size() == static_cast<std::size_t>(Construct::LockWait) + 1);

// Each id plus one, or 0 until it is defined.
std::array<std::atomic<std::uint32_t>, constructTexts.size()> constructNames;

struct NamedPlace
{
    std::uint64_t hash = 0;
    Construct construct = Construct::Parallel;
    std::uint32_t unloadCount = 0;
    std::uint32_t name = 0;
};

probe::EntryTable<NamedPlace> namedPlaces;

std::uint32_t nameOf(Construct construct)
{
    const auto index = static_cast<std::size_t>(construct);
    if (constructNames[index].load(std::memory_order_relaxed) == 0) [[unlikely]]
        constructNames[index] = probe::defineName(wsrec::NameKind::OpenMp, constructTexts[index]) + 1;
    return constructNames[index].load(std::memory_order_relaxed) - 1;
}

bool isIn(const HeldLog &log, Construct construct)
{
    const probe::Frame *frame = log->innermost(probe::Frame::Kind::Layer);
    return frame != nullptr &&
           frame->name + 1 == constructNames[static_cast<std::size_t>(construct)].load(std::memory_order_relaxed);
}

void endSharedWork(const HeldLog &log, std::uint64_t time)
{
    if (isIn(log, Construct::Loop) || isIn(log, Construct::Single) || isIn(log, Construct::Sections))
        log->leave(time);
}

// GCC names what it outlines after the function that it came from, with a suffix. Clang may not.
std::string_view functionBehind(std::string_view symbol)
{
    if (symbol.starts_with('.'))
        return {};
    return {symbol.data(), std::min({symbol.find("._omp_fn"), symbol.find(".omp_outlined"), symbol.size()})};
}

std::uint32_t defineNameOfPlace(Construct construct, const probe::FunctionDescription &place)
{
    std::string_view where = functionBehind(place.shortName);
    if (where.empty()) {
        where = place.file;
        where.remove_prefix(where.rfind('/') + 1);
    }
    // LLVM's runtime makes the tasks of a taskloop itself.
    if (where.empty() || where.starts_with("__kmp"))
        return nameOf(construct);
    constexpr std::size_t longestFunction = 400;
    std::array<char, longestFunction + 64> text{};
    std::snprintf(text.data(), text.size(), place.line != 0 ? "%s @%.*s:%u" : "%s @%.*s",
                  constructTexts[static_cast<std::size_t>(construct)],
                  static_cast<int>(std::min(where.size(), longestFunction)), where.data(), place.line);
    return probe::defineName(wsrec::NameKind::OpenMp, text.data(), place.file, place.line);
}

std::uint64_t timeUpTo(const HeldLog &log, std::uint64_t latest)
{
    return std::max(std::min(log->now(), latest), log->latestTime());
}

} // namespace

std::uint32_t nameAt(Construct construct, const void *code)
{
    // Holding the log also brings a process that is new or forked up to date.
    if (const HeldLog log; !log || code == nullptr)
        return nameOf(construct);
    NamedPlace place{probe::hashOf(code), construct, probe::process.unloadCount};
    const auto isIt = [&](const NamedPlace &known) {
        return known.hash == place.hash && known.construct == construct && known.unloadCount == place.unloadCount;
    };
    if (const NamedPlace *known = namedPlaces.find(place.hash, isIt)) [[likely]]
        return known->name;
    const wsrec::UnseenCalls unseen;
    const probe::SymbolsModule &module = probe::preparedSymbolsModule();
    const probe::ProcessLock lock;
    place.name = defineNameOfPlace(construct, probe::describeCode(module, code));
    namedPlaces.add(place, probe::process.arena);
    return place.name;
}

void enterNamed(std::uint32_t name)
{
    if (const HeldLog log; log)
        log->enter(log->now(), name);
}

std::uint64_t leaveNamed(std::uint64_t latest)
{
    const HeldLog log;
    if (!log)
        return latest;
    const std::uint64_t time = timeUpTo(log, latest);
    endSharedWork(log, time);
    log->leave(time);
    return time;
}

void leaveSharedWork()
{
    if (const HeldLog log; log)
        endSharedWork(log, log->now());
}

void enter(Construct construct)
{
    const HeldLog log;
    // Outside a region nothing might ever end a single, and a barrier is where the leader of a team idles.
    const bool needsRegion = construct == Construct::Single || construct == Construct::ImplicitBarrier;
    if (!log || (needsRegion && log->innermost(probe::Frame::Kind::Layer) == nullptr))
        return;
    const std::uint32_t name = nameOf(construct);
    const std::uint64_t time = log->now();
    if (construct <= Construct::ImplicitBarrier)
        endSharedWork(log, time);
    log->enter(time, name);
}

void leave(Construct construct, std::uint64_t latest)
{
    if (const HeldLog log; log && isIn(log, construct))
        log->leave(timeUpTo(log, latest));
}

std::uint64_t now()
{
    const HeldLog log;
    return log ? log->now() : 0;
}

void leaveBegunAt(Construct construct, std::uint64_t begin)
{
    if (const HeldLog log; log && begin != 0) {
        log->enter(std::max(begin, log->latestTime()), nameOf(construct));
        log->leave(log->now());
    }
}

} // namespace wideshot::openmp
