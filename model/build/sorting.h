#pragma once

#include <algorithm>
#include <functional>
#include <vector>

namespace wideshot {

// A stable sort for items that are mostly in order already, as a file's are: it inserts until that has cost too much.
template <typename Item, typename Key>
void sortStably(std::vector<Item> &items, Key key)
{
    const auto isBefore = [&](const Item &a, const Item &b) { return std::invoke(key, a) < std::invoke(key, b); };
    std::ptrdiff_t movesLeft = 16 * std::ssize(items);
    for (auto next = std::is_sorted_until(items.begin(), items.end(), isBefore); next != items.end(); ++next) {
        if (!isBefore(*next, next[-1]))
            continue;
        const Item item = *next;
        auto place = next;
        for (; place != items.begin() && isBefore(item, place[-1]); --place)
            *place = place[-1];
        *place = item;
        movesLeft -= next - place;
        if (movesLeft < 0) {
            std::stable_sort(items.begin(), items.end(), isBefore);
            return;
        }
    }
}

} // namespace wideshot
