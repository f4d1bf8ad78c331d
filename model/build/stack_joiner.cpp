#include "model/build/stack_joiner.h"

#include "model/trace.h"

namespace wideshot {

namespace {

class StackJoiner
{
public:
    StackJoiner(const Stack &earlier, const Stack &recent, ColumnJoiner &joiner)
        : m_earlier(earlier), m_recent(recent), m_joiner(joiner), m_running(runningEnters(earlier))
    {
    }

    // Gives the place of each of the stack's paths.
    std::vector<std::uint32_t> addPaths(StackPart part, const ValueChange &names)
    {
        absl::flat_hash_map<PathId, std::uint32_t> parents{{rootPath, 0}};
        std::vector<std::uint32_t> places;
        for (const PathId id : part.stack.paths) {
            const Path &path = part.trace.paths[id];
            const LocalPath local{parents.at(path.parent), static_cast<NameId>(names(path.name))};
            const auto [found, isNew] = m_places.try_emplace({local.parent, local.name}, m_paths.size());
            if (isNew) {
                m_paths.push_back(local);
                m_lengths.push_back(path.length);
            }
            parents.emplace(id, found->second + 1);
            places.push_back(found->second);
        }
        return places;
    }

    SealedStack join(const ValueChange &times, std::span<const std::uint32_t> recentPlaces)
    {
        const std::size_t kept = m_earlier.settledCount();
        const std::size_t skipped = m_running.size();
        const std::size_t count = m_recent.eventCount() - skipped;
        Stack stack{m_recent.lane, std::max(m_earlier.height, m_recent.height)};
        stack.runningCount = m_recent.runningCount;
        stack.paths.resize(m_paths.size());
        stack.times = m_joiner.join(m_earlier.times, kept, times, count,
                                    [&](std::size_t index) { return m_recent.times[skipped + index]; });
        stack.codes = m_joiner.join(m_earlier.codes, kept, {}, count, [&](std::size_t index) {
            const std::int64_t code = m_recent.codes[skipped + index];
            return 2 * std::int64_t{recentPlaces[Stack::placeOf(code)]} + (Stack::isLeave(code) ? 1 : 0);
        });
        stack.arguments =
            m_joiner.join(m_earlier.arguments, m_earlier.arguments.size(), {}, m_recent.arguments.size() - skipped,
                          [&](std::size_t index) { return m_recent.arguments[skipped + index]; });
        stack.repairedEnters = m_joiner.pack(repairedEnters());
        indexDepths(stack);
        return {std::move(stack), std::move(m_paths)};
    }

private:
    [[nodiscard]] std::vector<std::size_t> repairedEnters() const
    {
        std::vector<std::size_t> enters;
        m_earlier.repairedEnters.forEach(0, m_earlier.repairedEnters.size(), [&](std::size_t, std::size_t enter) {
            if (!std::ranges::binary_search(m_running, enter))
                enters.push_back(enter);
        });
        m_recent.repairedEnters.forEach(0, m_recent.repairedEnters.size(), [&](std::size_t, std::size_t enter) {
            const std::size_t skipped = m_running.size();
            enters.push_back(enter < skipped ? m_running[enter] : enter - skipped + m_earlier.settledCount());
        });
        std::ranges::sort(enters);
        return enters;
    }

    void indexDepths(Stack &stack) const
    {
        const std::size_t kept =
            std::min(m_earlier.lowestDepths.leafCount(), m_earlier.settledCount() >> Stack::depthShift);
        const std::size_t leafCount = stack.settledCount() >> Stack::depthShift;
        std::vector<std::uint32_t> leaves(leafCount - kept, std::numeric_limits<std::uint32_t>::max());
        stack.codes.forEach(
            kept << Stack::depthShift, leafCount << Stack::depthShift, [&](std::size_t position, std::int64_t code) {
                std::uint32_t &lowest = leaves[(position >> Stack::depthShift) - kept];
                lowest = std::min(lowest, m_lengths[Stack::placeOf(code)] - (Stack::isLeave(code) ? 1 : 0));
            });
        stack.lowestDepths = m_earlier.lowestDepths;
        stack.lowestDepths.extend(kept, std::move(leaves), Stack::keepLower);
    }

    const Stack &m_earlier;
    const Stack &m_recent;
    ColumnJoiner &m_joiner;
    std::vector<std::size_t> m_running;
    std::vector<LocalPath> m_paths;
    std::vector<std::uint32_t> m_lengths; // of those
    absl::flat_hash_map<std::pair<std::uint32_t, NameId>, std::uint32_t> m_places;
};

} // namespace

SealedStack joinStacks(StackPart earlier, StackPart recent, const ValueChange &times, const ValueChange &names,
                       ColumnJoiner &joiner)
{
    StackJoiner stacks(earlier.stack, recent.stack, joiner);
    stacks.addPaths(earlier, names);
    return stacks.join(times, stacks.addPaths(recent, {}));
}

// Going back through the repaired enters, each is running if it has the path of the next of the made-up ends.
std::vector<std::size_t> runningEnters(const Stack &stack)
{
    std::vector<std::size_t> enters;
    std::size_t end = stack.settledCount();
    for (std::size_t index = stack.repairedEnters.size(); end < stack.eventCount() && index-- > 0;) {
        const auto enter = static_cast<std::size_t>(stack.repairedEnters[index]);
        if (stack.codes[enter] + 1 == stack.codes[end]) {
            enters.push_back(enter);
            ++end;
        }
    }
    std::ranges::reverse(enters);
    return enters;
}

} // namespace wideshot
