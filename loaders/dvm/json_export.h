#pragma once

#include "loaders/dvm/run_writer.h"

// The JSON that DVM's analyser writes with -j.
namespace wideshot::dvm {

[[nodiscard]] bool isExport(std::string_view head);

// Throws ReadFault if no interval can be read, and Cancelled.
void readExport(std::string_view text, RunWriter &writer, const std::stop_token &stop);

} // namespace wideshot::dvm
