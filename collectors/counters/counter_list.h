#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace wideshot {

// `NAME` or `{NAME,NAME}`, and then perhaps `@thread` or `@process`.
struct CounterItem
{
    std::vector<std::string> names;
    bool isGroup = false;
    bool isByThread = false;

    bool operator==(const CounterItem &) const = default;
};

// What -e takes: items with commas between them. Throws RecordError.
[[nodiscard]] std::vector<CounterItem> parseCounterList(std::string_view list);

} // namespace wideshot
