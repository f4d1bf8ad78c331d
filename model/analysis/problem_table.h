#pragma once

#include "model/table.h"

#include <memory>

namespace wideshot {

// Row r is trace.problems[r]. Keys: kind, count, first, message. Subjects have the lane of the first place, if any.
[[nodiscard]] std::shared_ptr<const Table> problemTable(const Trace &trace);

} // namespace wideshot
