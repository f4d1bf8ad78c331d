#pragma once

#include "model/shares.h"
#include "views/timeline/pixels.h"

#include <absl/container/node_hash_map.h>

#include <array>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

namespace wideshot {

class EventIndex;
class Palette;
struct State;
struct ViewState;

// The colours of the lanes: the palette's, dimmed where find does not match, and the share indexes that go with them.
class Shading
{
public:
    // The indexes of an `earlier` one, of an earlier snapshot, are taken over and carried on.
    explicit Shading(const ViewState &state, Shading *earlier = nullptr);

    [[nodiscard]] bool suits(const ViewState &state) const;
    [[nodiscard]] const Trace &trace() const { return *m_trace; }
    [[nodiscard]] QRgb background() const { return m_background; }
    [[nodiscard]] bool isFinding() const { return m_hits != nullptr; }

    // Of the innermost state of a visible path. What lies inside a hit is not dimmed.
    [[nodiscard]] QRgb innermostColour(PathId path) const;
    // Of one state, which may be a hit by its arguments.
    [[nodiscard]] QRgb stateColour(const State &state) const;
    [[nodiscard]] QRgb dimmed(QRgb colour) const { return mix(colour, m_background, 208); }

    [[nodiscard]] QRgb waitColour() const { return m_waitColour; }
    // Unless communication has several colours in shares(), or some of it is hidden.
    [[nodiscard]] std::optional<QRgb> communicationColour() const { return m_communicationColour; }

    // For the groups of shares().
    [[nodiscard]] bool isCommunication(GroupId group) const { return m_isCommunication[group % firstDimmed]; }
    [[nodiscard]] QRgb groupColour(GroupId group) const { return m_groupColours[group]; }
    // Of the time in a path as the innermost state, or of the path's own state at its depth.
    [[nodiscard]] GroupId groupOf(PathId path, bool isAtDepth) const;
    // Of the innermost states, or of those at one depth. Built on first use. Safe from any thread.
    [[nodiscard]] const ShareIndex &shares(StackId stack, std::optional<std::uint32_t> depth) const;
    // Call before each frame, and not while shares() or its results are in use. If the indexes have grown past that
    // size, it drops those that no recent frame has used.
    void limitMemory(std::size_t mostIndexedEvents = 400'000'000);
    [[nodiscard]] std::size_t indexedEvents() const { return m_indexedEvents; }

private:
    static constexpr GroupId firstDimmed = 128;

    [[nodiscard]] ShareIndex buildShares(StackId stack, std::optional<std::uint32_t> depth) const;

    std::shared_ptr<const Trace> m_trace;
    std::shared_ptr<const Palette> m_palette;
    std::shared_ptr<const EventIndex> m_hits;
    QRgb m_background;
    QRgb m_waitColour;
    std::optional<QRgb> m_communicationColour;
    std::array<QRgb, 256> m_groupColours{};
    std::array<bool, firstDimmed> m_isCommunication{};
    std::vector<bool> m_isInsideHit;      // by path
    std::vector<bool> m_hasCopiedRegions; // by stack

    mutable std::mutex m_mutex;
    struct Kept
    {
        ShareIndex index;
        std::uint64_t lastFrame = 0;
    };
    using Indexes = absl::node_hash_map<std::pair<StackId, std::optional<std::uint32_t>>, Kept>;
    mutable Indexes m_shares;
    Indexes m_earlierShares; // under the ids of this trace
    mutable std::size_t m_indexedEvents = 0;
    mutable bool m_hasGrown = false;
    std::uint64_t m_frame = 0;
};

} // namespace wideshot
