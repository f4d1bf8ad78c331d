#include "model/memo.h"

#include "model/progress.h"

#include <absl/cleanup/cleanup.h>
#include <oneapi/tbb/task_arena.h>

namespace wideshot {

const void *Memo::get(std::type_index type, const std::stop_token &stop, absl::FunctionRef<Kept()> make)
{
    std::unique_lock lock(m_mutex);
    const auto isSettled = [&] {
        const auto found = m_results.find(type);
        return found == m_results.end() || found->second != nullptr;
    };
    if (!m_changed.wait(lock, stop, isSettled))
        throw Cancelled();
    const auto [entry, isNew] = m_results.try_emplace(type);
    if (!isNew)
        return entry->second.get();
    lock.unlock();

    Kept result;
    const absl::Cleanup settle = [&, place = entry] {
        const std::scoped_lock again(m_mutex);
        if (result)
            place->second = result;
        else
            m_results.erase(place);
        m_changed.notify_all();
    };
    // While it waits for its own tasks, this thread must not take up one that asks for the same result.
    tbb::this_task_arena::isolate([&] { result = make(); });
    return result.get();
}

const void *Memo::find(std::type_index type)
{
    const std::scoped_lock lock(m_mutex);
    const auto found = m_results.find(type);
    return found == m_results.end() ? nullptr : found->second.get();
}

} // namespace wideshot
