#pragma once

#include <absl/functional/function_ref.h>

#include <condition_variable>
#include <map>
#include <memory>
#include <mutex>
#include <stop_token>
#include <typeindex>

namespace wideshot {

// Results that are computed when first asked for, one of each type, and then kept. Safe from any thread.
class Memo
{
public:
    // Waits if another thread is making it, and takes over if that one is cancelled. Throws Cancelled.
    // Never call it from a task of a parallel loop: ask before the loop.
    template <typename Result, typename Make>
    [[nodiscard]] const Result &get(const std::stop_token &stop, Make &&make)
    {
        return *static_cast<const Result *>(
            get(typeid(Result), stop, [&]() -> Kept { return std::make_shared<const Result>(make()); }));
    }

    // Null until it has been made. Never waits.
    template <typename Result>
    [[nodiscard]] const Result *find()
    {
        return static_cast<const Result *>(find(typeid(Result)));
    }

private:
    using Kept = std::shared_ptr<const void>;

    [[nodiscard]] const void *get(std::type_index type, const std::stop_token &stop, absl::FunctionRef<Kept()> make);
    [[nodiscard]] const void *find(std::type_index type);

    std::mutex m_mutex;
    std::condition_variable_any m_changed;
    std::map<std::type_index, Kept> m_results; // null while it is being made
};

} // namespace wideshot
