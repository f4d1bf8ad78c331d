#pragma once

#include "model/events.h"

namespace wideshot {

// An index that keeps its trace alive. Throws PatternError and Cancelled.
[[nodiscard]] inline std::shared_ptr<const EventIndex>
sharedIndex(std::shared_ptr<const Trace> trace, const EventFilter &filter, const std::stop_token &stop)
{
    const auto *index = new EventIndex(*trace, filter, stop);
    return {index, [trace = std::move(trace)](const EventIndex *done) { delete done; }};
}

} // namespace wideshot
