#pragma once

#include "views/timeline/hit_test.h"

#include <QString>

// Rich text, with every figure from the model and every name escaped.
namespace wideshot {

// Empty for no target.
[[nodiscard]] QString toolTipOf(const ViewState &state, const Target &target);
[[nodiscard]] QString toolTipOf(const Trace &trace, const Row &row);
[[nodiscard]] QString toolTipOf(const Mark &mark);

} // namespace wideshot
