#pragma once

#include "views/export/picture_export.h"

#include <oneapi/tbb/task_arena.h>

#include <future>
#include <stop_token>

// Where the parts of a report are made.
namespace wideshot {

// Starts work beside the caller's. It gets a thread and not a task, as it may wait for a Memo.
template <typename Work>
[[nodiscard]] auto beside(Work work)
{
    const bool hasThreads = tbb::this_task_arena::max_concurrency() > 1;
    return std::async(hasThreads ? std::launch::async : std::launch::deferred, std::move(work));
}

// For what QCustomPlot draws. From another thread, it needs the application's events to run, and `make` must own
// what it uses. Throws Cancelled.
[[nodiscard]] Picture madeOnApplicationThread(std::function<Picture()> make, const std::stop_token &stop);

} // namespace wideshot
