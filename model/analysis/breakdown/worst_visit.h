#pragma once

#include "model/analysis/breakdown/member_parts.h"

namespace wideshot {

// Follows the largest of the members' losses: to the visit with the most communication, to the master's visit with
// the most serial time, or, for idle time, to the longest visit of the slowest. Clipped to the range.
// Linear in that member's events in the range.
[[nodiscard]] std::optional<Visit> worstVisitAmong(const Roster &roster, NodeId node,
                                                   std::span<const MemberPart *const> members, Time idle);

} // namespace wideshot
