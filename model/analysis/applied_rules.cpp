#include "model/analysis/applied_rules.h"

#include "model/derived_counters.h"
#include "model/pattern.h"
#include "model/progress.h"
#include "model/unprintable.h"

#include <fmt/core.h>
#include <oneapi/tbb/parallel_for.h>
#include <utf8.h>

namespace wideshot {
namespace {

// Lies in the memo of the copy.
struct AppliedRules
{
    std::shared_ptr<const Trace> source;
    UserRules rules;
};

const AppliedRules *appliedRulesOf(const Trace &trace)
{
    return trace.memo ? trace.memo->find<AppliedRules>() : nullptr;
}

// By name: the first rule that matches it, or the number of rules.
std::vector<std::size_t> firstMatches(const Trace &trace, std::span<const CategoryRule> rules,
                                      const std::stop_token &stop)
{
    std::vector<Pattern> patterns;
    for (const CategoryRule &rule : rules)
        patterns.emplace_back(rule.pattern);
    std::vector<std::size_t> matches(trace.names.size());
    tbb::parallel_for(std::size_t{0}, matches.size(), [&](std::size_t name) {
        throwIfStopped(stop);
        const auto fits = [&](const Pattern &pattern) { return pattern.matches(trace.names[name].text); };
        matches[name] = std::ranges::find_if(patterns, fits) - patterns.begin();
    });
    return matches;
}

void recategorise(Trace &trace, std::span<const CategoryRule> rules, const std::stop_token &stop)
{
    const std::vector<std::size_t> matches = firstMatches(trace, rules, stop);
    for (NameId id = 0; id < trace.names.size(); ++id) {
        if (matches[id] == rules.size())
            continue;
        const CategoryRule &rule = rules[matches[id]];
        Name &name = trace.names[id];
        name.category = rule.category.value_or(name.category);
        name.colour = rule.colour; // the file's own would hide the new category
    }
    const Grouping before = std::exchange(trace.grouping, defaultGrouping(trace));
    if (before.ofName == trace.grouping.ofName)
        return;
    const auto groupOf = [&](PathId path) { return trace.grouping.ofName[trace.paths[path].name]; };
    tbb::parallel_for(StackId{0}, static_cast<StackId>(trace.stacks.size()), [&](StackId stack) {
        throwIfStopped(stop);
        trace.shares[stack] = ShareIndex(trace, stack, groupOf);
    });
}

} // namespace

std::shared_ptr<const Trace> withRules(const std::shared_ptr<const Trace> &trace, const UserRules &rules,
                                       const std::stop_token &stop)
{
    if (rules == rulesOf(*trace))
        return trace;
    const AppliedRules *applied = appliedRulesOf(*trace);
    std::shared_ptr<const Trace> source =
        applied ? applied->source : std::shared_ptr<const Trace>(trace, &ownTraceOf(*trace));
    if (rules.isEmpty())
        return source;
    auto copy = std::make_shared<Trace>(*source);
    copy->memo = std::make_shared<Memo>();
    std::ignore = copy->memo->get<AppliedRules>(stop, [&] { return AppliedRules{source, rules}; });
    if (!rules.categories.empty())
        recategorise(*copy, rules.categories, stop);
    return copy;
}

const UserRules &rulesOf(const Trace &trace)
{
    static const UserRules none;
    const AppliedRules *applied = appliedRulesOf(trace);
    return applied ? applied->rules : none;
}

const Trace &withoutRules(const Trace &trace)
{
    const AppliedRules *applied = appliedRulesOf(trace);
    return *(applied ? applied->source.get() : &trace);
}

std::string exactPattern(const std::string &name)
{
    // People read and edit it, so only what must be is escaped, and control characters are spelled out.
    std::string pattern = "^";
    for (auto next = name.begin(); next != name.end();) {
        const auto start = next;
        const std::uint32_t point = utf8::unchecked::next(next);
        if (isUnprintable(point))
            pattern += fmt::format("\\x{{{:x}}}", point);
        else
            pattern.append(std::string_view(R"(\^$.|?*+()[]{})").find(*start) != std::string_view::npos ? "\\" : "")
                .append(start, next);
    }
    return pattern + '$';
}

std::vector<std::size_t> namesPerRule(const Trace &trace, std::span<const CategoryRule> rules,
                                      const std::stop_token &stop)
{
    std::vector<std::size_t> counts(rules.size() + 1);
    for (const std::size_t rule : firstMatches(trace, rules, stop))
        ++counts[rule];
    counts.pop_back();
    return counts;
}

} // namespace wideshot
