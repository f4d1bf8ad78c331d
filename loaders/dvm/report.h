#pragma once

#include "loaders/dvm/run_writer.h"

// The text that DVM's analyser prints.
namespace wideshot::dvm {

[[nodiscard]] bool isReport(std::string_view head);

// Throws ReadFault if no interval can be read, and Cancelled.
void readReport(std::string_view text, RunWriter &writer, const std::stop_token &stop);

} // namespace wideshot::dvm
