#include "app/commands/rule_options.h"

#include "app/commands/terminal.h"
#include "model/analysis/applied_rules.h"
#include "model/analysis/counter_derivation.h"
#include "model/pattern.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_split.h>
#include <fmt/format.h>

namespace wideshot {
namespace {

std::string withoutBlanks(const std::string &text)
{
    return std::string(absl::StripAsciiWhitespace(text));
}

CategoryRule parseCategoryRule(const std::string &text)
{
    const std::size_t equals = text.rfind('=');
    if (equals == std::string::npos || equals == 0)
        throw UsageError("expected a pattern and a category, a colour or both, as in '^halo=communication,#d55e00'.");
    CategoryRule rule{.pattern = text.substr(0, equals)};
    std::ignore = Pattern(rule.pattern);
    for (const std::string &word : std::vector<std::string>(absl::StrSplit(text.substr(equals + 1), ','))) {
        if (const std::optional<Rgb> colour = colourFromText(withoutBlanks(word))) {
            rule.colour = colour;
        } else if (const std::optional<Category> category = categoryNamed(withoutBlanks(word))) {
            rule.category = category;
        } else {
            const auto nameOf = [](std::size_t index) { return categoryName(static_cast<Category>(index)); };
            throw UsageError(fmt::format(
                "expected a colour such as #d55e00, or one of {}.",
                fmt::join(std::views::iota(std::size_t{0}, categoryCount) | std::views::transform(nameOf), ", ")));
        }
    }
    return rule;
}

// A counter's name may hold a slash; blanks around another then mark the one that divides.
RatioRule parseRatioRule(const std::string &text)
{
    const std::pair<std::string, std::string> sides = absl::StrSplit(text, absl::MaxSplits('=', 1));
    const char *divider = sides.second.find(" / ") == std::string::npos ? "/" : " / ";
    const std::vector<std::string> terms = absl::StrSplit(sides.second, divider);
    RatioRule rule{withoutBlanks(sides.first), withoutBlanks(terms.front()), withoutBlanks(terms.back())};
    if (terms.size() != 2 || rule.name.empty() || rule.numerator.empty() || rule.denominator.empty())
        throw UsageError("expected a name and two counters, as in ipc=instructions/cycles. Where their names hold a "
                         "slash, put blanks around the one that divides.");
    return rule;
}

} // namespace

void addRuleOptions(Options &options, Request &request)
{
    options.addValues(
        "--category", "REGEX=WHAT", "Give names a category or a colour: '^halo=communication,#d55e00'",
        [&request](const std::string &text) { request.rules.categories.push_back(parseCategoryRule(text)); });
    options.addValues("--ratio", "NAME=A/B", "Add a counter, as in ipc=instructions/cycles",
                      [&request](const std::string &text) { request.rules.ratios.push_back(parseRatioRule(text)); });
}

std::shared_ptr<const Trace> withUserRules(const Request &request, const std::shared_ptr<const Trace> &trace)
{
    static auto &kept = *new std::vector<std::shared_ptr<const Trace>>;
    const std::shared_ptr<const Trace> seen = kept.emplace_back(withRules(trace, request.rules));
    for (const std::string &sentence : idleRulesOf(seen))
        tell(fmt::format("note: {}: {}", request.title(), sentence));
    return seen;
}

} // namespace wideshot
