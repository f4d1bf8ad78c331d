// Times the named queries of the model on one run. Prints a line `name p50_ms p99_ms max_ms` for each.

#include "loaders/open_run.h"
#include "model/analysis/breakdown/breakdown.h"
#include "model/analysis/charts/histogram.h"
#include "model/analysis/charts/message_matrix.h"
#include "model/analysis/charts/mountain.h"
#include "model/analysis/charts/run_flame.h"
#include "model/analysis/profile.h"
#include "model/events.h"

#include <fmt/core.h>

#include <chrono>
#include <cstdio>
#include <map>
#include <random>

using namespace wideshot;

namespace {

constexpr std::size_t repeats = 200;

// The query returns how many results it found. Finding none at all would mean that nothing was measured.
void measure(std::string_view name, absl::FunctionRef<std::size_t()> query)
{
    std::vector<double> milliseconds;
    std::size_t found = 0;
    for (std::size_t i = 0; i < repeats; ++i) {
        const auto start = std::chrono::steady_clock::now();
        found += query();
        milliseconds.push_back(
            std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count());
    }
    if (found == 0)
        throw std::runtime_error(fmt::format("{} found nothing", name));
    std::ranges::sort(milliseconds);
    fmt::print("{} {:.3f} {:.3f} {:.3f}\n", name, milliseconds[repeats / 2], milliseconds[repeats * 99 / 100 - 1],
               milliseconds.back());
}

class Queries
{
public:
    explicit Queries(const std::shared_ptr<const Trace> &trace)
        : m_shared(trace), m_trace(*trace), m_scope(trace->wholeScope()), m_events(*trace, {})
    {
    }

    std::size_t profile() { return profileByName(m_trace, profileByPath(m_trace, anyScope())).size(); }

    // The first of them also finds the run's waits and intervals, which shows as the worst time.
    std::size_t breakdown() { return breakdownOf(m_shared, anyScope())->intervals().size(); }

    // The tree and its frames on a screen 1,920 pixels wide, in turn top-down and bottom-up.
    std::size_t flame()
    {
        const auto direction = static_cast<FlameDirection>(m_random() % 2);
        return FlameLayout(flameTreeOf(m_trace, anyScope(), 0, nameTexts(m_trace)), direction, {}, 1e-3)
                   .frames()
                   .size() -
               1;
    }

    // Of the name with the most calls, which costs the most.
    std::size_t histogram() { return wideshot::histogram(m_trace, anyScope(), m_commonest).totals.calls; }

    std::size_t matrix()
    {
        const auto matrix = std::make_shared<MessageMatrix>(messageMatrix(m_trace, anyScope()));
        return MatrixCells(matrix, MatrixAmount::Bytes, {}, 500).matrix->pairs.size();
    }

    std::size_t mountain()
    {
        constexpr Time columns = 1920;
        const Scope &scope = anyScope();
        std::vector<Time> edges;
        for (Time column = 0; column <= columns; ++column)
            edges.push_back(scope.range.begin + (scope.range.length() * column / columns));
        return mountainRange(m_trace, scope.lanes, std::move(edges), std::identity()).bands.size();
    }

    // As typing a name does: index its hits on all lanes, and read the first after some time.
    std::size_t find()
    {
        const auto path = static_cast<PathId>(1 + m_random() % (m_trace.paths.size() - 1));
        const EventIndex hits(m_trace, {.pattern = literal(m_trace.nameOfPath(path).text), .isFind = true});
        const std::uint64_t next = hits.firstAt(anyTime());
        return hits.read(next < hits.size() ? next : 0, 1).size();
    }

    std::size_t nthEvent() { return m_events.read(m_random() % m_events.size(), 1).size(); }

private:
    // Half of the ranges have two random ends; the others are zoomed in, by up to a million times.
    const Scope &anyScope()
    {
        const auto [begin, end] = std::minmax({anyTime(), anyTime()});
        const int zoom = m_random() % 2 == 0 ? 0 : static_cast<int>(m_random() % 20);
        m_scope.range = {begin, begin + ((end - begin) >> zoom) + 1};
        return m_scope;
    }

    static NameSet commonestName(const Trace &trace)
    {
        const auto callsOf = [](const NameProfile &row) { return row.totals.whole.calls; };
        const NameId name =
            std::ranges::max(profileByName(trace, profileByPath(trace, trace.wholeScope())), {}, callsOf).name;
        return nameSetOf(trace, {&name, 1});
    }

    Time anyTime() { return static_cast<Time>(m_random() % m_trace.range().length()); }
    static std::string literal(const std::string &text) { return "\\Q" + text + "\\E"; }

    std::shared_ptr<const Trace> m_shared;
    const Trace &m_trace;
    Scope m_scope;
    EventIndex m_events;
    NameSet m_commonest = commonestName(m_trace);
    std::mt19937_64 m_random{1};
};

} // namespace

int main(int argc, char **argv)
try {
    if (argc < 3) {
        std::fputs("usage: bench_queries PATH QUERY...\n", stderr);
        return 2;
    }
    const std::shared_ptr<const Trace> trace = openRun(argv[1]);
    if (trace->stateCount == 0)
        throw std::runtime_error("the run has no states");
    Queries queries(trace);
    const std::map<std::string_view, std::size_t (Queries::*)()> known{
        {"profile", &Queries::profile},   {"find", &Queries::find},           {"nth-event", &Queries::nthEvent},
        {"flame", &Queries::flame},       {"histogram", &Queries::histogram}, {"matrix", &Queries::matrix},
        {"mountain", &Queries::mountain}, {"breakdown", &Queries::breakdown},
    };
    for (const std::string_view name : std::span(argv + 2, argv + argc)) {
        const auto query = known.find(name);
        if (query == known.end())
            throw std::runtime_error(fmt::format("there is no query {}", name));
        measure(name, [&] { return (queries.*query->second)(); });
    }
    return 0;
} catch (const std::exception &error) {
    std::fprintf(stderr, "bench_queries: %s\n", error.what());
    return 1;
}
