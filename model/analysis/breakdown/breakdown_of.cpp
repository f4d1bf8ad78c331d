#include "model/analysis/breakdown/derived_breakdown.h"

namespace wideshot {
namespace {

std::shared_ptr<const Breakdown> storedBreakdownOf(const Trace &trace, const Scope &scope)
{
    const std::vector<Processor> &all = trace.storedBreakdown->processors();
    std::vector<std::uint32_t> chosen;
    for (std::uint32_t processor = 0; processor < all.size(); ++processor) {
        if (all[processor].lane && std::ranges::binary_search(scope.lanes, *all[processor].lane))
            chosen.push_back(processor);
    }
    const bool isWhole = chosen.size() == all.size() || scope.lanes.size() == trace.lanes.size();
    const std::shared_ptr<const Breakdown> part = isWhole ? nullptr : trace.storedBreakdown->restrictedTo(chosen);
    return part ? part : trace.storedBreakdown;
}

} // namespace

std::shared_ptr<const Breakdown> breakdownOf(const std::shared_ptr<const Trace> &trace, const Scope &scope,
                                             const std::stop_token &stop)
{
    if (trace->storedBreakdown)
        return storedBreakdownOf(*trace, scope);
    return std::make_shared<DerivedBreakdown>(trace, scope, stop);
}

} // namespace wideshot
