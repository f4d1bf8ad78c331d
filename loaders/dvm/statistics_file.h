#pragma once

#include "loaders/dvm/byte_stream.h"
#include "loaders/dvm/run_writer.h"

namespace wideshot::dvm {

[[nodiscard]] bool isStatisticsFile(std::string_view head);

// Throws ReadFault if no processor can be read, and Cancelled.
void readStatisticsFile(FileBytes &bytes, RunWriter &writer, const std::stop_token &stop);

} // namespace wideshot::dvm
