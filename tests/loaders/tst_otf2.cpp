#include "loaders/open_run.h"
#include "model/messages.h"
#include "tests/loaders/test_archive.h"
#include "tests/support/trace_listing.h"

#include <QTest>

#include <array>
#include <cmath>

using namespace wideshot;

namespace {

constexpr OTF2_CommRef world = TestArchive::world;

std::shared_ptr<const Trace> open(TestArchive &archive)
{
    return openRun(archive.close(), Clocks::Raw);
}

const Name &nameOf(const Trace &trace, std::string_view text)
{
    return trace.names.at(std::ranges::find(trace.names, text, &Name::text) - trace.names.begin());
}

void addMetric(TestArchive &archive, OTF2_MetricRef id, const std::string &name, OTF2_MetricMode mode,
               const std::string &unit = "#", OTF2_Base base = OTF2_BASE_DECIMAL, std::int64_t exponent = 0)
{
    OTF2_GlobalDefWriter_WriteMetricMember(archive.definitions(), id, archive.string(name), archive.string("about it"),
                                           OTF2_METRIC_TYPE_OTHER, mode, OTF2_TYPE_INT64, base, exponent,
                                           archive.string(unit));
    OTF2_GlobalDefWriter_WriteMetricClass(archive.definitions(), id, 1, &id, OTF2_METRIC_ASYNCHRONOUS,
                                          OTF2_RECORDER_KIND_CPU);
}

void sample(TestArchive &archive, OTF2_LocationRef location, OTF2_TimeStamp time, OTF2_MetricRef metric,
            OTF2_MetricValue value, OTF2_Type type = OTF2_TYPE_INT64)
{
    OTF2_EvtWriter_Metric(archive.events(location), nullptr, time, metric, 1, &type, &value);
}

void collective(TestArchive &archive, OTF2_LocationRef location, OTF2_TimeStamp begin, const std::string &call,
                OTF2_CollectiveOp operation, OTF2_CommRef communicator, std::uint32_t root = OTF2_COLLECTIVE_ROOT_NONE)
{
    archive.enter(location, begin, call);
    OTF2_EvtWriter_MpiCollectiveBegin(archive.events(location), nullptr, begin);
    OTF2_EvtWriter_MpiCollectiveEnd(archive.events(location), nullptr, begin + 5, operation, communicator, root, 8, 16);
    archive.leave(location, begin + 5, call);
}

} // namespace

class TestOtf2 : public QObject
{
    Q_OBJECT

private Q_SLOTS:
    void lanesFollowTheSystemTree();
    void ezTraceNamesAreMadeReadable();
    void ticks_data();
    void ticks();
    void localDefinitionsCorrectIdsAndTimes();
    void regionHints_data();
    void regionHints();
    void regionsKnowTheirSource();
    void statesAreRepaired();
    void ranks_data();
    void ranks();
    void receivesPairInPostingOrder();
    void unrecordedReceivesAreExplained();
    void transfers();
    void collectives();
    void counters_data();
    void counters();
    void countersBelongToTheirScope();
    void instants();
    void samplesCarryTheirStack();
    void attributesAndDetailsBecomeArguments();
    void aLoopOfDetailsIsCutShort();
};

void TestOtf2::lanesFollowTheSystemTree()
{
    TestArchive archive(3);
    archive.addLocation(std::uint64_t{1} << 32, "OMP thread 1", OTF2_LOCATION_TYPE_CPU_THREAD, 0);
    archive.addLocation(std::uint64_t{2} << 32, "", OTF2_LOCATION_TYPE_CPU_THREAD, 0);
    archive.addLocation(70, "Per process metrics", OTF2_LOCATION_TYPE_METRIC, 1);
    OTF2_GlobalDefWriter_WriteLocationGroup(archive.definitions(), 9, archive.string("CUDA Context"),
                                            OTF2_LOCATION_GROUP_TYPE_ACCELERATOR, 2, 2);
    archive.addLocation(50, "CUDA[0:7]", OTF2_LOCATION_TYPE_ACCELERATOR_STREAM, 9);
    archive.state(50, 0, 1, "gemm");

    const auto trace = open(archive);
    QCOMPARE(listLanes(*trace), "rank 0 / Master thread on node1; rank 0 / OMP thread 1 on node1; "
                                "rank 0 / thread 2 on node1; rank 1 on node1; rank 2 / Master thread on node2; "
                                "rank 2 / CUDA[0:7] on node2");
    QCOMPARE(trace->lanes.back().kind, LaneKind::Stream);
    QCOMPARE(trace->format(), "otf2");
    QCOMPARE(listProblems(*trace), "");
}

void TestOtf2::ezTraceNamesAreMadeReadable()
{
    TestArchive archive(0);
    OTF2_GlobalDefWriter_WriteSystemTreeNode(archive.definitions(), 5, archive.string("app"), archive.string("app"),
                                             OTF2_UNDEFINED_SYSTEM_TREE_NODE);
    OTF2_GlobalDefWriter_WriteLocationGroup(archive.definitions(), 0, archive.string("P#0"),
                                            OTF2_LOCATION_GROUP_TYPE_PROCESS, 5, OTF2_UNDEFINED_LOCATION_GROUP);
    archive.addLocation(0, "P#0T#0", OTF2_LOCATION_TYPE_CPU_THREAD, 0);
    archive.addLocation(1, "P#0T#1", OTF2_LOCATION_TYPE_CPU_THREAD, 0);
    archive.state(1, 0, 1, "Working");
    QCOMPARE(listLanes(*open(archive)), "process 0 / thread 0; process 0 / thread 1");
}

void TestOtf2::ticks_data()
{
    QTest::addColumn<quint64>("ticksPerSecond");
    QTest::addColumn<quint64>("firstTick");
    QTest::addColumn<quint64>("begin");
    QTest::addColumn<quint64>("length");
    QTest::addColumn<Time>("duration");

    constexpr quint64 late = 7'000'000'000'000'000;
    QTest::newRow("microseconds") << 1'000'000ULL << 5ULL << 5ULL << 3ULL << Time{3000};
    QTest::newRow("a day of CPU cycles") << 2'095'191'439ULL << late << late << 2'095'191'439ULL * 86'400
                                         << Time{86'400'000'000'000};
    QTest::newRow("rounded to the nearest") << 3'000'000'000ULL << 0ULL << 0ULL << 5ULL << Time{2};
    QTest::newRow("before the first tick") << 1'000'000'000ULL << late << late - 10 << 30ULL << Time{30};
    QTest::newRow("since 1970") << 1'000'000'000ULL << 0ULL << 1'800'000'000'000'000'001ULL << 7ULL << Time{7};
}

void TestOtf2::ticks()
{
    QFETCH(quint64, ticksPerSecond);
    QFETCH(quint64, firstTick);
    QFETCH(quint64, begin);
    QFETCH(quint64, length);
    TestArchive archive(1, ticksPerSecond, firstTick);
    archive.state(0, begin, begin + length, "main");
    QTEST(open(archive)->duration, "duration");
}

void TestOtf2::localDefinitionsCorrectIdsAndTimes()
{
    TestArchive archive(2);
    archive.state(0, 0, 10, "first");
    const std::array<std::uint64_t, 1> regions{archive.region("second")};
    OTF2_IdMap *map = OTF2_IdMap_CreateFromUint64Array(regions.size(), regions.data(), false);
    OTF2_DefWriter_WriteMappingTable(archive.localDefinitions(1), OTF2_MAPPING_REGION, map);
    OTF2_IdMap_Free(map);
    OTF2_DefWriter_WriteClockOffset(archive.localDefinitions(1), 1000, -1000, 0);
    OTF2_DefWriter_WriteClockOffset(archive.localDefinitions(1), 1100, -900, 0); // it runs at half speed
    archive.state(1, 1002, 1010, "first");
    QCOMPARE(listStates(*open(archive)), "rank 0: first 0-10; rank 1: second 4-20");
}

void TestOtf2::regionHints_data()
{
    QTest::addColumn<int>("role");
    QTest::addColumn<int>("paradigm");
    QTest::addColumn<Category>("category");

    const auto row = [](const char *name, int role, int paradigm, Category category) {
        QTest::newRow(name) << role << paradigm << category;
    };
    row("solve", OTF2_REGION_ROLE_FUNCTION, OTF2_PARADIGM_COMPILER, Category::Computation);
    row("MPI_Send", OTF2_REGION_ROLE_FUNCTION, OTF2_PARADIGM_USER, Category::Communication);
    row("PARALLEL", OTF2_REGION_ROLE_ARTIFICIAL, OTF2_PARADIGM_MPI, Category::Computation);
    row("shmem_put", OTF2_REGION_ROLE_RMA, OTF2_PARADIGM_SHMEM, Category::Communication);
    row("shmem_my_pe", OTF2_REGION_ROLE_FUNCTION, OTF2_PARADIGM_SHMEM, Category::Runtime);
    row("!$omp critical", OTF2_REGION_ROLE_CRITICAL, OTF2_PARADIGM_OPENMP, Category::Synchronization);
    row("!$omp critical sblock", OTF2_REGION_ROLE_CRITICAL_SBLOCK, OTF2_PARADIGM_OPENMP, Category::Computation);
    row("omp_set_lock", OTF2_REGION_ROLE_WRAPPER, OTF2_PARADIGM_OPENMP, Category::Synchronization);
    row("pwritev", OTF2_REGION_ROLE_FILE_IO, OTF2_PARADIGM_NONE, Category::Io);
    row("gemm", OTF2_REGION_ROLE_FUNCTION, OTF2_PARADIGM_CUDA, Category::Gpu);
    row("a kernel of OTF2 3.1", 40, OTF2_PARADIGM_HIP, Category::Gpu);
    row("cuLaunchKernel", OTF2_REGION_ROLE_WRAPPER, OTF2_PARADIGM_CUDA, Category::Runtime);
    row("of a later version", 200, 200, Category::Computation);
}

void TestOtf2::regionHints()
{
    QFETCH(int, role);
    QFETCH(int, paradigm);
    const std::string name = QTest::currentDataTag();
    TestArchive archive(1);
    archive.region(name, role, paradigm);
    archive.state(0, 0, 1, name);
    QTEST(nameOf(*open(archive), name).category, "category");
}

void TestOtf2::regionsKnowTheirSource()
{
    TestArchive archive(1);
    archive.region("solve", OTF2_REGION_ROLE_FUNCTION, OTF2_PARADIGM_COMPILER, "src/solver.c", 42);
    archive.region("MPI_Send", OTF2_REGION_ROLE_POINT2POINT, OTF2_PARADIGM_MPI, "MPI");
    archive.state(0, 0, 1, "solve");
    archive.state(0, 1, 2, "MPI_Send");

    const auto trace = open(archive);
    QCOMPARE(nameOf(*trace, "solve").file, "src/solver.c");
    QCOMPARE(nameOf(*trace, "solve").line, 42U);
    QCOMPARE(nameOf(*trace, "MPI_Send").file, "");
    QCOMPARE(nameOf(*trace, "MPI_Send").group, "MPI");
}

void TestOtf2::statesAreRepaired()
{
    TestArchive archive(1);
    archive.enter(0, 0, "Working");
    archive.enter(0, 1, "finalize");
    OTF2_GlobalDefWriter_WriteRegion(archive.definitions(), 1'789'569'705, archive.string("Working"), 0, 0, 0, 0, 0,
                                     archive.string(""), 0, 0);
    OTF2_EvtWriter_Leave(archive.events(0), nullptr, 2, 1'789'569'705); // the same name under another id
    archive.leave(0, 3, "finalize");
    OTF2_EvtWriter_Enter(archive.events(0), nullptr, 4, 77);
    OTF2_EvtWriter_ThreadEnd(archive.events(0), nullptr, 9, OTF2_UNDEFINED_COMM, 0);

    const auto trace = open(archive);
    QCOMPARE(listStates(*trace), "rank 0: Working 0-2; rank 0: finalize 1-2; rank 0: region 77 4-9");
    QCOMPARE(listProblems(*trace), "crossed_state 1; undefined_region 1; unfinished_state 1; unmatched_leave 1");
}

void TestOtf2::ranks_data()
{
    // The message goes from the first location to the second; each names the other by its rank.
    QTest::addColumn<int>("communicator");
    QTest::addColumn<QList<int>>("locations");
    QTest::addColumn<QList<int>>("ranks");
    QTest::addColumn<QString>("messages");
    QTest::addColumn<QString>("problems");

    QTest::newRow("world") << 0 << QList{1, 2} << QList{1, 2} << "rank 1 0 > rank 2 5, 64 B" << "";
    QTest::newRow("reversed") << 1 << QList{1, 3} << QList{1, 0} << "rank 1 0 > rank 3 5, 64 B" << "";
    QTest::newRow("global ranks") << 2 << QList{1, 3} << QList{1, 3} << "rank 1 0 > rank 3 5, 64 B" << "";
    QTest::newRow("self") << 3 << QList{2, 2} << QList{0, 0} << "rank 2 0 > rank 2 5, 64 B" << "";
    QTest::newRow("between groups") << 5 << QList{2, 3} << QList{1, 0} << "rank 2 0 > rank 3 5, 64 B" << "";
    QTest::newRow("id shared with I/O") << 6 << QList{1, 2} << QList{0, 1} << "rank 1 0 > rank 2 5, 64 B" << "";
    QTest::newRow("from a worker") << 0 << QList{9, 1} << QList{0, 1} << "rank 0 / worker 0 > rank 1 5, 64 B" << "";
    QTest::newRow("null process") << 0 << QList{1, 2} << QList{-2, -2} << "" << "";
    QTest::newRow("no such rank") << 1 << QList{1, 3} << QList{2, 2} << "" << "undefined_peer 2";
    QTest::newRow("no such communicator") << 99 << QList{1, 2} << QList{1, 2} << "" << "undefined_peer 2";
}

void TestOtf2::ranks()
{
    QFETCH(int, communicator);
    QFETCH(QList<int>, locations);
    QFETCH(QList<int>, ranks);
    TestArchive archive(4);
    archive.addLocation(9, "worker", OTF2_LOCATION_TYPE_CPU_THREAD, 0);
    archive.addCommunicator(1, "odd", {3, 1});
    archive.addCommunicator(2, "odd too", {3, 1}, OTF2_GROUP_TYPE_COMM_GROUP, OTF2_GROUP_FLAG_GLOBAL_MEMBERS);
    archive.addCommunicator(3, "self", {}, OTF2_GROUP_TYPE_COMM_SELF);
    archive.addCommunicator(4, "even", {0, 2});
    OTF2_GlobalDefWriter_WriteInterComm(archive.definitions(), 5, archive.string("bridge"), 4, 1, world, 0);
    archive.addCommunicator(6, "MPI_Comm_Self", {0});
    archive.addCommunicator(6, "middle", {1, 2});
    archive.state(0, 0, 0, "start");
    OTF2_EvtWriter_MpiSend(archive.events(locations[0]), nullptr, 0, ranks[1], communicator, 7, 64);
    OTF2_EvtWriter_MpiRecv(archive.events(locations[1]), nullptr, 5, ranks[0], communicator, 7, 64);

    const auto trace = open(archive);
    QTEST(QString::fromStdString(listMessages(*trace)), "messages");
    QTEST(QString::fromStdString(listProblems(*trace)), "problems");
}

void TestOtf2::receivesPairInPostingOrder()
{
    TestArchive archive(2);
    OTF2_EvtWriter_MpiIsend(archive.events(0), nullptr, 0, 1, world, 7, 99, 1);
    OTF2_EvtWriter_MpiRequestCancelled(archive.events(0), nullptr, 1, 1);
    OTF2_EvtWriter_MpiIsend(archive.events(0), nullptr, 2, 1, world, 7, 10, 1);
    OTF2_EvtWriter_MpiIsendComplete(archive.events(0), nullptr, 3, 1);
    OTF2_EvtWriter_MpiSend(archive.events(0), nullptr, 4, 1, world, 7, 20);
    OTF2_EvtWriter_MpiIrecvRequest(archive.events(1), nullptr, 1, 11);
    OTF2_EvtWriter_MpiIrecvRequest(archive.events(1), nullptr, 2, 12);
    OTF2_EvtWriter_MpiIrecv(archive.events(1), nullptr, 8, 0, world, 7, 20, 12);
    OTF2_EvtWriter_MpiIrecv(archive.events(1), nullptr, 9, 0, world, 7, 10, 11);

    const auto trace = open(archive);
    QCOMPARE(listMessages(*trace), "rank 0 2 > rank 1 9, 10 B; rank 0 4 > rank 1 8, 20 B");
    QCOMPARE(listProblems(*trace), "");
    const Message first = message(*trace, 0, 0);
    QCOMPARE(first.postTime, 1);
    QCOMPARE(first.tag, 7);
    QCOMPARE(trace->communicators.at(first.detail.communicator.value()), "MPI_COMM_WORLD");
}

void TestOtf2::unrecordedReceivesAreExplained()
{
    TestArchive archive(2);
    archive.state(0, 0, 0, "start");
    for (OTF2_TimeStamp time = 0; time < 3; ++time) {
        OTF2_EvtWriter_MpiSend(archive.events(0), nullptr, time, 1, world, 7, 20);
        OTF2_EvtWriter_MpiIrecvRequest(archive.events(1), nullptr, time, 11);
    }
    QCOMPARE(listProblems(*open(archive)), "unmatched_send 3; unrecorded_receive 3");
}

void TestOtf2::transfers()
{
    TestArchive archive(3);
    archive.addCommunicator(1, "reversed", {2, 1, 0});
    OTF2_GlobalDefWriter_WriteRmaWin(archive.definitions(), 4, archive.string("halo"), 1, OTF2_RMA_WIN_FLAG_NONE);
    OTF2_EvtWriter *events = archive.events(0);
    OTF2_EvtWriter_RmaPut(events, nullptr, 0, 4, 0, 100, 1);
    OTF2_EvtWriter_RmaGet(events, nullptr, 1, 4, 1, 200, 1);
    OTF2_EvtWriter_RmaAtomic(events, nullptr, 2, 4, 1, OTF2_RMA_ATOMIC_TYPE_ACCUMULATE, 8, 0, 2); // never completed
    OTF2_EvtWriter_RmaOpCompleteNonBlocking(events, nullptr, 6, 4, 1);
    QCOMPARE(listMessages(*open(archive)),
             "rank 0 0 > rank 2 6, 100 B; rank 0 2 > rank 1 2, 8 B; rank 1 1 > rank 0 6, 200 B");
}

void TestOtf2::collectives()
{
    TestArchive archive(3);
    archive.addCommunicator(1, "", {2, 1});
    archive.addCommunicator(2, "self", {}, OTF2_GROUP_TYPE_COMM_SELF);
    for (OTF2_LocationRef rank = 0; rank < 3; ++rank) {
        collective(archive, rank, rank, "MPI_Init", OTF2_COLLECTIVE_OP_CREATE_HANDLE, world);
        OTF2_EvtWriter_MpiCollectiveBegin(archive.events(rank), nullptr, 8); // EZTrace ends no non-blocking one
        collective(archive, rank, 10 + rank, "norm", OTF2_COLLECTIVE_OP_ALLREDUCE, world);
        if (rank > 0)
            collective(archive, rank, 20 + rank, "MPI_Bcast", OTF2_COLLECTIVE_OP_BCAST, 1, 0);
        collective(archive, rank, 30 + rank, "MPI_Neighbor_alltoall", OTF2_COLLECTIVE_OP_ALLTOALL, world);
        collective(archive, rank, 40 + rank, "MPI_Barrier", OTF2_COLLECTIVE_OP_BARRIER, 2);
    }

    const auto trace = open(archive);
    std::vector<Collective> all(trace->collectives.begin(), trace->collectives.end());
    std::ranges::sort(all, {}, &Collective::firstBegin);
    QCOMPARE(all.size(), 6U);
    QCOMPARE(trace->names[all[0].name.value()].text, "MPI_Allreduce");
    QCOMPARE(all[0].kind, CollectiveKind::AllToAll);
    QCOMPARE(std::tuple(all[0].participants, all[0].firstBegin, all[0].lastEnd), std::tuple(3U, 10, 17));
    QCOMPARE(all[1].kind, CollectiveKind::OneToAll);
    QCOMPARE(all[1].root, 2U);
    QCOMPARE(trace->communicators.at(all[1].communicator.value()), "communicator 1");
    QCOMPARE(all[2].kind, CollectiveKind::Other);
    QCOMPARE(all[3].participants, 1U);
    QCOMPARE(collectivePart(*trace, 0, 0).bytesReceived, 16);
    QCOMPARE(listProblems(*trace), "");
}

void TestOtf2::counters_data()
{
    QTest::addColumn<int>("mode");
    QTest::addColumn<QList<int>>("values");
    QTest::addColumn<CounterKind>("kind");
    QTest::addColumn<bool>("holdsBackwards");

    const auto row = [](const char *name, int mode, const QList<int> &values, CounterKind kind, bool holdsBackwards) {
        QTest::newRow(name) << mode << values << kind << holdsBackwards;
    };
    row("total", OTF2_METRIC_ACCUMULATED_START, {1, 2, 3}, CounterKind::Total, false);
    row("total that wraps", OTF2_METRIC_ACCUMULATED_START, {5, 6, 7, 8, 1, 2}, CounterKind::Total, false);
    row("level called a total", OTF2_METRIC_ACCUMULATED_START, {5, 6, 4, 7, 5}, CounterKind::Level, false);
    row("sum since the last sample", OTF2_METRIC_ACCUMULATED_LAST, {3, 1, 2}, CounterKind::Change, true);
    row("level", OTF2_METRIC_ABSOLUTE_NEXT, {1, 2, 3}, CounterKind::Level, false);
    row("level since the last sample", OTF2_METRIC_ABSOLUTE_LAST, {1, 2}, CounterKind::Level, true);
    row("change", OTF2_METRIC_RELATIVE_POINT, {4, -4}, CounterKind::Change, false);
}

void TestOtf2::counters()
{
    QFETCH(int, mode);
    QFETCH(QList<int>, values);
    TestArchive archive(1);
    addMetric(archive, 0, "work", mode);
    for (qsizetype i = 0; i < values.size(); ++i)
        sample(archive, 0, i, 0, {.signed_int = values[i]});

    const auto trace = open(archive);
    const Counter &counter = trace->counters.at(0);
    QTEST(counter.kind, "kind");
    QTEST(counter.holdsBackwards, "holdsBackwards");
    QCOMPARE(counter.size(), values.size());
    QCOMPARE(counter.value(1), values[1]);
    QCOMPARE(counter.unit, "");
    QCOMPARE(counter.lane, 0U);
}

void TestOtf2::countersBelongToTheirScope()
{
    TestArchive archive(2);
    archive.addLocation(70, "", OTF2_LOCATION_TYPE_METRIC, 0);
    addMetric(archive, 0, "memory", OTF2_METRIC_ABSOLUTE_POINT, "bytes", OTF2_BASE_BINARY, 10);
    addMetric(archive, 1, "power", OTF2_METRIC_ABSOLUTE_POINT, "W", OTF2_BASE_DECIMAL, -3);
    OTF2_GlobalDefWriter_WriteMetricInstance(archive.definitions(), 2, 0, 70, OTF2_SCOPE_LOCATION_GROUP, 1);
    OTF2_GlobalDefWriter_WriteMetricInstance(archive.definitions(), 3, 1, 70, OTF2_SCOPE_SYSTEM_TREE_NODE, 1);
    sample(archive, 70, 0, 2, {.unsigned_int = 3}, OTF2_TYPE_UINT64);
    sample(archive, 70, 1, 3, {.floating_point = 1500}, OTF2_TYPE_DOUBLE);
    sample(archive, 70, 2, 3, {.floating_point = NAN}, OTF2_TYPE_DOUBLE);
    sample(archive, 70, 3, 99, {.signed_int = 1});

    const auto trace = open(archive);
    const auto describe = [&](std::size_t id) {
        const Counter &counter = trace->counters.at(id);
        return std::tuple(counter.name, counter.owner, counter.size(), counter.value(0), counter.unit);
    };
    QCOMPARE(trace->lanes.size(), 2U);
    QCOMPARE(describe(0), std::tuple("memory", "rank 1", 1U, 3072.0, "B"));
    QCOMPARE(describe(1), std::tuple("power", "node1", 1U, 1.5, "W"));
    QCOMPARE(listProblems(*trace), "unusable_sample 2");
}

void TestOtf2::instants()
{
    TestArchive archive(1);
    OTF2_EvtWriter *events = archive.events(0);
    OTF2_GlobalDefWriter_WriteParameter(archive.definitions(), 0, archive.string("step"), OTF2_PARAMETER_TYPE_INT64);
    const std::array arguments{archive.string("-n"), archive.string("a \"b\"")};
    OTF2_EvtWriter_ProgramBegin(events, nullptr, 0, archive.string("./app"), arguments.size(), arguments.data());
    archive.enter(0, 1, "solve");
    OTF2_EvtWriter_ParameterInt(events, nullptr, 2, 0, -3);
    archive.leave(0, 3, "solve");
    OTF2_EvtWriter_ParameterString(events, nullptr, 4, 8, archive.string("fine"));
    OTF2_EvtWriter_MeasurementOnOff(events, nullptr, 5, OTF2_MEASUREMENT_OFF);
    OTF2_EvtWriter_BufferFlush(events, nullptr, 6, 18);
    OTF2_EvtWriter_ProgramEnd(events, nullptr, 20, 2);

    const auto trace = open(archive);
    QCOMPARE(listInstants(*trace),
             "rank 0: program begin 0 {program=./app, arguments=-n a \"b\"}; rank 0: step 2 {step=-3}; "
             "rank 0: parameter 8 4 {parameter 8=fine}; rank 0: measurement off 5; "
             "rank 0: trace buffer flush 6 {stalled for=12 ns}; rank 0: program end 20 {exit status=2}");
    QCOMPARE(listStates(*trace), "rank 0: solve 1-3 {step=-3}");
}

void TestOtf2::samplesCarryTheirStack()
{
    TestArchive archive(1);
    OTF2_GlobalDefWriter_WriteCallingContext(archive.definitions(), 0, archive.region("main"),
                                             OTF2_UNDEFINED_SOURCE_CODE_LOCATION, OTF2_UNDEFINED_CALLING_CONTEXT);
    OTF2_GlobalDefWriter_WriteCallingContext(archive.definitions(), 1, archive.region("dot"),
                                             OTF2_UNDEFINED_SOURCE_CODE_LOCATION, 0);
    OTF2_EvtWriter_CallingContextEnter(archive.events(0), nullptr, 0, 0, 2);
    OTF2_EvtWriter_CallingContextSample(archive.events(0), nullptr, 3, 1, 2, 0);
    OTF2_EvtWriter_CallingContextLeave(archive.events(0), nullptr, 7, 0);

    const auto trace = open(archive);
    QCOMPARE(listStates(*trace), "rank 0: main 0-7");
    QCOMPARE(listInstants(*trace), "rank 0: dot 3 {stack=main > dot}");
}

void TestOtf2::attributesAndDetailsBecomeArguments()
{
    TestArchive archive(1);
    OTF2_GlobalDefWriter *definitions = archive.definitions();
    OTF2_AttributeRef id = 0;
    for (const char *name : {"at", "share", "small", "errno"})
        OTF2_GlobalDefWriter_WriteAttribute(definitions, id++, archive.string(name), 0, OTF2_TYPE_NONE);
    OTF2_GlobalDefWriter_WriteSourceCodeLocation(definitions, 0, archive.string("io.c"), 12);
    OTF2_GlobalDefWriter_WriteIoRegularFile(definitions, 0, archive.string("out.txt"), 0);
    OTF2_GlobalDefWriter_WriteIoHandle(definitions, 5, archive.string(""), 0, 0, 0, world, OTF2_UNDEFINED_IO_HANDLE);

    OTF2_AttributeList_AddSourceCodeLocationRef(archive.attributes, 0, 0);
    OTF2_AttributeList_AddDouble(archive.attributes, 1, 0.25);
    OTF2_AttributeList_AddInt16(archive.attributes, 2, -2);
    archive.enter(0, 0, "write");
    OTF2_EvtWriter_IoOperationBegin(archive.events(0), nullptr, 1, 5, OTF2_IO_OPERATION_MODE_WRITE, 0, 512, 0);
    OTF2_EvtWriter_IoOperationComplete(archive.events(0), nullptr, 2, 5, 500, 0);
    OTF2_AttributeList_AddUint8(archive.attributes, 3, 28);
    archive.leave(0, 3, "write");
    archive.state(0, 4, 5, "plain");
    QCOMPARE(listStates(*open(archive)), "rank 0: write 0-3 {at=io.c:12, share=0.25, small=-2, file=out.txt, "
                                         "bytes to write=512, transferred=500, errno=28}; rank 0: plain 4-5");
}

void TestOtf2::aLoopOfDetailsIsCutShort()
{
    TestArchive archive(1);
    archive.enter(0, 0, "main");
    for (std::uint32_t lock = 0; lock < 1000; ++lock)
        OTF2_EvtWriter_ThreadAcquireLock(archive.events(0), nullptr, 1, OTF2_PARADIGM_PTHREAD, lock, 0);
    archive.leave(0, 2, "main");
    QCOMPARE(listStates(*open(archive)),
             "rank 0: main 0-2 {lock=0, lock=1, lock=2, lock=3, lock=4, lock=5, lock=6, lock=7}");
}

QTEST_APPLESS_MAIN(TestOtf2)
#include "tst_otf2.moc"
