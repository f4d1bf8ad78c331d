#pragma once

#include <functional>
#include <memory>
#include <tuple>

namespace wideshot {

void runInBackground(std::function<void()> work);

// Destroys the values on a worker, as freeing a large run or table would stall the window.
template <typename... Values>
void discard(Values... values)
{
    runInBackground([held = std::make_shared<std::tuple<Values...>>(std::move(values)...)] {});
}

} // namespace wideshot
