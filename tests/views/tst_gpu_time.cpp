#include "loaders/open_run.h"
#include "model/analysis/charts/run_flame.h"
#include "model/analysis/compare/run_times.h"
#include "model/analysis/counter_derivation.h"
#include "model/analysis/counter_table.h"
#include "model/analysis/diagnosis/diagnosis.h"
#include "model/analysis/profile.h"
#include "model/analysis/profile_table.h"
#include "tests/support/counter_at.h"
#include "tests/support/kineto_job.h"
#include "tests/support/launch_file.h"
#include "tests/support/table_cells.h"
#include "tests/views/shown_panel.h"
#include "views/common/time_axis.h"
#include "views/details/details.h"
#include "views/details/details_panel.h"
#include "views/flame/flame_picture.h"
#include "views/legend/legend_table.h"
#include "views/overview/run_shares.h"
#include "views/profile/profile_panel.h"
#include "views/table/table_grid.h"
#include "views/table/table_view.h"
#include "views/timeline/arrows.h"

#include <QComboBox>
#include <QTemporaryDir>
#include <QTextBrowser>

#include <numeric>
#include <random>

using namespace wideshot;

namespace {

constexpr Time us = 1000;

std::shared_ptr<const Trace> opened(const LaunchFile &file)
{
    const QTemporaryDir folder;
    const std::string path = folder.filePath("run.json").toStdString();
    file.write(path);
    return openRun(path);
}

// A step with an operator, a graph, a backward pass, a helper's copy and a kernel that nothing launched.
LaunchFile step()
{
    LaunchFile file;
    file.host("user_annotation", "ProfilerStep#1", 0, 1000);
    file.host("cpu_op", "aten::linear", 10, 50);
    file.host("cpu_op", "aten::mm", 12, 48);
    file.launch(1, 20, 25);
    file.kernel(1, "gemm", 100, 200);
    file.launch(2, 60, 70, 1, "cudaGraphLaunch");
    file.kernel(2, "gemm", 200, 230);
    file.kernel(2, "relu", 230, 240);
    file.host("user_annotation", "backward", 300, 600);
    file.host("cpu_op", "aten::sum", 310, 400);
    file.host("cpu_op", "autograd::engine::evaluate_function: MmBackward0", 320, 380, 2);
    file.host("cpu_op", "MmBackward0", 325, 375, 2);
    file.launch(3, 330, 335, 2);
    file.kernel(3, "gemm", 340, 540);
    file.launch(4, 410, 415, 3, "cudaMemcpyAsync");
    file.kernel(4, "copy", 420, 425, 8);
    file.kernel(99, "relu", 700, 703);
    return file;
}

Cells gpuTable(const std::shared_ptr<const Trace> &trace, ProfileBy by, const std::optional<Scope> &scope = {})
{
    return Cells(profileTable(trace, scope.value_or(trace->wholeScope()), by, nullptr, {}, *findMetric(*trace, "gpu")));
}

State longestNamed(const Trace &trace, std::string_view name)
{
    return *longestState(trace, trace.wholeScope(), [&](PathId path) { return trace.nameOfPath(path).text == name; });
}

Cells counterRows(const std::shared_ptr<const Trace> &trace, TimeRange range)
{
    return Cells(counterTable(trace, countersOfLanes(*trace, trace->wholeScope().lanes), range));
}

} // namespace

class TestGpuTime : public QObject
{
    Q_OBJECT

private Q_SLOTS:
    void workStandsUnderItsCallers();
    void anAnnotationAcrossFramesIsACaller();
    void launchesByName();
    void agreesWithAPlainLoop();
    void memoryOfEachDevice();
    void memoryWithoutTotals();
    void detailsTellOfTheLaunch();
    void keysAndRowsLeadToKernels();
    void stepsShareTheirFrames();
    void kernelsAloneShowAStraggler();
    void copiesOfAnnotationsAreNoTime();
    void launchesDoNotBuryThinRows();
    void aLateLaneShowsItsFirstState();
};

void TestGpuTime::workStandsUnderItsCallers()
{
    const auto trace = opened(step());
    QCOMPARE(listed(gpuTable(trace, ProfileBy::Path), {"name", "inclusive_s"}, {us, true}),
             "ProfilerStep#1 345; >backward 200; >>autograd::engine::evaluate_function: MmBackward0 200; "
             ">>>MmBackward0 200; >>>>cudaLaunchKernel 200; >>>>>gemm 200; "
             ">aten::linear 100; >>aten::mm 100; >>>cudaLaunchKernel 100; >>>>gemm 100; "
             ">cudaGraphLaunch 40; >>gemm 30; >>relu 10; >cudaMemcpyAsync 5; >>copy 5; (launch unknown) 3; >relu 3");
    const MetricId metric = *findMetric(*trace, "gpu");
    QCOMPARE(runTimesOf(trace, trace->wholeScope(), {}, metric)->whole->time, 348 * us);

    ViewState state(trace, Theme::light());
    state.metric = metric;
    const auto tree = runFlameTree(state, state.scope());
    QCOMPARE(tree->total(rootNode).weight, 348.0 * us);
    QCOMPARE(tree->labels()[tree->nodes()[tree->children(rootNode).back()].label], "(launch unknown)");
}

void TestGpuTime::anAnnotationAcrossFramesIsACaller()
{
    LaunchFile file;
    file.host("python_function", "train", 0, 100);
    file.host("python_function", "__enter__", 5, 15);
    file.host("user_annotation", "forward", 10, 90);
    file.host("python_function", "model", 20, 80);
    file.host("python_function", "__exit__", 85, 95);
    file.launch(1, 30, 35);
    file.kernel(1, "gemm", 40, 50);
    QCOMPARE(listed(gpuTable(opened(file), ProfileBy::Path), {"name"}),
             "train; forward; model; cudaLaunchKernel; gemm");
}

void TestGpuTime::launchesByName()
{
    const Cells rows = gpuTable(opened(step()), ProfileBy::Launch);
    QCOMPARE(listed(rows, {"name", "operator", "time_s", "median_delay_s", "max_delay_s"}, {us}),
             "gemm MmBackward0 330 80 140; relu ProfilerStep#1 13 170 170; copy ProfilerStep#1 5 10 10");
    QCOMPARE(rows.rows[0].subject.event->time, 200 * us);
}

void TestGpuTime::agreesWithAPlainLoop()
{
    struct Piece
    {
        std::string caller;
        int launch, begin, end;
    };
    for (unsigned seed = 0; seed < 20; ++seed) {
        std::mt19937 random(seed);
        const auto below = [&](int limit) { return static_cast<int>(random() % limit); };
        LaunchFile file;
        std::vector<Piece> pieces;
        std::array<int, 2> freeFrom{};
        for (int call = 0; call < 40; ++call) {
            const std::string caller = fmt::format("aten::op{}", below(4));
            const int launch = (call * 10) + 2;
            const bool isKnown = below(5) > 0;
            file.host("cpu_op", caller, launch - 2, launch + 7);
            file.host("cpu_op", caller, launch - 1, launch + 6); // recursion counts once
            if (isKnown)
                file.launch(call + 1, launch, launch + below(4));
            for (int left = below(3); left > 0; --left) {
                const int stream = below(2);
                const int begin = std::max(freeFrom[stream], launch + below(9));
                freeFrom[stream] = begin + 1 + below(25);
                file.kernel(call + 1, "kernel", begin, freeFrom[stream], stream);
                pieces.push_back(
                    {isKnown ? caller : "(launch unknown)", isKnown ? launch : begin, begin, freeFrom[stream]});
            }
        }
        const auto trace = opened(file);
        const int from = below(300);
        const int to = from + 1 + below(200);
        using Sums = std::map<std::string, std::pair<Time, std::int64_t>>;
        Sums expected;
        for (const Piece &piece : pieces) {
            for (const std::string &name : {piece.caller, std::string("kernel")}) {
                if (piece.begin < to && piece.end > from) {
                    expected[name].first += (std::min(piece.end, to) - std::max(piece.begin, from)) * us;
                    expected[name].second += piece.begin >= from ? 1 : 0;
                }
            }
        }
        for (const ProfileBy by : {ProfileBy::Name, ProfileBy::Lane}) {
            const Cells rows = gpuTable(trace, by, Scope{{from * us, to * us}, trace->wholeScope().lanes});
            Sums found;
            for (std::size_t row = 0; row < rows.rows.size(); ++row) {
                found[rows.text(row, "name")].first += rows.integer(row, "inclusive_s");
                found[rows.text(row, "name")].second += rows.integer(row, "calls");
            }
            found.erase("cudaLaunchKernel");
            QCOMPARE(found, expected);
        }
        const auto derived = withDerivedCounters(trace);
        for (int time = 0; time < 400; ++time) {
            QCOMPARE(counterAt(derived->counters.at(0), Quantity::Value, time * us).value_or(0),
                     std::ranges::count_if(
                         pieces, [&](const Piece &each) { return each.launch <= time && time < each.begin; }));
        }
    }
}

void TestGpuTime::memoryOfEachDevice()
{
    LaunchFile file = step();
    file.memory(5, 1, 0, R"("Total Allocated":100,"Total Reserved":1000)");
    file.memory(15, 1, 0, R"("Total Allocated":700,"Total Reserved":1000)");
    file.memory(15, 1, 0, R"("Total Allocated":200,"Total Reserved":1000)");
    file.memory(16, 0, -1, R"("Total Allocated":9000,"Total Reserved":0)");
    file.memory(320, 1, 0, R"("Total Allocated":300,"Total Reserved":2000)");
    file.memory(330, 1, 1, R"("Total Allocated":50,"Total Reserved":"none")");
    const auto own = opened(file);
    const auto trace = withDerivedCounters(own);
    QCOMPARE(listed(counterRows(trace, trace->range()), {"name", "lane", "max", "peak_s", "peak_operator"}, {us}),
             "GPU memory allocated GPU 0 700 15 aten::linear; GPU memory allocated GPU 1 50 330 aten::sum; "
             "GPU memory reserved GPU 0 2000 320 aten::sum; GPU queue depth GPU 0 3 60 ProfilerStep#1");
    QCOMPARE(counterRows(trace, {100 * us, 400 * us}).text(0, "peak_operator"), "aten::sum");
    QVERIFY(counterRows(trace, {100 * us, 300 * us}).isUnknown(0, "peak_s"));

    QVERIFY(own->counters.empty());
    QCOMPARE(withDerivedCounters(trace), trace);
    QCOMPARE(EventIndex(*trace, {}).size(), EventIndex(*own, {}).size());
}

void TestGpuTime::memoryWithoutTotals()
{
    LaunchFile file;
    file.host("Operator", "aten::add", 0, 10);
    file.memory(1, 1, 0, R"("Bytes":-30)");
    file.memory(2, 0, -1, R"("Bytes":500)");
    file.memory(3, 1, 0, R"("Bytes":100)");
    const auto trace = withDerivedCounters(opened(file));
    QCOMPARE(listed(counterRows(trace, trace->range()), {"name", "min", "max", "peak_operator"}),
             "GPU memory growth -30 70 aten::add");
}

void TestGpuTime::detailsTellOfTheLaunch()
{
    const std::string longName = "void at::native::fill<float>(" + std::string(400, 'x') + "*)";
    LaunchFile file = step();
    file.launch(5, 800, 805);
    file.kernel(5, longName, 830, 840);
    ViewState state(opened(file), Theme::light());
    const auto factsOf = [&](std::string_view name) {
        state.selection = longestNamed(*state.trace, name);
        return QString::fromStdString(listed(Cells(detailsTable(detailsOf(state))), {"key", "value"}));
    };
    QVERIFY(factsOf("gemm").contains("Delay 10.0 µs; For MmBackward0"));
    QVERIFY(factsOf("gemm").contains("300 µs backward; 1.00 ms ProfilerStep#1"));
    QVERIFY(factsOf("backward").contains("In all 200 µs in 1 kernel or copy; 200 µs gemm"));
    QVERIFY(!factsOf("aten::sum").contains("In all"));

    state.selection = longestNamed(*state.trace, longName);
    Shown<DetailsPanel> shown(state);
    const QString text = shown.panel.findChild<QTextBrowser *>()->toPlainText();
    QVERIFY(text.contains("fill<float> #"));
    QVERIFY(text.contains(QString::fromStdString(longName)));
}

void TestGpuTime::keysAndRowsLeadToKernels()
{
    Shown<ProfilePanel> shown(ViewState(withDerivedCounters(opened(step())), Theme::light()), {1120, 400},
                              ShownIn::WindowWithTimeline);
    QTest::keyClick(shown.panel.findChild<QComboBox *>(), Qt::Key_Down);
    shown.choose("Call Tree");
    TableGrid &grid = shown.panel.findChild<TableView *>()->grid();
    shown.click(*grid.viewport(), grid.visualRect(grid.model()->index(0, 1)).center());
    QCOMPARE(shown.selected().begin, 340 * us);

    shown.viewport.setSelection(longestNamed(*shown.state.trace, "relu"));
    shown.timeline->canvas().setFocus();
    shown.press(Qt::Key_BracketLeft);
    QCOMPARE(shown.selectedName(), "cudaGraphLaunch");
    shown.press(Qt::Key_BracketRight);
    QCOMPARE(shown.selected().begin, 200 * us);
}

void TestGpuTime::stepsShareTheirFrames()
{
    LaunchFile file;
    for (int step = 1; step <= 3; ++step) {
        file.host("user_annotation", fmt::format("ProfilerStep#{}", step), step * 100, (step + 1) * 100);
        file.host("cpu_op", "aten::mm", (step * 100) + 5, step * 110);
    }
    const auto trace = opened(file);
    const Scope scope = trace->wholeScope();
    const FlameLayout layout(flameTreeOf(*trace, scope, 0, nameTexts(*trace)), FlameDirection::TopDown, {}, 0);
    QCOMPARE(layout.frames().size(), 3U);
    QCOMPARE(layout.tree().labels()[layout.tree().nodes()[layout.frames()[1].node].label], "ProfilerStep#N");
    const FlameFrame &product = layout.frames()[2];
    QCOMPARE(product.sums.weight, (5 + 15 + 25) * 1.0 * us);
    QCOMPARE(product.sums.calls, 3U);
    const State longest = longestInFrame(*trace, scope, layout, product).value();
    QCOMPARE(longest.duration(), 25 * us);
    QCOMPARE(nodeOfPath(layout.tree(), longest.path), product.node);
}

void TestGpuTime::kernelsAloneShowAStraggler()
{
    // In each of four steps, one of three ranks computes for 800 µs and the others for 300.
    const auto findingsWith = [](const std::function<int(int step)> &lateRank) {
        std::vector<KinetoFile> files;
        for (int rank = 0; rank < 3; ++rank) {
            KinetoFile &file = files.emplace_back(fmt::format("'rank':{},'world_size':3", rank));
            for (int step = 0; step < 4; ++step) {
                const int joins = (step * 1000) + (rank == lateRank(step) ? 800 : 300);
                file.kernel({"gemm", step * 1000, joins});
                file.kernel({"ncclDevKernel_AllReduce_Sum_f32_RING_LL", joins, (step * 1000) + 900});
            }
        }
        const QTemporaryDir folder;
        const auto trace = openRun(writeKinetoFiles(files, folder.path().toStdString()));
        return diagnose(trace, trace->wholeScope()).findings;
    };
    const std::vector<Finding> findings = findingsWith([](int) { return 1; });
    QCOMPARE(findings.size(), 1U);
    QCOMPARE(findings[0].cost, us * 4 * 2 * 500);
    QCOMPARE(QString::fromStdString(findings[0].text),
             "The straggler is rank 1: it comes last in 4 of 4 collectives, which holds up the others for 4.00 ms in "
             "all. Its GPU spends 3.20 ms in gemm, where the others spend 1.20 ms.");
    QVERIFY(findingsWith([](int step) { return step % 3; }).empty());
}

void TestGpuTime::copiesOfAnnotationsAreNoTime()
{
    LaunchFile file;
    file.host("user_annotation", "forward", 0, 300);
    file.copyOnStream("forward", 0, 1000);
    file.kernel(1, "gemm", 500, 600);
    const ViewState state(opened(file), Theme::light());
    QCOMPARE(listed(Cells(legendTable(state.trace, state.scope())), {"name", "share"}),
             "computation 0.75; forward 0.75; GPU 0.25; gemm 0.25");
    const RunShares shares = measureRunShares(state, std::array<Time, 2>{0, 1000 * us});
    QCOMPARE(std::reduce(shares.shares.begin(), shares.shares.end()), (0.3 + 0.1) / 2);
}

void TestGpuTime::launchesDoNotBuryThinRows()
{
    std::vector<KinetoFile> files;
    for (int rank = 0; rank < 16; ++rank) {
        KinetoFile &file = files.emplace_back(fmt::format("'rank':{}", rank));
        for (int time = 0; time < 2000; time += 20)
            file.kernel({.name = "gemm", .begin = time + 8, .end = time + 15, .launch = time});
    }
    const QTemporaryDir folder;
    ViewState state(openRun(writeKinetoFiles(files, folder.path().toStdString())), Theme::light());
    const auto arrowsIn = [&](TimeRange range) {
        return layOutArrows(state, LaneLayout(state, 130, 1, true), 0, TimeAxis(range, 0, 800)).arrows.size();
    };
    QCOMPARE(arrowsIn(state.trace->range()), 0U);
    QCOMPARE(arrowsIn({0, 20 * us}), 16U);
}

void TestGpuTime::aLateLaneShowsItsFirstState()
{
    LaunchFile file;
    file.host("cpu_op", "early", 0, 500);
    file.host("cpu_op", "late", 400, 500, 2);
    file.host("cpu_op", "inner", 400, 410, 2);
    Viewport viewport(ViewState(opened(file), Theme::light()));
    const State late = longestNamed(viewport.trace(), "late");
    viewport.revealRange({0, 400 * us}, late.lane);
    QCOMPARE(std::get<State>(viewport.state().selection).name, late.name);
}

QTEST_MAIN(TestGpuTime)
#include "tst_gpu_time.moc"
