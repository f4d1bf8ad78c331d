#include "model/analysis/counter_derivation.h"

#include "model/analysis/applied_rules.h"
#include "model/analysis/gpu/device_counters.h"
#include "model/analysis/ratio_counters.h"
#include "model/storage.h"

namespace wideshot {

bool lacksDerivedCounters(const Trace &trace)
{
    return &ownTraceOf(trace) == &trace && (mayHaveDeviceCounters(trace) || !rulesOf(trace).ratios.empty());
}

std::shared_ptr<const Trace> withDerivedCounters(const std::shared_ptr<const Trace> &trace, const std::stop_token &stop)
{
    if (!lacksDerivedCounters(*trace))
        return trace;
    const auto &kept = trace->memo->get<DerivedCounters>(stop, [&] {
        const auto storage = std::make_shared<Storage>();
        DerivedCounters derived{.own = trace.get(), .trace = *trace, .storage = storage};
        // The memo owns the copy, which so must not own the memo.
        derived.trace.memo = {std::shared_ptr<Memo>(), trace->memo.get()};
        if (mayHaveDeviceCounters(*trace))
            addDeviceCounters(derived, *storage, stop);
        addRatios(derived, rulesOf(*trace).ratios, *storage, stop);
        return derived;
    });
    return kept.trace.counters.size() == trace->counters.size() ? trace
                                                                : std::shared_ptr<const Trace>(trace, &kept.trace);
}

} // namespace wideshot
