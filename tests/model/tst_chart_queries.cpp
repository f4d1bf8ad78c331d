#include "model/analysis/charts/chart_tables.h"
#include "model/analysis/charts/message_matrix.h"
#include "model/analysis/charts/mountain.h"
#include "model/analysis/charts/run_flame.h"
#include "model/metric.h"
#include "tests/support/random_run.h"

#include <QTest>

#include <map>
#include <numeric>
#include <random>

using namespace wideshot;

namespace {

using Chain = std::vector<std::string>;
using PlainState = RandomRun::PlainState;

Time overlap(const PlainState &state, TimeRange range)
{
    return std::max<Time>(0, std::min(state.end, range.end) - std::max(state.begin, range.begin));
}

bool isInScope(const Scope &scope, LaneId lane)
{
    return std::ranges::count(scope.lanes, lane) > 0;
}

std::map<Chain, Time> exclusiveTimes(const RandomRun &run, const Scope &scope)
{
    std::map<Chain, Time> times;
    for (const PlainState &state : run.states) {
        if (!isInScope(scope, state.lane) || overlap(state, scope.range) == 0)
            continue;
        times[state.path] += overlap(state, scope.range);
        if (state.path.size() > 1)
            times[Chain(state.path.begin(), state.path.end() - 1)] -= overlap(state, scope.range);
    }
    std::erase_if(times, [](const auto &entry) { return entry.second == 0; });
    return times;
}

// Every frame's weight, by the names from the first row down to it.
std::map<Chain, Time> plainFrames(const std::map<Chain, Time> &exclusive, FlameDirection direction)
{
    std::map<Chain, Time> frames;
    for (const auto &[path, time] : exclusive) {
        Chain chain = path;
        if (direction == FlameDirection::BottomUp)
            std::ranges::reverse(chain);
        for (; !chain.empty(); chain.pop_back())
            frames[chain] += time;
    }
    return frames;
}

Chain chainOf(const FlameLayout &layout, const FlameFrame &frame)
{
    Chain chain;
    for (const LabelId label : layout.focusOn(layout.indexOf(frame)).labels)
        chain.push_back(layout.tree().labels()[label]);
    return chain;
}

// `count` nodes of weight 1, each under parentOf(it), with labelOf(it).
std::shared_ptr<const FlameTree> plainTree(NodeId count, const std::function<NodeId(NodeId)> &parentOf,
                                           const std::function<LabelId(NodeId)> &labelOf)
{
    std::vector<FlameNode> nodes(1);
    for (NodeId node = 1; node <= count; ++node)
        nodes.push_back({parentOf(node), labelOf(node), {.weight = 1, .calls = 1}});
    return std::make_shared<FlameTree>(std::vector<std::string>(count + 1), std::move(nodes));
}

} // namespace

class TestChartQueries : public QObject
{
    Q_OBJECT

    std::mt19937_64 m_random{7};

    // Seeds differ in shape: few or many names, coarse or fine times, and one event block or several.
    static RandomRun runOf(unsigned seed)
    {
        return RandomRun({.seed = seed,
                          .lanes = 2 + (seed % 4),
                          .statesPerLane = seed % 2 == 0 ? 1200U : 150U,
                          .names = seed % 3 == 0 ? 2U : 9U,
                          .maxStep = seed % 4 == 1 ? 2 : 100'000});
    }

    Scope randomScope(const Trace &trace)
    {
        const auto anyTime = [&] { return static_cast<Time>(m_random() % trace.range().length()); };
        const auto [begin, end] = std::minmax({anyTime(), anyTime()});
        Scope scope = trace.wholeScope();
        if (m_random() % 4 != 0) {
            scope.range = {begin, end + 1};
            scope.lanes.erase(scope.lanes.begin() + static_cast<int>(m_random() % scope.lanes.size()));
        }
        return scope;
    }

    void forRandomScopes(const std::function<void(const RandomRun &, const Scope &)> &check)
    {
        for (unsigned seed = 1; seed <= 6 && !QTest::currentTestFailed(); ++seed) {
            const RandomRun run = runOf(seed);
            for (int round = 0; round < 3; ++round)
                check(run, randomScope(*run.trace));
        }
    }

    static void checkMerging(const FlameLayout &layout, const std::map<Chain, Time> &expected, double narrowest)
    {
        const double full = layout.frames()[layout.focusFrame()].sums.weight;
        for (const FlameFrame &frame : layout.frames() | std::views::drop(layout.focusFrame())) {
            const bool isFocus = layout.indexOf(frame) == layout.focusFrame();
            QVERIFY(std::abs((frame.width * full) - frame.sums.weight) < 1e-3);
            if (frame.kind == FlameFrame::Kind::Merged)
                continue;
            const Chain chain = chainOf(layout, frame);
            QVERIFY(isFocus || frame.width >= narrowest * 0.999);
            QVERIFY(chain.empty() || amountOfWeight(frame.sums.weight) == expected.at(chain));
            Time weight = 0;
            std::uint32_t count = 0;
            for (auto entry = expected.upper_bound(chain);
                 entry != expected.end() && std::ranges::mismatch(chain, entry->first).in1 == chain.end(); ++entry) {
                weight += entry->first.size() == chain.size() + 1 ? entry->second : 0;
                count += entry->first.size() == chain.size() + 1 ? 1 : 0;
            }
            double left = frame.left;
            for (const FlameFrame &child : layout.childrenOf(layout.indexOf(frame))) {
                QCOMPARE(child.left, left);
                left += child.width;
                weight -= amountOfWeight(child.sums.weight);
                count -= child.siblingCount;
            }
            QVERIFY(weight == 0 && count == 0);
        }
    }

private Q_SLOTS:
    void framesWeighWhatTheStatesTake()
    {
        forRandomScopes([this](const RandomRun &run, const Scope &scope) {
            const auto tree = flameTreeOf(*run.trace, scope, 0, nameTexts(*run.trace));
            for (const FlameDirection direction : {FlameDirection::TopDown, FlameDirection::BottomUp}) {
                const std::map<Chain, Time> expected = plainFrames(exclusiveTimes(run, scope), direction);
                const auto whole = std::make_shared<FlameLayout>(tree, direction, FlameFocus(), 0);
                std::map<Chain, Time> found;
                for (const FlameFrame &frame : whole->frames() | std::views::drop(1))
                    found[chainOf(*whole, frame)] = amountOfWeight(frame.sums.weight);
                QVERIFY(found == expected);
                QCOMPARE(flameTable(whole, metricsOf(*run.trace).front())->rowCount(), expected.size());

                const FlameLayout coarse(tree, direction, {}, 0.03);
                checkMerging(coarse, expected, 0.03);
                const FlameFrame &target = coarse.frames()[m_random() % coarse.frames().size()];
                const FlameLayout zoomed(tree, direction, coarse.focusOn(coarse.indexOf(target)), 0.03);
                QCOMPARE(zoomed.frames()[zoomed.focusFrame()].sums.weight, target.sums.weight);
                checkMerging(zoomed, expected, 0.03);
            }
        });
    }

    void searchCountsEachMomentOnceAndSeesIntoMergedFrames()
    {
        forRandomScopes([](const RandomRun &run, const Scope &scope) {
            const auto tree = flameTreeOf(*run.trace, scope, 0, nameTexts(*run.trace));
            std::vector<bool> isMatch;
            for (const std::string &label : tree->labels())
                isMatch.push_back(label == "f1");
            Time weight = 0;
            for (const auto &[path, time] : exclusiveTimes(run, scope))
                weight += std::ranges::count(path, "f1") > 0 ? time : 0;
            for (const FlameDirection direction : {FlameDirection::TopDown, FlameDirection::BottomUp}) {
                const FlameLayout coarse(tree, direction, {}, 0.05);
                const FlameMatches matches = matchFrames(coarse, isMatch);
                QCOMPARE(amountOfWeight(matches.weight), weight);
                for (const FlameFrame &frame : coarse.frames()) {
                    if (frame.kind != FlameFrame::Kind::Merged)
                        continue;
                    const FlameLayout inside(tree, direction, coarse.focusOn(coarse.indexOf(frame)), 0);
                    const bool holdsMatch = std::ranges::any_of(
                        inside.frames() | std::views::drop(inside.focusFrame() + 1),
                        [&](const FlameFrame &hidden) { return chainOf(inside, hidden).back() == "f1"; });
                    QCOMPARE(matches.ofFrames[coarse.indexOf(frame)], holdsMatch);
                }
            }
        });
    }

    void aFrameLeadsToItsLongestStateAndBack()
    {
        const RandomRun run = runOf(2);
        const Scope scope = run.trace->wholeScope();
        const FlameLayout layout(flameTreeOf(*run.trace, scope, 0, nameTexts(*run.trace)), FlameDirection::TopDown, {},
                                 0.01);
        for (const FlameFrame &frame : layout.frames() | std::views::drop(1)) {
            const State found = longestInFrame(*run.trace, scope, layout, frame).value();
            QCOMPARE(layout.frameOf(nodeOfPath(layout.tree(), found.path).value()), layout.indexOf(frame));
            if (frame.kind == FlameFrame::Kind::Merged)
                continue;
            const Chain chain = chainOf(layout, frame);
            Time longest = 0;
            for (const PlainState &state : run.states)
                longest = std::max(longest, state.path == chain ? state.end - state.begin : 0);
            QCOMPARE(found.duration(), longest);
        }
    }

    void deepRecursionHasFewBottomUpFrames()
    {
        const auto tree = plainTree(10'000, [](NodeId node) { return node - 1; }, [](NodeId) { return 0; });
        QCOMPARE(FlameLayout(tree, FlameDirection::TopDown, {}, 0).rowCount(), 10'001U);
        const FlameLayout first(tree, FlameDirection::BottomUp, {}, 0);
        QCOMPARE(first.frames().size(), FlameLayout::mostCallerRows + 1);
        QVERIFY(first.frames().back().isCut);
        const FlameLayout next(tree, FlameDirection::BottomUp, first.focusOn(FlameLayout::mostCallerRows), 0);
        QCOMPARE(next.frames().back().sums.weight, 10'001.0 - (2 * FlameLayout::mostCallerRows));
    }

    void zoomingIntoMergedFramesReachesEveryOne()
    {
        const auto tree = plainTree(100'000, [](NodeId) { return rootNode; }, [](NodeId node) { return node; });
        FlameLayout layout(tree, FlameDirection::TopDown, {}, 0.002);
        for (int zooms = 0; layout.frames().back().kind == FlameFrame::Kind::Merged; ++zooms) {
            QVERIFY(zooms < 4 && layout.frames().size() < 12);
            layout = FlameLayout(tree, FlameDirection::TopDown, layout.focusOn(layout.indexOf(layout.frames().back())),
                                 0.002);
        }
        QCOMPARE(layout.frames().back().node, 100'000U);
    }

    void binsAreRound_data()
    {
        QTest::addColumn<qint64>("low");
        QTest::addColumn<qint64>("high");
        QTest::addColumn<bool>("isLinear");
        QTest::addColumn<QList<qint64>>("edges");
        using Edges = QList<qint64>;
        QTest::newRow("linear") << 130LL << 471LL << true << Edges{100, 200, 300, 400, 500};
        QTest::newRow("one value") << 7LL << 8LL << false << Edges{7, 8};
        QTest::newRow("only zero") << 0LL << 1LL << false << Edges{0, 1};
        QTest::newRow("decades") << 150LL << 90'000LL << false << Edges{100, 1000, 10'000, 100'000};
        QTest::newRow("half decades") << 1000LL << 100'000LL << false << Edges{1000, 3160, 10'000, 31'600, 100'000};
        QTest::newRow("zero apart") << 0LL << 90'000LL << false << Edges{0, 100, 1000, 10'000, 100'000};
        QTest::newRow("narrow") << 1000LL << 1004LL << false << Edges{1000, 1001, 1002, 1003, 1004};
        QTest::newRow("longest") << 0LL << qint64{maxTime} + 1 << true
                                 << Edges{0, maxTime / 3, maxTime / 3 * 2, maxTime, maxTime / 3 * 4};
    }

    void binsAreRound()
    {
        QFETCH(qint64, low);
        QFETCH(qint64, high);
        QFETCH(bool, isLinear);
        const std::vector<Bin> bins =
            roundBins({low, high}, low > 0 ? low : 150, isLinear ? BinScale::Linear : BinScale::Logarithmic, 4);
        QList<qint64> edges{bins.front().values.low};
        for (const Bin &bin : bins)
            edges.append(bin.values.high);
        QTEST(edges, "edges");
    }

    void histogramsCountEveryCall()
    {
        forRandomScopes([this](const RandomRun &run, const Scope &scope) {
            const std::vector<NameId> used = stateNames(*run.trace);
            const NameId name = used[m_random() % used.size()];
            const NameSet names = nameSetOf(*run.trace, {&name, 1});
            std::vector<Time> durations;
            for (const PlainState &state : run.states) {
                if (isInScope(scope, state.lane) && scope.range.contains(state.begin) &&
                    state.path.back() == run.trace->names[name].text)
                    durations.push_back(state.end - state.begin);
            }
            std::ranges::sort(durations);
            HistogramOptions options{static_cast<BinScale>(m_random() % 2)};
            for (int zoom = 0; zoom < 2 && !durations.empty(); ++zoom) {
                const Histogram found = histogram(*run.trace, scope, names, options);
                QVERIFY(found.totals == (CallTotals{durations.size(), std::reduce(durations.begin(), durations.end()),
                                                    durations.front(), durations.back()}));
                for (std::size_t index = 0; const int percent : Histogram::percents)
                    QCOMPARE(found.percentiles.at(index++), durations[((durations.size() * percent + 99) / 100) - 1]);
                const ValueRange covered =
                    options.durations.value_or(ValueRange{durations.front(), durations.back() + 1});
                QVERIFY(found.bins.front().values.low <= covered.low && found.bins.back().values.high >= covered.high);
                for (const Bin &bin : found.bins) {
                    const auto first = std::ranges::lower_bound(durations, bin.values.low);
                    const auto last = std::ranges::lower_bound(durations, bin.values.high);
                    QVERIFY(bin ==
                            (Bin{bin.values, static_cast<std::uint64_t>(last - first), std::reduce(first, last)}));
                }
                const Bin fullest = std::ranges::max(found.bins, {}, &Bin::count);
                const std::vector<Instance> instances = instancesOf(*run.trace, scope, names, fullest.values);
                QCOMPARE(instances.size(), fullest.count);
                QVERIFY(std::ranges::is_sorted(instances, std::greater(), &Instance::duration));
                for (const Instance &instance : instances) {
                    const State state = stateOfEvent(*run.trace, instance.stack, instance.enter);
                    QVERIFY(state.name == name && state.duration() == instance.duration &&
                            scope.range.contains(state.begin));
                }
                options.durations = fullest.values;
            }
        });
    }

    void matricesHoldEveryMessage()
    {
        forRandomScopes([](const RandomRun &run, const Scope &scope) {
            std::vector<RandomRun::PlainMessage> sent;
            std::ranges::copy_if(run.messages, std::back_inserter(sent), [&](const auto &each) {
                return scope.range.contains(each.sendTime) &&
                       (isInScope(scope, each.from) || isInScope(scope, each.to));
            });
            const auto slowestOf = [&](auto isWanted) {
                Time longest = -1;
                for (const auto &each : sent | std::views::filter(isWanted))
                    longest = std::max(longest, each.receiveTime - each.sendTime);
                return longest;
            };
            const auto flightOf = [](const std::optional<Message> &found) {
                return found ? found->receiveTime - found->sendTime : -1;
            };
            const MessageMatrix matrix = messageMatrix(*run.trace, scope);
            QVERIFY(matrix.count == sent.size() && matrix.unsizedCount == 0);
            for (const Bin &bin : matrix.sizes) {
                const auto isInBin = [&](const auto &each) { return bin.values.contains(each.bytes); };
                QCOMPARE(bin.count, static_cast<std::uint64_t>(std::ranges::count_if(sent, isInBin)));
                QCOMPARE(flightOf(slowestMessage(*run.trace, scope, bin.values)), slowestOf(isInBin));
            }
            for (const Traffic &pair : matrix.pairs) {
                QCOMPARE(flightOf(slowestMessage(*run.trace, scope.range, pair.from, pair.to)),
                         slowestOf([&](const auto &each) { return each.from == pair.from && each.to == pair.to; }));
            }
        });
    }

    void aCellShowsItsGreatestPair()
    {
        const RandomRun run({.lanes = 37, .statesPerLane = 100});
        const auto matrix = std::make_shared<MessageMatrix>(messageMatrix(*run.trace, run.trace->wholeScope()));
        std::map<std::pair<int, int>, std::int64_t> bytes;
        for (const auto &each : run.messages)
            bytes[{each.from, each.to}] += each.bytes;
        for (const MatrixWindow window : {MatrixWindow(), MatrixWindow{3, 30, 21}, MatrixWindow{5, 2, 6}}) {
            const MatrixCells cells(matrix, MatrixAmount::Bytes, window, 7);
            QVERIFY(cells.side > 3 && cells.side <= 7);
            std::vector<std::int64_t> expected(cells.cells.size(), -1);
            for (const auto &[pair, sum] : bytes) {
                const int row = pair.first - cells.window.firstRow;
                const int column = pair.second - cells.window.firstColumn;
                if (std::min(row, column) < 0 || std::max(row, column) >= cells.window.size)
                    continue;
                std::int64_t &greatest =
                    expected[(row / cells.lanesPerCell * cells.side) + (column / cells.lanesPerCell)];
                greatest = std::max(greatest, sum);
            }
            QVERIFY(std::ranges::equal(cells.cells, expected, {},
                                       [](const auto &cell) { return cell.greatest ? *cell.greatest->bytes : -1; }));
        }
    }

    void mountainsAreExactAtEveryZoom()
    {
        for (unsigned seed = 1; seed <= 12; ++seed) {
            const RandomRun run({.seed = seed,
                                 .lanes = 3,
                                 .statesPerLane = 150,
                                 .names = seed % 2 == 0 ? 30U : 5U,
                                 .maxStep = seed % 3 == 0 ? 2 : 500});
            const Scope scope = randomScope(*run.trace);
            const Time length = std::max<Time>(1, scope.range.length() >> (seed % 4 * 3));
            std::vector<Time> edges;
            for (Time column = 0; column <= 40; ++column)
                edges.push_back(scope.range.begin + (length * column / 40));
            const Mountain mountain = mountainRange(*run.trace, scope.lanes, edges, std::identity());
            for (std::size_t column = 0; column < mountain.columnCount(); ++column) {
                const TimeRange range = mountain.rangeOf(column);
                std::vector<Time> expected(mountain.bands.size());
                for (const auto &[path, time] : exclusiveTimes(run, {range, scope.lanes})) {
                    const auto name = std::ranges::find(run.trace->names, path.back(), &Name::text);
                    auto band = std::ranges::find(
                        mountain.bands,
                        MountainBand{name->category, static_cast<NameId>(name - run.trace->names.begin())});
                    if (band == mountain.bands.end())
                        band = std::ranges::find(mountain.bands, MountainBand{name->category});
                    expected.at(band - mountain.bands.begin()) += time;
                }
                for (std::size_t band = 0; band < expected.size(); ++band) {
                    QCOMPARE(std::llround(mountain.countsOf(column)[band] * static_cast<double>(range.length())),
                             expected[band]);
                    if (expected[band] > 0)
                        QCOMPARE(mountain.bandOfPath[longestInBand(*run.trace, mountain, column, band).value().path],
                                 band);
                }
            }
        }
    }
};

QTEST_APPLESS_MAIN(TestChartQueries)
#include "tst_chart_queries.moc"
