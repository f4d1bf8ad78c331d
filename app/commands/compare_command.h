#pragma once

#include "app/commands/part.h"
#include "model/analysis/compare/comparison.h"
#include "model/analysis/compare/scaling.h"

namespace wideshot {

// One of the runs that `compare` is given.
struct ComparedInput
{
    Request request; // as if it were the only one
    Part part;
};

// Either a comparison or a scaling.
struct CompareResult
{
    std::vector<ComparedInput> inputs;
    std::shared_ptr<const Comparison> comparison;
    std::shared_ptr<const Scaling> scaling;
};

// Throws UsageError unless each path can be read as a run of its own.
void checkComparedPaths(const Request &request);

// Does all of `compare`, and gives the exit status. `draw` is needed only if the request is for a picture or a report.
[[nodiscard]] int runCompare(const Request &request, void (*draw)(const Request &, const CompareResult &));

} // namespace wideshot
