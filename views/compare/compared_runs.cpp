#include "views/compare/compared_runs.h"

#include "model/analysis/compare/comparison_tables.h"
#include "model/analysis/steps/step_index.h"
#include "model/text.h"

#include <fmt/core.h>

namespace wideshot {
namespace {

// Each name of B that A has too, with A's.
std::vector<OfBothRuns<NameId>> namesInBoth(const OfBothRuns<ViewState> &states, const std::stop_token &stop)
{
    OfBothRuns<std::vector<std::string>> texts;
    for (const std::size_t run : bothRuns) {
        for (const Name &name : states[run].trace->names)
            texts[run].push_back(name.text);
    }
    const MatchedNames matched = matchNames(texts[runA], texts[runB], stop);
    std::vector<NameId> inA(matched.labels.size());
    for (NameId name = 0; name < texts[runA].size(); ++name)
        inA[matched.ofNames[runA][name]] = name;
    std::vector<OfBothRuns<NameId>> pairs;
    for (NameId name = 0; name < texts[runB].size(); ++name) {
        if (const MatchId match = matched.ofNames[runB][name]; matched.isShared[match])
            pairs.push_back({inA[match], name});
    }
    return pairs;
}

} // namespace

std::vector<std::string> ComparedRuns::notes() const
{
    std::vector<std::string> all = comparison->notes();
    for (const std::size_t run : bothRuns) {
        if (const std::vector<Problem> &problems = comparison->runs[run]->trace->problems; !problems.empty()) {
            all.push_back(fmt::format("{} was read with {}, such as: {}", letterOfRun(run).toStdString(),
                                      formatCountOf(problems.size(), "problem"), problems.front().message));
        }
    }
    return all;
}

Scope comparedScope(const ViewState &state)
{
    Scope scope = state.scope();
    if (!std::holds_alternative<Scope>(state.selection) || state.trace->storedBreakdown)
        scope.range = state.trace->range();
    return scope;
}

ComparedRuns compareScopes(const OfBothRuns<ViewState> &states, const OfBothRuns<Scope> &scopes,
                           const std::stop_token &stop, const OfBothRuns<MetricId> &metrics, ComparePer per)
{
    const auto partOf = [&](std::size_t run) { return ComparedPart{states[run].trace, scopes[run], metrics[run]}; };
    const auto hasSteps = [&](const ViewState &state) { return !stepIndexOf(*state.trace, stop).steps.empty(); };
    const auto times = comparableTimesOf(std::array{partOf(runA), partOf(runB)}, per, stop);
    const std::shared_ptr<const Comparison> comparison = compareRuns(times[runA], times[runB], stop);
    return {{states[runA].title, states[runB].title},
            comparison,
            differentialTree(*comparison),
            std::ranges::all_of(states, hasSteps)};
}

std::vector<OfBothRuns<MetricId>> metricsInBoth(const Trace &a, const Trace &b)
{
    std::vector<OfBothRuns<MetricId>> metrics{{0, 0}};
    for (MetricId inA = 1; inA < metricsOf(a).size(); ++inA) {
        if (const MetricId inB = findMetric(b, metricsOf(a)[inA].name).value_or(0);
            inB != 0 && metricsOf(b)[inB].decimals == 0)
            metrics.push_back({inA, inB});
    }
    return metrics;
}

void shareColours(OfBothRuns<ViewState> &states, const std::stop_token &stop)
{
    const std::vector<OfBothRuns<NameId>> pairs = namesInBoth(states, stop);
    // A colour that only one file gives is chosen for the other run, so that its summaries have it too.
    OfBothRuns<std::map<NameId, NameStyle>> styles{states[runA].palette->styles(), states[runB].palette->styles()};
    for (const OfBothRuns<NameId> &names : pairs) {
        const auto givenIn = [&](std::size_t run) { return states[run].trace->names[names[run]].colour; };
        if (givenIn(runA) == givenIn(runB))
            continue;
        const auto [giver, taker] = givenIn(runA) ? std::pair(runA, runB) : std::pair(runB, runA);
        styles[taker][names[taker]].colour = states[giver].palette->colour(names[giver]) & RGB_MASK;
    }
    const auto paletteOf = [&](std::size_t run) {
        return std::make_shared<Palette>(states[run].trace, states[run].theme, std::move(styles[run]));
    };
    const std::shared_ptr<Palette> ofA = paletteOf(runA);
    const std::shared_ptr<Palette> ofB = paletteOf(runB);
    for (const OfBothRuns<NameId> &names : pairs)
        ofB->setShade(names[runB], ofA->colour(names[runA]));
    states[runA].palette = ofA;
    states[runB].palette = ofB;
}

QString letterOfRun(std::size_t run)
{
    return QChar(run == runA ? u'A' : u'B');
}

} // namespace wideshot
