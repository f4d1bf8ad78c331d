#pragma once

#include "model/states.h"

#include <stop_token>

namespace wideshot {

struct SourcePlace
{
    std::string file;             // as the run has it: it may be relative, or of another machine
    std::uint32_t line = 0;       // 0 if unknown
    std::optional<NameId> caller; // whose place it is, where the subject has none of its own

    // "solver.c:12".
    [[nodiscard]] std::string text() const;
    bool operator==(const SourcePlace &) const = default;
};

// All that is known of the thing whose place is sought. Ids that the trace lacks count as unknown.
struct SourceSubject
{
    std::string file; // with the line, where they are given outright, as for an interval
    std::int64_t line = 0;
    std::optional<NameId> name;
    std::optional<PathId> path;
    std::optional<State> state;          // stands for its name and path too
    ArgumentsId arguments = noArguments; // of an instant
};

// Its own place, or else one in its arguments, or else that of its nearest caller, across the launch of a GPU's work.
// A caller that the user wrote goes before those in PyTorch and Python's library. For a worker; throws Cancelled.
[[nodiscard]] std::optional<SourcePlace> sourcePlaceOf(const Trace &trace, const SourceSubject &subject,
                                                       const std::stop_token &stop = {});

} // namespace wideshot
