#include "views/timeline/shading.h"

#include "views/breakdown/loss_colours.h"
#include "views/common/copied_regions.h"
#include "views/common/succession.h"
#include "views/common/view_state.h"

#include <absl/container/flat_hash_map.h>

namespace wideshot {

Shading::Shading(const ViewState &state, Shading *earlier)
    : m_trace(state.trace), m_palette(state.palette), m_hits(state.hits), m_background(state.theme.background.rgb()),
      m_waitColour(timePartColour(TimePart::Waiting, state.theme))
{
    if (earlier != nullptr && earlier->m_trace->isGrowing && m_trace->isGrowing) {
        const Succession succession(*earlier->m_trace, *m_trace);
        earlier->m_shares.merge(earlier->m_earlierShares);
        for (auto &[key, index] : earlier->m_shares) {
            if (const std::optional<StackId> stack = succession.stack(key.first))
                m_earlierShares.emplace(std::pair(*stack, key.second), std::move(index));
        }
    }
    for (StackId stack = 0; stack < m_trace->stacks.size(); ++stack)
        m_hasCopiedRegions.push_back(hasCopiedRegions(*m_trace, stack));
    m_groupColours.fill(m_background);
    for (std::size_t group = 1; group < m_palette->grouping().groups.size(); ++group) {
        m_groupColours[group] = m_palette->groupColour(static_cast<GroupId>(group));
        m_groupColours[group + firstDimmed] = dimmed(m_groupColours[group]);
        m_isCommunication[group] = m_palette->grouping().groups[group].category == Category::Communication;
    }
    if (!m_hits && m_palette->styles().empty() && std::ranges::count(m_isCommunication, true) == 1)
        m_communicationColour =
            m_groupColours.at(std::ranges::find(m_isCommunication, true) - m_isCommunication.begin());
    if (!m_hits)
        return;
    m_isInsideHit.resize(m_trace->paths.size());
    for (PathId id = rootPath + 1; id < m_trace->paths.size(); ++id) {
        const Path &path = m_trace->paths[id];
        m_isInsideHit[id] = m_isInsideHit[path.parent] || m_hits->names()[path.name];
    }
}

bool Shading::suits(const ViewState &state) const
{
    return state.palette == m_palette && state.hits == m_hits && state.theme.background.rgb() == m_background;
}

QRgb Shading::innermostColour(PathId path) const
{
    const QRgb colour = m_palette->colour(m_trace->paths[path].name);
    return !m_hits || m_isInsideHit[path] ? colour : dimmed(colour);
}

QRgb Shading::stateColour(const State &state) const
{
    const QRgb colour = m_palette->colour(state.name);
    const Event enter{.time = state.begin, .lane = state.lane, .owner = state.stack, .position = state.enter};
    return !m_hits || m_hits->contains(enter) ? colour : dimmed(colour);
}

GroupId Shading::groupOf(PathId path, bool isAtDepth) const
{
    const GroupId group = m_palette->groupOf(path);
    const bool isLit = !m_hits || (isAtDepth ? m_hits->names()[m_trace->paths[path].name] : m_isInsideHit[path]);
    return isLit || group == noGroup ? group : static_cast<GroupId>(group + firstDimmed);
}

const ShareIndex &Shading::shares(StackId stack, std::optional<std::uint32_t> depth) const
{
    if (!depth && !m_hits && !m_hasCopiedRegions[stack])
        return m_palette->shares(stack);
    {
        const std::scoped_lock lock(m_mutex);
        if (const auto found = m_shares.find(std::pair(stack, depth)); found != m_shares.end()) {
            found->second.lastFrame = m_frame;
            return found->second.index;
        }
    }
    ShareIndex index = buildShares(stack, depth);
    const std::scoped_lock lock(m_mutex);
    const auto [kept, isNew] = m_shares.try_emplace(std::pair(stack, depth), Kept{std::move(index), m_frame});
    m_indexedEvents += isNew ? m_trace->stacks[stack].eventCount() : 0;
    m_hasGrown = true;
    return kept->second.index;
}

void Shading::limitMemory(std::size_t mostIndexedEvents)
{
    // A frame that is overtaken uses only some of what is in view.
    constexpr std::uint64_t recentFrames = 16;
    ++m_frame;
    if (!std::exchange(m_hasGrown, false) || m_indexedEvents <= mostIndexedEvents)
        return;
    m_earlierShares.clear();
    absl::erase_if(m_shares, [&](const auto &entry) {
        const bool isOld = entry.second.lastFrame + recentFrames < m_frame;
        m_indexedEvents -= isOld ? m_trace->stacks[entry.first.first].eventCount() : 0;
        return isOld;
    });
}

ShareIndex Shading::buildShares(StackId stack, std::optional<std::uint32_t> depth) const
{
    const auto found = m_earlierShares.find(std::pair(stack, depth));
    const ShareIndex *earlier = found == m_earlierShares.end() ? nullptr : &found->second.index;
    const auto groupOfInnermost = [&](PathId path) {
        const PathId shown = m_palette->visiblePath(path);
        return shown != rootPath && isCopiedRegion(*m_trace, stack, shown) ? noGroup : groupOf(path, false);
    };
    if (!depth)
        return {*m_trace, stack, groupOfInnermost, earlier};

    absl::flat_hash_map<PathId, GroupId> groups;
    for (const PathId id : m_trace->stacks[stack].paths) {
        const Path &path = m_trace->paths[id];
        GroupId group = noGroup;
        if (path.length > *depth + 1)
            group = groups[path.parent];
        else if (path.length == *depth + 1 && !m_palette->isHidden(path.name))
            group = groupOf(id, true);
        groups[id] = group;
    }
    return {*m_trace, stack, [&](PathId path) { return groups[path]; }, earlier};
}

} // namespace wideshot
