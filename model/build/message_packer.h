#pragma once

#include "model/build/message_matcher.h"

#include <span>

namespace wideshot {

// Fills in the lanes' sends and receives.
void packMessages(RawMessages messages, Arrangement &arrangement, Storage &storage, Trace &trace);

// Adds each process's shift to the times of its ends.
void shiftMessages(std::span<const Time> shifts, const Arrangement &arrangement, Storage &storage, Trace &trace);

} // namespace wideshot
