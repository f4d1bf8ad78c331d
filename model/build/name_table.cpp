#include "model/build/name_table.h"

#include "model/build/exchange.h"
#include "model/limits.h"
#include "model/text.h"
#include "model/trace_fields.h"

#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/parallel_sort.h>

#include <tuple>

namespace wideshot {

namespace {

// Each field keeps the least or the greatest of what was said, so that the order of the hints cannot matter.
void applyHint(Name &name, const NameHint &hint)
{
    name.category = std::max(name.category, hint.category.value_or(Category::Computation));
    name.collective = std::max(name.collective, hint.collective);
    name.colour = std::max(name.colour, hint.colour);
    if (std::string group = validUtf8(hint.group); !group.empty() && (name.group.empty() || group > name.group))
        name.group = std::move(group);
    if (std::string file = validUtf8(hint.file);
        !file.empty() && (name.file.empty() || std::tie(file, hint.line) < std::tie(name.file, name.line))) {
        name.file = std::move(file);
        name.line = hint.line;
    }
}

// The first bytes of a text as numbers, which sort as it does. Most names differ within them.
std::array<std::uint64_t, 2> sortingPrefix(std::string_view text)
{
    std::array<std::uint64_t, 2> words{};
    for (std::size_t index = 0; index < std::min(text.size(), sizeof words); ++index)
        words[index / 8] |= std::uint64_t{static_cast<unsigned char>(text[index])} << (56 - (8 * (index % 8)));
    return words;
}

} // namespace

NameId NameTable::add(std::string_view text, const NameHint &hint)
{
    limits::checkNameLength(text.size());
    std::string valid = validUtf8(text);
    const std::optional<Category> exact = hint.isExact ? hint.category : std::nullopt;
    std::uint64_t hash = std::hash<std::string>()(valid);
    Shard &shard = m_shards[hash % m_shards.size()];
    const std::scoped_lock lock(shard.mutex);
    for (;; ++hash) {
        const auto [found, isNew] = shard.ids.try_emplace(hash);
        if (isNew)
            found->second = static_cast<NameId>(m_entries.push_back({{valid}, exact}) - m_entries.begin());
        if (Entry &entry = m_entries[found->second]; entry.name.text == valid && entry.exact == exact) {
            applyHint(entry.name, hint);
            return found->second;
        }
    }
}

Name NameTable::classified(Entry entry)
{
    if (const std::optional<NameClass> known = entry.exact ? NameClass{*entry.exact} : classifyName(entry.name.text)) {
        entry.name.category = known->category;
        entry.name.collective = known->collective;
    }
    return std::move(entry.name);
}

std::string NameTable::text(NameId id) const
{
    return m_entries[id].name.text;
}

void NameTable::share(Exchange &exchange)
{
    const auto pack = [&] {
        FieldPacker all;
        for (const Entry &entry : m_entries)
            all(entry.name, entry.exact.has_value());
        return std::move(all.bytes);
    };
    exchange.unite(pack, [&](std::string_view bytes) {
        for (FieldUnpacker unpack(bytes); !unpack.isAtEnd();) {
            const auto name = unpack.next<Name>();
            add(name.text,
                {name.category, name.collective, name.colour, name.group, name.file, name.line, unpack.next<bool>()});
        }
    });
}

std::vector<NameId> NameTable::places() const
{
    std::vector<std::pair<std::array<std::uint64_t, 2>, NameId>> order;
    order.reserve(m_entries.size());
    for (const Entry &entry : m_entries)
        order.emplace_back(sortingPrefix(entry.name.text), order.size());
    const auto keyOf = [this](NameId id) { return std::tie(m_entries[id].name.text, m_entries[id].exact); };
    tbb::parallel_sort(order, [&](const auto &one, const auto &other) {
        return one.first != other.first
                   ? std::tie(one.first[0], one.first[1]) < std::tie(other.first[0], other.first[1])
                   : keyOf(one.second) < keyOf(other.second);
    });
    std::vector<NameId> found(order.size());
    for (NameId place = 0; place < order.size(); ++place)
        found[order[place].second] = place;
    return found;
}

std::vector<NameId> NameTable::seal(std::vector<Name> &names)
{
    std::vector<NameId> found = places();
    for (Shard &shard : m_shards)
        shard.ids = {};
    names.resize(found.size());
    tbb::parallel_for(std::size_t{0}, found.size(),
                      [&](std::size_t id) { names[found[id]] = classified(std::move(m_entries[id])); });
    decltype(m_entries)().swap(m_entries);
    return found;
}

std::vector<NameId> NameTable::copy(std::vector<Name> &names) const
{
    std::vector<NameId> found = places();
    names.resize(found.size());
    for (NameId id = 0; id < found.size(); ++id)
        names[found[id]] = classified(m_entries[id]);
    return found;
}

} // namespace wideshot
