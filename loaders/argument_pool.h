#pragma once

#include "model/build/trace_builder.h"

#include <absl/container/flat_hash_map.h>

#include <concepts>
#include <string>
#include <string_view>

namespace wideshot {

// Puts the arguments of one event together, for a format that does not hold them as JSON already.
class ArgumentList
{
public:
    void addText(std::string_view key, std::string_view value);
    void addReal(std::string_view key, double value);
    template <std::integral Integer>
    void addInteger(std::string_view key, Integer value)
    {
        addKey(key);
        m_json += std::to_string(value);
    }

    // For an ArgumentBlockWriter, where ids were given beforehand. Leaves the list empty.
    [[nodiscard]] std::string takeJson();

private:
    friend class ArgumentPool;

    void addKey(std::string_view key);

    std::string m_json;
};

// Gives ids to argument lists at once, and one id to recent lists that are equal. For one thread at a time.
class ArgumentPool
{
public:
    explicit ArgumentPool(TraceBuilder &builder) : m_builder(&builder) {}

    // Leaves the list empty. An empty list gives noArguments.
    ArgumentsId take(ArgumentList &list);
    // Hands what was taken to the builder; call it after the last take().
    void flush();

private:
    TraceBuilder *m_builder;
    ArgumentBlockWriter m_block;
    ArgumentsId m_first = noArguments;
    absl::flat_hash_map<std::pair<std::uint64_t, std::uint64_t>, ArgumentsId> m_ids; // of the block's lists, by hash
};

} // namespace wideshot
