#pragma once

#include "model/stack.h"
#include "model/storage.h"

#include <absl/container/flat_hash_map.h>

#include <utility>
#include <vector>

namespace wideshot {

// A call path as one stack knows it.
struct LocalPath
{
    std::uint32_t parent = 0; // its place + 1, or 0 at the top level
    NameId name = 0;
};

// A stack whose `paths` are not yet the run's.
struct SealedStack
{
    Stack stack;
    std::vector<LocalPath> paths;
};

// Packs properly nested enters and leaves, in the order of their times, into a stack's columns.
class StackWriter
{
public:
    explicit StackWriter(Arena &arena) : m_times(arena), m_codes(arena), m_arguments(arena) {}

    // Gives the position of the enter.
    std::size_t enter(Time time, NameId name, ArgumentsId arguments)
    {
        const std::uint32_t parent = m_open.empty() ? 0 : m_open.back() + 1;
        const auto found = m_places.find(keyOf({parent, name}));
        const std::uint32_t place = found != m_places.end() ? found->second : addPath({parent, name});
        m_open.push_back(place);
        m_arguments.add(static_cast<std::int64_t>(arguments));
        add(time, 2 * std::int64_t{place});
        return m_position - 1;
    }

    void leave(Time time)
    {
        const std::uint32_t place = m_open.back();
        m_open.pop_back();
        add(time, 2 * std::int64_t{place} + 1);
    }

    [[nodiscard]] NameId innermostName() const { return m_paths[m_open.back()].name; }
    void annotate(std::size_t enter, ArgumentsId arguments) { m_annotations.emplace_back(enter, arguments); }
    void markRepaired(std::size_t enter) { m_repaired.push_back(enter); }

    // Adds the stack unless it is empty, and starts another.
    void sealInto(std::vector<SealedStack> &stacks, LaneId lane);

private:
    static std::uint64_t keyOf(LocalPath path) { return (std::uint64_t{path.parent} << 32) | path.name; }
    std::uint32_t addPath(LocalPath path);

    void add(Time time, std::int64_t code)
    {
        m_times.add(time);
        m_codes.add(code);
        m_lowest = std::min(m_lowest, static_cast<std::uint32_t>(m_open.size()));
        if (++m_position % (std::size_t{1} << Stack::depthShift) == 0) [[unlikely]]
            m_lowestDepths.push_back(std::exchange(m_lowest, std::numeric_limits<std::uint32_t>::max()));
    }

    ColumnWriter m_times;
    ColumnWriter m_codes;
    ColumnWriter m_arguments;
    std::size_t m_position = 0;
    std::size_t m_height = 0;
    std::uint32_t m_lowest = std::numeric_limits<std::uint32_t>::max();
    std::vector<std::uint32_t> m_open; // places
    std::vector<std::uint32_t> m_lowestDepths;
    std::vector<LocalPath> m_paths;
    absl::flat_hash_map<std::uint64_t, std::uint32_t> m_places; // by parent and name
    std::vector<std::pair<std::size_t, ArgumentsId>> m_annotations;
    std::vector<std::size_t> m_repaired;
};

} // namespace wideshot
