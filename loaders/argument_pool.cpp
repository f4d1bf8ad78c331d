#include "loaders/argument_pool.h"

#include <fmt/format.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

#include <cmath>
#include <utility>

namespace wideshot {

namespace {

constexpr std::uint32_t listsPerBlock = 4096;
constexpr std::size_t bytesPerBlock = std::size_t{256} * 1024;

} // namespace

void ArgumentList::addKey(std::string_view key)
{
    m_json += m_json.empty() ? '{' : ',';
    appendJsonString(m_json, key);
    m_json += ':';
}

void ArgumentList::addText(std::string_view key, std::string_view value)
{
    addKey(key);
    appendJsonString(m_json, value);
}

void ArgumentList::addReal(std::string_view key, double value)
{
    const std::string text = fmt::to_string(value);
    if (!std::isfinite(value)) { // JSON has no such numbers
        addText(key, text);
        return;
    }
    addKey(key);
    m_json += text;
}

std::string ArgumentList::takeJson()
{
    return m_json.empty() ? "{}" : std::exchange(m_json, {}) + '}';
}

ArgumentsId ArgumentPool::take(ArgumentList &list)
{
    if (list.m_json.empty())
        return noArguments;
    if (m_block.count() == listsPerBlock || m_block.bytes() >= bytesPerBlock)
        flush();
    if (m_block.count() == 0)
        m_first = m_builder->reserveArguments(listsPerBlock);

    list.m_json += '}';
    const XXH128_hash_t hash = XXH3_128bits(list.m_json.data(), list.m_json.size());
    const auto [entry, isNew] = m_ids.try_emplace({hash.low64, hash.high64});
    if (isNew)
        entry->second = m_first + m_block.add(list.m_json);
    list.m_json.clear();
    return entry->second;
}

void ArgumentPool::flush()
{
    if (m_block.count() > 0)
        m_builder->addArguments(m_first, m_block.seal());
    m_ids.erase(m_ids.begin(), m_ids.end()); // unlike clear(), this keeps the table
}

} // namespace wideshot
