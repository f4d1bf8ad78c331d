#pragma once

#include "app/commands/request.h"

#include <memory>
#include <optional>
#include <vector>

namespace wideshot {

// What the options choose, without a saved view.
// Throws UsageError for ranks and steps that the run lacks, and for a range after its end.
[[nodiscard]] Scope scopeOf(const Trace &trace, const PartRequest &request);

// What a request chooses of a loaded run.
class Part
{
public:
    // Throws as scopeOf() does. Tells what the run lacks of a saved view's range and lanes.
    Part(std::shared_ptr<const Trace> trace, const PartRequest &request);

    [[nodiscard]] const std::shared_ptr<const Trace> &trace() const { return m_trace; }
    [[nodiscard]] const Scope &scope() const { return m_scope; }
    [[nodiscard]] StepNumbers steps() const { return m_request.steps.value_or(StepNumbers()); }
    // Null for all.
    [[nodiscard]] const NameSet *names() const { return m_names ? &*m_names : nullptr; }
    [[nodiscard]] bool holdsProcess(const Process &process) const;
    [[nodiscard]] std::vector<CounterId> counters() const;
    [[nodiscard]] EventFilter eventFilter() const;

private:
    std::shared_ptr<const Trace> m_trace;
    PartRequest m_request;
    Scope m_scope;
    std::optional<NameSet> m_names;
};

} // namespace wideshot
