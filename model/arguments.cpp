#include "model/arguments.h"

#include "model/progress.h"
#include "model/text.h"
#include "model/unprintable.h"

#include <fmt/format.h>
#include <oneapi/tbb/parallel_for.h>
#include <simdjson.h>
#include <utf8.h>
#include <zstd.h>

#include <memory>
#include <numeric>
#include <stdexcept>

namespace wideshot {

namespace {

// No JSON text holds this byte, so it can end each entry.
constexpr char separator = '\0';
constexpr int compressionLevel = 1;
constexpr int deepestFlattened = 8;

std::string unpack(const ArgumentBlock &block)
{
    std::string text(block.size, separator);
    if (ZSTD_isError(ZSTD_decompress(text.data(), text.size(), block.compressed.begin(), block.compressed.size())) != 0)
        throw std::runtime_error("a block of arguments is damaged");
    return text;
}

std::string_view takeEntry(std::string_view &text)
{
    const std::string_view entry = text.substr(0, text.find(separator));
    text.remove_prefix(std::min(entry.size() + 1, text.size()));
    return entry;
}

void flatten(simdjson::ondemand::object object, const std::string &prefix, int depth, std::vector<Argument> &out)
{
    using simdjson::ondemand::json_type;
    for (auto field : object) {
        const std::string key = prefix + std::string(field.unescaped_key().value());
        simdjson::ondemand::value value = field.value();
        const json_type type = value.type();
        if (type == json_type::object && depth < deepestFlattened) {
            const std::size_t before = out.size();
            flatten(value.get_object(), key + ".", depth + 1, out);
            if (out.size() == before)
                out.push_back({key, "{}"});
        } else if (type == json_type::string) {
            out.push_back({key, std::string(value.get_string().value())});
        } else {
            const std::string_view text = simdjson::to_json_string(value);
            out.push_back({key, std::string(text.substr(0, text.find_last_not_of(" \t\r\n,") + 1))});
        }
    }
}

} // namespace

std::uint32_t ArgumentBlockWriter::add(std::string_view jsonObject)
{
    m_text += jsonObject;
    m_text += separator;
    return m_count++;
}

ArgumentBlock ArgumentBlockWriter::seal()
{
    ArgumentBlock block{.size = static_cast<std::uint32_t>(m_text.size()), .count = m_count};
    if (m_count == 0)
        return block;
    thread_local const std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> context(ZSTD_createCCtx(), ZSTD_freeCCtx);
    thread_local std::vector<std::byte> buffer;
    buffer.resize(std::max(buffer.size(), ZSTD_compressBound(m_text.size())));
    const std::size_t size =
        ZSTD_compressCCtx(context.get(), buffer.data(), buffer.size(), m_text.data(), m_text.size(), compressionLevel);
    if (ZSTD_isError(size) != 0)
        throw std::bad_alloc();
    block.compressed = SharedList(std::vector(buffer.data(), buffer.data() + size));
    m_text.clear();
    m_count = 0;
    return block;
}

ArgumentsId ArgumentStore::reserve(std::uint32_t count)
{
    return std::exchange(m_next, m_next + count);
}

void ArgumentStore::add(ArgumentsId first, ArgumentBlock block)
{
    if (block.count > 0)
        m_entries.insert(std::ranges::upper_bound(m_entries, first, {}, &Entry::first), {first, std::move(block)});
}

void ArgumentStore::merge(ArgumentStore other)
{
    m_next = std::max(m_next, other.m_next);
    const auto added = m_entries.insert(m_entries.end(), std::move_iterator(other.m_entries.begin()),
                                        std::move_iterator(other.m_entries.end()));
    std::ranges::inplace_merge(m_entries, added, {}, &Entry::first);
}

const ArgumentStore::Entry *ArgumentStore::entryOf(ArgumentsId id) const
{
    const auto after = std::ranges::upper_bound(m_entries, id, {}, &Entry::first);
    return after != m_entries.begin() && id - after[-1].first < after[-1].block.count ? &after[-1] : nullptr;
}

std::vector<Argument> ArgumentStore::decode(ArgumentsId id) const
{
    const Entry *entry = entryOf(id);
    if (entry == nullptr)
        return {};
    const std::string text = unpack(entry->block);
    std::string_view rest = text;
    for (ArgumentsId skipped = entry->first; skipped < id; ++skipped)
        takeEntry(rest);
    const simdjson::padded_string json(takeEntry(rest));
    std::vector<Argument> arguments;
    try {
        simdjson::ondemand::parser parser;
        simdjson::ondemand::document document = parser.iterate(json);
        flatten(document.get_object(), {}, 0, arguments);
    } catch (const simdjson::simdjson_error &) {
        // Loaders pass arguments on without checking all of them, and their text is still worth seeing.
        return {{"arguments", validUtf8(json)}};
    }
    return arguments;
}

std::vector<std::optional<std::int64_t>> ArgumentStore::integers(std::span<const ArgumentsId> ids,
                                                                 std::string_view key) const
{
    std::vector<std::size_t> order(ids.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, {}, [&](std::size_t index) { return ids[index]; });
    std::vector<std::optional<std::int64_t>> values(ids.size());
    simdjson::ondemand::parser parser;
    const Entry *unpacked = nullptr;
    simdjson::padded_string text;
    std::string_view rest;
    std::string_view json;
    ArgumentsId next = noArguments;
    for (const std::size_t index : order) {
        const Entry *entry = entryOf(ids[index]);
        if (entry == nullptr)
            continue;
        if (std::exchange(unpacked, entry) != entry) {
            rest = text = simdjson::padded_string(unpack(entry->block));
            next = entry->first;
        }
        for (; next <= ids[index]; ++next)
            json = takeEntry(rest);
        simdjson::ondemand::document document;
        if (std::int64_t value = 0;
            parser.iterate(json, json.size() + simdjson::SIMDJSON_PADDING).get(document) == simdjson::SUCCESS &&
            document[key].get(value) == simdjson::SUCCESS)
            values[index] = value;
    }
    return values;
}

std::vector<bool> ArgumentStore::search(absl::FunctionRef<bool(std::string_view)> matches,
                                        const std::stop_token &stop) const
{
    std::vector<std::vector<std::uint32_t>> hits(m_entries.size());
    tbb::parallel_for(std::size_t{0}, m_entries.size(), [&](std::size_t index) {
        throwIfStopped(stop);
        const std::string text = unpack(m_entries[index].block);
        std::string_view rest = text;
        for (std::uint32_t place = 0; place < m_entries[index].block.count; ++place) {
            if (matches(takeEntry(rest)))
                hits[index].push_back(place);
        }
    });
    std::vector<bool> flags(m_next);
    for (std::size_t index = 0; index < hits.size(); ++index) {
        for (const std::uint32_t place : hits[index])
            flags[m_entries[index].first + place] = true;
    }
    return flags;
}

void ArgumentStore::forEach(absl::FunctionRef<void(ArgumentsId, std::string_view)> visit,
                            const std::stop_token &stop) const
{
    for (const auto &[first, block] : m_entries) {
        throwIfStopped(stop);
        const std::string text = unpack(block);
        std::string_view rest = text;
        for (std::uint32_t place = 0; place < block.count; ++place)
            visit(first + place, takeEntry(rest));
    }
}

void appendJsonString(std::string &json, std::string_view text)
{
    const auto isPlain = [](char byte) { return byte >= ' ' && byte <= '~' && byte != '"' && byte != '\\'; };
    json += '"';
    if (std::ranges::all_of(text, isPlain)) {
        json += text;
    } else {
        const std::string valid = validUtf8(text);
        for (auto next = valid.begin(); next != valid.end();) {
            const auto start = next;
            const std::uint32_t point = utf8::unchecked::next(next);
            if (isUnprintable(point))
                fmt::format_to(std::back_inserter(json), "\\u{:04x}", point);
            else
                json.append(point == '"' || point == '\\' ? "\\" : "").append(start, next);
        }
    }
    json += '"';
}

} // namespace wideshot
