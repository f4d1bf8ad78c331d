#pragma once

#include <cstddef>
#include <memory>
#include <mutex>
#include <span>
#include <vector>

namespace wideshot {

// A list whose copies share its items. Appending to the longest of them copies nothing and leaves the others as they
// were, so each snapshot of a growing run pays only for what is new.
template <typename Item>
class SharedList
{
public:
    SharedList() = default;
    explicit SharedList(std::vector<Item> items) { adopt(std::move(items)); }

    [[nodiscard]] std::size_t size() const { return m_items.size(); }
    [[nodiscard]] bool empty() const { return m_items.empty(); }
    [[nodiscard]] const Item *data() const { return m_items.data(); }
    [[nodiscard]] const Item *begin() const { return data(); }
    [[nodiscard]] const Item *end() const { return data() + size(); }
    [[nodiscard]] const Item &operator[](std::size_t index) const { return m_items[index]; }

    void shorten(std::size_t count) { m_items = m_items.first(count < size() ? count : size()); }

    void append(std::vector<Item> more)
    {
        if (empty()) {
            adopt(std::move(more));
        } else if (!more.empty() && !appendInPlace(more)) {
            std::vector<Item> all;
            all.reserve(2 * size() + more.size());
            all.assign(begin(), end());
            all.insert(all.end(), more.begin(), more.end());
            adopt(std::move(all));
        }
    }

private:
    struct Store
    {
        std::mutex mutex;
        std::vector<Item> items; // never moved, as other threads read them
    };

    void adopt(std::vector<Item> items)
    {
        if (items.empty())
            return;
        m_store = std::make_shared<Store>();
        m_store->items = std::move(items);
        m_items = m_store->items;
    }

    bool appendInPlace(const std::vector<Item> &more)
    {
        const std::scoped_lock lock(m_store->mutex);
        std::vector<Item> &items = m_store->items;
        if (items.size() != size() || items.capacity() - size() < more.size())
            return false;
        items.insert(items.end(), more.begin(), more.end());
        m_items = items;
        return true;
    }

    std::shared_ptr<Store> m_store;
    std::span<const Item> m_items;
};

} // namespace wideshot
