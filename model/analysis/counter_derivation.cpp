#include "model/analysis/counter_derivation.h"

#include "model/analysis/applied_rules.h"
#include "model/analysis/gpu/device_counters.h"
#include "model/analysis/ratio_counters.h"
#include "model/storage.h"

#include <fmt/format.h>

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

std::vector<std::string> idleRulesOf(const std::shared_ptr<const Trace> &trace)
{
    const auto &[categories, ratios] = rulesOf(*trace);
    std::vector<std::string> sentences;
    const std::vector<std::size_t> counts =
        categories.empty() ? std::vector<std::size_t>() : namesPerRule(*trace, categories);
    for (std::size_t rule = 0; rule < counts.size(); ++rule) {
        if (counts[rule] == 0)
            sentences.push_back(fmt::format("The category rule '{}' applies to no name.", categories[rule].pattern));
    }
    for (const RatioRule &rule : ratios) {
        if (const std::optional<std::string> cause = whyNoRatio(*withDerivedCounters(trace), rule))
            sentences.push_back(fmt::format("The ratio '{}' is left out. {}", rule.name, *cause));
    }
    return sentences;
}

} // namespace wideshot
