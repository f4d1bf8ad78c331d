// SPDX-License-Identifier: MIT
#include "collectors/openmp/gomp_tasks.h"

#include "collectors/openmp/constructs.h"
#include "collectors/probe/arena.h"
#include "collectors/probe/thread_log.h"

#include <utility>

namespace wideshot::openmp {

namespace {

constexpr std::size_t standInCount = 1024;

std::array<std::atomic<Outlined>, standInCount> taskFunctions;

[[gnu::noinline]] void runTask(void *data, std::size_t slot)
{
    const Outlined function = taskFunctions[slot].load(std::memory_order_relaxed);
    enterNamed(nameAt(Construct::Task, reinterpret_cast<const void *>(function)));
    function(data);
    leaveNamed();
}

template <std::size_t... Slots>
constexpr std::array<Outlined, sizeof...(Slots)> makeStandIns(std::index_sequence<Slots...>)
{
    return {[](void *data) { runTask(data, Slots); }...};
}

constexpr auto standIns = makeStandIns(std::make_index_sequence<standInCount>());

} // namespace

Outlined recordedTask(Outlined function)
{
    const std::size_t first = probe::hashOf(reinterpret_cast<const void *>(function)) >> 32;
    for (std::size_t step = 0; step < standInCount; ++step) {
        const std::size_t slot = (first + step) % standInCount;
        Outlined present = taskFunctions[slot].load(std::memory_order_relaxed);
        if ((present == nullptr && taskFunctions[slot].compare_exchange_strong(present, function)) ||
            present == function)
            return standIns[slot];
    }
    static std::atomic_flag isNoticed;
    if (!isNoticed.test_and_set()) {
        probe::writeNotice(
            wsrec::NoticeKind::Incomplete, 1,
            "The program has more than 1,024 task constructs. Only the tasks of the first were recorded.");
    }
    return function;
}

} // namespace wideshot::openmp
