#include "collectors/counters/counter_list.h"

#include "collectors/counters/event.h"
#include "collectors/counters/network_counters.h"

#include <algorithm>

namespace wideshot {

namespace {

std::string_view withoutSpaces(std::string_view text)
{
    text.remove_prefix(std::min(text.find_first_not_of(' '), text.size()));
    return text.substr(0, text.find_last_not_of(' ') + 1);
}

// At the commas outside braces. Empty parts are left out.
std::vector<std::string_view> partsOfList(std::string_view list)
{
    std::vector<std::string_view> parts;
    while (!(list = withoutSpaces(list)).empty()) {
        const std::size_t end = std::min(list.find(',', list.starts_with('{') ? list.find('}') : 0), list.size());
        if (end > 0)
            parts.push_back(withoutSpaces(list.substr(0, end)));
        list.remove_prefix(std::min(end + 1, list.size()));
    }
    return parts;
}

bool takeSuffix(std::string_view &text, std::string_view suffix)
{
    const bool hasIt = text.ends_with(suffix);
    text.remove_suffix(hasIt ? suffix.size() : 0);
    return hasIt;
}

CounterItem parseCounterItem(std::string_view whole)
{
    std::string_view text = whole;
    CounterItem item;
    item.isByThread = !takeSuffix(text, "@process") && takeSuffix(text, "@thread");
    item.isGroup = text.starts_with('{') && takeSuffix(text, "}");
    text.remove_prefix(item.isGroup ? 1 : 0);
    for (const std::string_view name : partsOfList(text))
        item.names.push_back(usualNetworkName(std::string(name)));
    if (item.names.empty() || (!text.starts_with(networkPrefix) && text.find_first_of("{}@") != std::string_view::npos))
        refuseCounter(whole, "write NAME, or a group as {NAME,NAME}, and after either perhaps @thread");
    return item;
}

} // namespace

std::vector<CounterItem> parseCounterList(std::string_view list)
{
    std::vector<CounterItem> items;
    std::ranges::transform(partsOfList(list), std::back_inserter(items), parseCounterItem);
    return items;
}

} // namespace wideshot
