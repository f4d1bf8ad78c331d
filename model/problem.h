#pragma once

#include "model/types.h"

#include <optional>
#include <string>
#include <string_view>

namespace wideshot {

// Declared as a constant by whoever can meet it.
struct ProblemKind
{
    std::string_view id;      // such as "malformed_record"; scripts rely on it
    std::string_view message; // a sentence: what was wrong, and what was done about it
};

// All the input of one kind that was skipped, repaired or inferred.
struct Problem
{
    std::string kind;
    std::string message;
    std::uint64_t count = 0;
    std::string first; // the first place, in words: "trace.json, byte 1204" or "rank 2, at 1.5 ms"
    std::optional<LaneId> lane;
    std::optional<Time> time;
};

} // namespace wideshot
