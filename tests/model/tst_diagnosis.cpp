#include "model/analysis/arithmetic.h"
#include "model/analysis/diagnosis/diagnosis.h"
#include "model/analysis/steps/step_map.h"
#include "model/analysis/steps/steps.h"
#include "model/states.h"
#include "tests/model/script.h"
#include "tests/support/lockstep_run.h"
#include "tests/support/mpi_run.h"
#include "tests/support/random_run.h"

#include <QTest>

#include <random>

using namespace wideshot;

namespace {

using Exchanges = MpiRunShape::Pattern;
using Run = std::shared_ptr<const Trace>;
constexpr Time ms = 1'000'000;
constexpr std::array patterns{Exchanges::Mixed, Exchanges::Allreduce, Exchanges::Ring,    Exchanges::Halo,
                              Exchanges::Pairs, Exchanges::Rooted,    Exchanges::Barrier, Exchanges::Master};

Diagnosis diagnosed(const Run &run)
{
    return diagnose(run, run->wholeScope());
}

QStringList kindsOf(const Diagnosis &diagnosis)
{
    QStringList kinds;
    for (const Finding &finding : diagnosis.findings)
        kinds.append(QString::fromUtf8(findingKindKey(finding.kind)));
    return kinds;
}

bool says(const std::string &text, std::string_view part)
{
    return text.find(part) != std::string::npos;
}

// Ten steps of "solve" and an Allreduce.
void iterate(LockstepRun &run, const std::function<Time(LaneId rank, int step)> &durationOf)
{
    for (int step = 1; step <= 10; ++step) {
        run.within("step", [&] {
            run.work("solve", [&](LaneId rank) { return durationOf(rank, step); });
            run.meet();
        });
    }
}

Run iterated(LaneId ranks, const std::function<Time(LaneId rank, int step)> &durationOf)
{
    LockstepRun run(ranks);
    iterate(run, durationOf);
    return run.finish();
}

Time evenWork(LaneId /*rank*/, int /*step*/)
{
    return 10 * ms;
}

constexpr std::string_view teamRegion = "!$omp parallel @solve:7";

// Eight steps of a region with four threads a rank, and an Allreduce if there are several ranks. The workers stay in
// the region's barrier for `waking` after it has opened.
Run inTeams(LaneId ranks, const std::function<Time(LaneId rank, int thread, int step)> &workOf, Time waking = 0)
{
    LockstepRun run(ranks);
    std::vector<std::array<LaneWriter *, 4>> teams;
    teams.reserve(ranks);
    for (LaneId rank = 0; rank < ranks; ++rank)
        teams.push_back({&run.lane(rank), &run.addThread(rank), &run.addThread(rank), &run.addThread(rank)});
    Time begin = 0;
    for (int step = 0; step < 8; ++step) {
        std::vector<Time> ends(ranks);
        for (LaneId rank = 0; rank < ranks; ++rank) {
            for (int thread = 0; thread < 4; ++thread)
                ends[rank] = std::max(ends[rank], begin + workOf(rank, thread, step) + 1000);
            for (int thread = 0; thread < 4; ++thread) {
                const Time late = thread == 0 ? 0 : waking;
                LaneWriter &lane = *teams[rank].at(thread);
                lane.state(begin + late, ends[rank] + late, run.name(teamRegion));
                lane.state(begin + workOf(rank, thread, step), ends[rank] + late, run.name("!$omp implicit barrier"));
            }
        }
        begin = std::ranges::max(ends) + 1000;
        for (LaneId rank = 0; ranks > 1 && rank < ranks; ++rank)
            run.lane(rank).state(ends[rank], begin, run.name("MPI_Allreduce"));
    }
    return run.finish();
}

void addShapeRows()
{
    QTest::addColumn<int>("pattern");
    QTest::addColumn<int>("ranks");
    for (const Exchanges pattern : patterns) {
        for (const int ranks : {4, 7, 16, 128, 1024})
            QTest::addRow("pattern %d, %d ranks", static_cast<int>(pattern), ranks)
                << static_cast<int>(pattern) << ranks;
    }
}

// Of the current row: many where they are small.
std::vector<MpiRunShape> seededShapes()
{
    QFETCH(int, pattern);
    QFETCH(int, ranks);
    const unsigned count = std::max(1, 48 / ranks);
    std::vector<MpiRunShape> shapes;
    for (unsigned seed = 1; seed <= count; ++seed) {
        shapes.push_back({.seed = seed,
                          .ranks = static_cast<std::size_t>(ranks),
                          .pattern = static_cast<Exchanges>(pattern),
                          .noise = std::array{0.02, 0.3, 0.1}.at(seed % 3)});
    }
    return shapes;
}

} // namespace

#define VERIFY_OF(diagnosis, condition) QVERIFY2(condition, diagnosisText(diagnosis).c_str())

class DiagnosisTest : public QObject
{
    Q_OBJECT

private Q_SLOTS:
    void namesPlantedStraggler_data() { addShapeRows(); }
    void namesPlantedStraggler()
    {
        for (MpiRunShape shape : seededShapes()) {
            shape.slowRank = (shape.seed * 7919 + shape.ranks) % shape.ranks;
            shape.slowFunction = std::array{"solve", "assemble", "smooth", "update"}.at(
                (shape.seed + static_cast<int>(shape.pattern)) % 4);
            // The master answers one rank after the other, which with many takes longer than all their work.
            shape.slowness =
                shape.pattern == Exchanges::Master || shape.pattern == Exchanges::Mixed ? 3 + shape.ranks / 8.0 : 3;
            const Run run = MpiRun(shape).trace;
            const Diagnosis diagnosis = diagnosed(run);
            VERIFY_OF(diagnosis,
                      kindsOf(diagnosis).indexOf("straggler") == 0 && kindsOf(diagnosis).count("straggler") == 1);
            const Finding &first = diagnosis.findings.front();
            VERIFY_OF(diagnosis, first.lane == shape.slowRank && first.name == shape.slowFunction);
            VERIFY_OF(diagnosis, says(first.text, "is rank " + std::to_string(*shape.slowRank) + ":"));
            const auto state = stateAt(*run, run->lanes[*first.lane].firstStack, first.worst->begin);
            QCOMPARE(run->names[state->name].text, shape.slowFunction);
        }
    }

    void namesNoStragglerInBalancedRun_data() { addShapeRows(); }
    void namesNoStragglerInBalancedRun()
    {
        for (const MpiRunShape &shape : seededShapes()) {
            const Diagnosis diagnosis = diagnosed(MpiRun(shape).trace);
            VERIFY_OF(diagnosis,
                      !kindsOf(diagnosis).contains("straggler") && !kindsOf(diagnosis).contains("late_start"));
            Time costs = 0;
            for (const Finding &finding : diagnosis.findings)
                costs += finding.cost;
            VERIFY_OF(diagnosis, costs <= diagnosis.division->lost());
            VERIFY_OF(diagnosis, !says(diagnosis.verdict, "is wrong") || diagnosis.division->efficiency() >= 0.9);
        }
    }

    void isNotMisledByStartOrClock_data() { addShapeRows(); }
    void isNotMisledByStartOrClock()
    {
        for (const MpiRunShape &plain : seededShapes()) {
            if (plain.ranks > 128)
                return;
            MpiRunShape late = plain;
            late.lateRank = 1 + plain.seed % (plain.ranks - 1);
            late.lateness = 40 * plain.work;
            const Diagnosis ofLate = diagnosed(MpiRun(late).trace);
            VERIFY_OF(ofLate, !kindsOf(ofLate).contains("straggler"));
            if (plain.ranks % 2 == 0) // or else a rank has no pair, and nobody waits for it
                VERIFY_OF(ofLate,
                          kindsOf(ofLate).indexOf("late_start") == 0 && ofLate.findings.front().lane == late.lateRank);

            MpiRunShape skewed = plain;
            skewed.skewedRank = late.lateRank;
            skewed.skew = late.lateness;
            const Diagnosis ofSkewed = diagnosed(MpiRun(skewed).trace);
            VERIFY_OF(ofSkewed, !kindsOf(ofSkewed).contains("straggler"));
        }
    }

    void comparesDurationsWhereClocksDisagree()
    {
        for (const Time slowWork : {10 * ms, 20 * ms}) {
            LockstepRun run(4);
            for (Time step = 0; step < 10; ++step) {
                for (LaneId rank = 0; rank < 4; ++rank) {
                    const Time begin = step * (slowWork + ms) + (rank == 1 ? 50 * ms : 0);
                    const Time done = begin + (rank == 3 ? slowWork : 10 * ms);
                    run.lane(rank).state(begin, done, run.name("solve"));
                    run.lane(rank).state(done, begin + slowWork + ms, run.name("MPI_Allreduce"));
                    run.lane(rank).collective({done, begin + slowWork + ms, run.world(), CollectiveKind::AllToAll});
                }
            }
            const Diagnosis diagnosis = diagnosed(run.finish(Clocks::Raw));
            VERIFY_OF(diagnosis, says(diagnosis.verdict, "clocks"));
            QCOMPARE(kindsOf(diagnosis), slowWork > 10 * ms ? QStringList{"straggler"} : QStringList());
            QVERIFY(diagnosis.findings.empty() || diagnosis.findings.front().lane == 3);
        }
    }

    void costsStragglerExactly()
    {
        const Diagnosis diagnosis =
            diagnosed(iterated(8, [](LaneId rank, int) { return rank == 5 ? 30 * ms : 10 * ms; }));
        QCOMPARE(kindsOf(diagnosis), {"straggler"});
        QCOMPARE(diagnosis.findings.front().cost, 10 * 7 * 20 * ms);
        QCOMPARE(diagnosis.findings.front().text,
                 "The straggler is rank 5: it spends 300 ms in solve, where the others "
                 "spend 100 ms. That holds up the others for 1.40 s in all.");
        QCOMPARE((*diagnosis.division)[TimePart::Waiting], 1400 * ms);
        QCOMPARE((*diagnosis.division)[TimePart::Communication], 80 * 1000);
    }

    void tellsShapesApart_data()
    {
        using Work = std::function<Time(LaneId, int)>;
        QTest::addColumn<Work>("work");
        QTest::addColumn<QStringList>("kinds");
        QTest::addColumn<QString>("words");
        const auto slowIf = [](auto isSlow) {
            return Work([=](LaneId rank, int step) { return isSlow(rank, step) ? 30 * ms : 10 * ms; });
        };
        QTest::newRow("even") << Work(evenWork) << QStringList() << "Nothing is wrong";
        QTest::newRow("two slow") << slowIf([](LaneId rank, int) { return rank == 2 || rank == 9; })
                                  << QStringList{"straggler"} << "rank 2 and rank 9";
        QTest::newRow("a host") << slowIf([](LaneId rank, int) { return rank / 4 == 1; }) << QStringList{"straggler"}
                                << "of host node1";
        QTest::newRow("now and then") << slowIf([](LaneId rank, int step) { return rank == 3 && step % 3 == 0; })
                                      << QStringList{"straggler"} << "rank 3";
        QTest::newRow("once") << slowIf([](LaneId rank, int step) { return rank == 3 && step == 4; })
                              << QStringList{"imbalance"} << "One call of solve on rank 3";
        QTest::newRow("more turns than others")
            << slowIf([](LaneId rank, int step) { return rank == (step <= 4 ? 0 : LaneId(step)); })
            << QStringList{"imbalance"} << "solve";
        QTest::newRow("most turns") << slowIf([](LaneId rank, int step) {
            return step <= 6 && rank == (step <= 4 ? 0 : LaneId(step));
        }) << QStringList{"imbalance"}
                                    << "solve";
        QTest::newRow("in turns") << slowIf([](LaneId rank, int step) { return rank % 10 == LaneId(step - 1); })
                                  << QStringList{"imbalance"} << "take turns";
        QTest::newRow("half") << slowIf([](LaneId rank, int) { return rank % 2 == 0; }) << QStringList{"imbalance"}
                              << "uneven";
        QTest::newRow("a slope") << Work([](LaneId rank, int) { return (10 + rank) * ms; }) << QStringList{"imbalance"}
                                 << "from 100 ms on rank 0 to 250 ms on rank 15";
        QTest::newRow("an idle root") << Work([](LaneId rank, int) { return rank == 0 ? 0 : 10 * ms; })
                                      << QStringList{"imbalance"} << "Only 15 of the 16 ranks";
        QTest::newRow("an idle root and a slope")
            << Work([](LaneId rank, int) { return rank * ms; }) << QStringList{"imbalance"}
            << "from 10.0 ms on rank 1 to 150 ms on rank 15";
    }
    void tellsShapesApart()
    {
        using Work = std::function<Time(LaneId, int)>;
        QFETCH(Work, work);
        QFETCH(QStringList, kinds);
        QFETCH(QString, words);
        const Diagnosis diagnosis = diagnosed(iterated(16, work));
        VERIFY_OF(diagnosis, kindsOf(diagnosis) == kinds);
        VERIFY_OF(diagnosis,
                  says(kinds.empty() ? diagnosis.verdict : diagnosis.findings.front().text, words.toStdString()));
    }

    void findsStragglerThatNobodyWaitsFor()
    {
        for (const bool finalizes : {false, true}) {
            LockstepRun run(4);
            for (int step = 0; step < 5; ++step)
                run.work("solve", [](LaneId rank) { return rank == 2 ? 20 * ms : 10 * ms; });
            if (finalizes)
                run.meet("MPI_Finalize");
            const Diagnosis diagnosis = diagnosed(run.finish());
            QCOMPARE(kindsOf(diagnosis), {"straggler"});
            QCOMPARE(diagnosis.findings.front().lane, 2);
            QCOMPARE(diagnosis.findings.front().cost, 3 * 50 * ms);
        }
    }

    void findsStragglerWhereTransfersTakeNoTime()
    {
        LockstepRun run(4);
        for (int step = 0; step < 5; ++step) {
            run.work("solve", [](LaneId rank) { return rank == 2 ? 20 * ms : 10 * ms; });
            run.lane(2).state((step + 1) * 20 * ms, (step + 1) * 20 * ms, run.name("MPI_Allreduce"));
            run.meet("MPI_Allreduce", 0);
        }
        const Diagnosis diagnosis = diagnosed(run.finish());
        QCOMPARE(kindsOf(diagnosis), {"straggler"});
        QCOMPARE(diagnosis.findings.front().lane, 2);
        QCOMPARE(diagnosis.findings.front().cost, 3 * 50 * ms);
    }

    void seesStragglerPastLongStart()
    {
        LockstepRun run(4);
        run.work("MPI_Init", 1000 * ms);
        iterate(run, [](LaneId rank, int) { return rank == 1 ? 15 * ms : 10 * ms; });
        QCOMPARE(kindsOf(diagnosed(run.finish())), QStringList({"startup", "straggler"}));
    }

    void findsLateStartThatNoWaitShows()
    {
        for (const std::string_view call : {"MPI_Bcast", "MPI_Finalize", ""}) {
            LockstepRun run(32);
            run.work("", [](LaneId rank) { return rank == 7 ? 100 * ms : 0; });
            for (int step = 0; step < 5; ++step) {
                run.work("solve", 10 * ms);
                if (call == "MPI_Bcast" || (step == 4 && !call.empty()))
                    run.meet(call);
            }
            // If nobody waits for it, it may as well be its clock.
            const Diagnosis diagnosis = diagnosed(run.finish());
            QCOMPARE(kindsOf(diagnosis), call.empty() ? QStringList() : QStringList{"late_start"});
            QVERIFY(call.empty() || (diagnosis.findings[0].lane == 7 && diagnosis.findings[0].cost == 31 * 100 * ms));
        }
    }

    void aLateStartCostsNoMoreThanTheHeadStarts()
    {
        LockstepRun run(4);
        run.work("", [](LaneId rank) { return rank == 1 ? 20 * ms : 0; });
        for (int step = 0; step < 12; ++step) {
            run.work("solve", ms);
            run.work("", [&](LaneId rank) { return rank == LaneId(step % 4) ? 10 * ms : 0; });
            run.meet();
        }
        const Diagnosis diagnosis = diagnosed(run.finish());
        const auto found = kindsOf(diagnosis).indexOf("late_start");
        QVERIFY(found >= 0);
        QCOMPARE_LE(diagnosis.findings[found].cost, 3 * 20 * ms);
    }

    void aProgramNamedLikeMpiHidesNoCalls()
    {
        LockstepRun run(4);
        run.within("mpi_heat", [&] { iterate(run, [](LaneId rank, int) { return rank == 1 ? 15 * ms : 10 * ms; }); });
        const Diagnosis diagnosis = diagnosed(run.finish());
        QVERIFY(!diagnosis.findings.empty());
        QCOMPARE(diagnosis.findings[0].cost, 3 * 10 * 5 * ms);
    }

    void chargesEachWaitOnce()
    {
        LockstepRun run(4);
        run.work("", [](LaneId rank) { return rank == 1 ? 100 * ms : 0; });
        run.work("MPI_Init", 20 * ms);
        run.meet("MPI_Barrier");
        iterate(run, [](LaneId rank, int) { return rank == 1 ? 15 * ms : 10 * ms; });
        const Run trace = run.finish();
        const Diagnosis diagnosis = diagnosed(trace);
        QCOMPARE(kindsOf(diagnosis), QStringList({"late_start", "straggler", "startup"}));
        QCOMPARE(diagnosis.findings[0].cost, 3 * 100 * ms);
        QCOMPARE(diagnosis.findings[1].cost, 3 * 50 * ms);
        QCOMPARE(diagnosis.findings[2].cost, 4 * 20 * ms);
        QVERIFY(std::abs(diagnosis.steadyState->efficiency() - 0.75) < 0.001);

        const Diagnosis later = diagnose(trace, {{130 * ms, trace->duration}, {0, 1, 2, 3}});
        QCOMPARE(kindsOf(later), {"straggler"});
    }

    void findsStalledMessage()
    {
        for (const Time senderIsBack : {50 * ms, 20 * ms}) {
            LockstepRun run(2);
            run.lane(0).state(0, ms, run.name("MPI_Send"));
            run.lane(0).send(10, {run.lane(1).process, {}, 1, 250});
            run.lane(0).state(senderIsBack, 61 * ms, run.name("MPI_Barrier"));
            run.lane(1).state(2 * ms, 50 * ms + 100, run.name("MPI_Recv"));
            run.lane(1).receive(50 * ms + 90, {run.lane(0).process, {}, 1, 250});
            run.lane(1).state(60 * ms, 61 * ms, run.name("MPI_Barrier"));
            const Diagnosis diagnosis = diagnosed(run.finish());
            const auto stall = std::ranges::find(diagnosis.findings, FindingKind::StalledMessage, &Finding::kind);
            QCOMPARE(stall != diagnosis.findings.end(), senderIsBack == 50 * ms);
            QVERIFY(stall == diagnosis.findings.end() || stall->worst == TimeRange({2 * ms, 50 * ms + 100}));
        }
    }

    void namesSenderThatProbeWaitsFor()
    {
        QString script;
        for (int step = 0; step < 5; ++step) {
            script += QString("2 state %1 %2 pack; 2 state %2 %3 MPI_Send; 2 send %2 0 0; 0 state %1 %3 MPI_Probe; "
                              "0 state %3 %4 MPI_Recv; 0 receive %4 2 0;")
                          .arg(100 * step)
                          .arg(100 * step + 90)
                          .arg(100 * step + 95)
                          .arg(100 * step + 100);
        }
        script += "1 state 0 500 other; 3 state 0 500 other";
        const Diagnosis diagnosis = diagnosed(Script({.order = PairingRules::Order::Time}).run(script, Clocks::Raw));
        QCOMPARE((*diagnosis.division)[TimePart::Waiting], 5 * 90);
        QCOMPARE(kindsOf(diagnosis), {"straggler"});
        QCOMPARE(diagnosis.findings.front().lane, 2);
        QCOMPARE(diagnosis.findings.front().name, "pack");
    }

    void findsLongTail()
    {
        for (const int longCalls : {9, 10}) {
            LockstepRun run(2);
            for (int call = 0; call < 100; ++call) {
                run.work("pack", ms);
                run.work("MPI_Send", call < longCalls ? 20 * ms : 1000);
            }
            const Diagnosis diagnosis = diagnosed(run.finish());
            QCOMPARE(kindsOf(diagnosis), longCalls == 10 ? QStringList{"long_tail"} : QStringList());
            VERIFY_OF(diagnosis, longCalls == 10
                                     ? diagnosis.findings.front().cost == 400 * ms
                                     : says(diagnosis.verdict, "unknown") && says(diagnosis.verdict, "MPI_Send"));
        }
    }

    void findsLongTailOnCoarseClock()
    {
        LockstepRun run(1);
        for (Time call = 0; call < 100; ++call)
            run.lane(0).state(call * 10 * ms, (call * 10 * ms) + (call < 20 ? 9 * ms : 0), run.name("MPI_Send"));
        QCOMPARE(kindsOf(diagnosed(run.finish())), {"long_tail"});
    }

    void findsSerialRegion()
    {
        LockstepRun run(1);
        run.work("read_mesh", 40 * ms);
        run.work("!$omp parallel", 60 * ms);
        for (int worker = 0; worker < 3; ++worker)
            run.addThread(0).state(40 * ms, 100 * ms, run.name("!$omp parallel"));
        const Diagnosis diagnosis = diagnosed(run.finish());
        QCOMPARE(kindsOf(diagnosis), {"serial_region"});
        QCOMPARE(diagnosis.findings.front().name, "read_mesh");
        QCOMPARE(diagnosis.findings.front().cost, 3 * 40 * ms);
    }

    void namesSlowThread()
    {
        const Run run = inTeams(1, [](LaneId, int thread, int step) { return (thread == 2 ? 50 + step : 10) * ms; });
        const Diagnosis diagnosis = diagnosed(run);
        QCOMPARE(kindsOf(diagnosis), {"imbalance"});
        const Finding &finding = diagnosis.findings.front();
        QCOMPARE(finding.name, teamRegion);
        QCOMPARE(finding.lane, 2);
        QCOMPARE(finding.cost, 3 * (8 * 40 + 28) * ms);
        QCOMPARE(finding.worst->length(), 57 * ms);
        VERIFY_OF(diagnosis, says(finding.text, "for 428 ms, where the rest of its team work for 80.0 ms"));
        VERIFY_OF(diagnosis, !says(diagnosis.verdict, "barrier"));

        // Only the waits in the scope count, although their cause is neither among its lanes nor done by its end.
        const Diagnosis part = diagnose(run, {{20 * ms, 45 * ms}, {0, 1}});
        QCOMPARE(kindsOf(part), {"imbalance"});
        QCOMPARE(part.findings.front().lane, 2);
        QCOMPARE(part.findings.front().cost, 2 * 25 * ms);
    }

    void saysThatSlowThreadVaries()
    {
        const Diagnosis diagnosis =
            diagnosed(inTeams(1, [](LaneId, int thread, int step) { return (thread == step % 4 ? 30 : 10) * ms; }));
        QCOMPARE(kindsOf(diagnosis), {"imbalance"});
        QCOMPARE(diagnosis.findings.front().cost, 8 * 3 * 20 * ms);
        VERIFY_OF(diagnosis, says(diagnosis.findings.front().text, "the slowest varies"));
    }

    void followsWaitsOfRanksToSlowThread()
    {
        const Diagnosis diagnosis = diagnosed(
            inTeams(4, [](LaneId rank, int thread, int) { return (rank == 2 && thread == 1 ? 30 : 10) * ms; }));
        QCOMPARE(kindsOf(diagnosis), {"imbalance"});
        QCOMPARE(diagnosis.findings.front().lane, 2 * 4 + 1);
        QCOMPARE(diagnosis.findings.front().cost, 8 * (3 + 3) * 20 * ms);
        VERIFY_OF(diagnosis, !says(diagnosis.verdict, "themselves"));

        const Diagnosis ofMaster = diagnosed(
            inTeams(4, [](LaneId rank, int thread, int) { return (rank == 2 && thread == 0 ? 30 : 10) * ms; }));
        QCOMPARE(kindsOf(ofMaster), QStringList({"imbalance", "straggler"}));
        for (const Finding &finding : ofMaster.findings)
            VERIFY_OF(ofMaster, finding.lane == 2 * 4 && finding.cost == 8 * 3 * 20 * ms);

        const Diagnosis ofAll =
            diagnosed(inTeams(4, [](LaneId, int thread, int) { return (thread == 3 ? 30 : 10) * ms; }));
        QCOMPARE(kindsOf(ofAll), {"imbalance"});
        QCOMPARE(ofAll.findings.front().cost, 8 * 4 * 3 * 20 * ms);
        VERIFY_OF(ofAll, says(ofAll.findings.front().text, "Several ranks"));
    }

    void blamesHolderOfLockAndNotLastToArrive()
    {
        LockstepRun run(1);
        const std::array lanes{&run.lane(0), &run.addThread(0), &run.addThread(0)};
        const std::array arrivals{10 * ms, 90 * ms, 91 * ms};
        for (std::size_t thread = 0; thread < lanes.size(); ++thread) {
            lanes.at(thread)->state(0, 92 * ms, run.name(teamRegion));
            if (thread == 2)
                lanes.at(thread)->state(10 * ms, 90 * ms, run.name("!$omp critical wait"));
            lanes.at(thread)->state(arrivals.at(thread), 92 * ms, run.name("!$omp implicit barrier"));
        }
        const Diagnosis diagnosis = diagnosed(run.finish());
        QCOMPARE(kindsOf(diagnosis), {"imbalance"});
        QCOMPARE(diagnosis.findings.front().lane, 1);
        QCOMPARE(diagnosis.findings.front().cost, (81 + 1) * ms);
    }

    void blamesNoThreadOfBalancedTeam()
    {
        const auto nearlyEven = [](LaneId, int thread, int step) { return 10 * ms + (thread + step) % 4 * ms / 10; };
        for (const Time waking : {0 * ms, 4 * ms}) {
            const Diagnosis diagnosis = diagnosed(inTeams(2, nearlyEven, waking));
            VERIFY_OF(diagnosis, !kindsOf(diagnosis).contains("imbalance"));
        }
    }

    void claimsNoHealthWhenTransfersAreSlow()
    {
        LockstepRun run(4);
        for (int step = 0; step < 10; ++step) {
            run.work("solve", 10 * ms);
            run.meet("MPI_Alltoall", 10 * ms);
        }
        const Diagnosis diagnosis = diagnosed(run.finish());
        QCOMPARE(kindsOf(diagnosis), {});
        VERIFY_OF(diagnosis, diagnosis.verdict.starts_with("50.0% of the time is lost") &&
                                 says(diagnosis.verdict, "MPI_Alltoall"));
    }

    void speaksOfRunsThatAreNotParallel()
    {
        const Diagnosis single = diagnosed(iterated(1, evenWork));
        VERIFY_OF(single, single.findings.empty() && says(single.verdict, "one lane") &&
                              says(single.verdict, "solve (100 ms)"));
        const Diagnosis empty = diagnosed(LockstepRun(0).finish());
        QVERIFY(!empty.division && empty.findings.empty() && !empty.verdict.empty());
    }

    void writesTableAndText()
    {
        LockstepRun run(4);
        const std::string name = "evil\x1b[2J" + std::string(500, 'x');
        for (int step = 0; step < 5; ++step) {
            run.work(name, [](LaneId rank) { return rank == 2 ? 20 * ms : 10 * ms; });
            run.meet();
        }
        const Run trace = run.finish();
        const Diagnosis diagnosis = diagnosed(trace);
        const TableRow row = findingsTable(*trace, diagnosis)->rows(0, 9).front();
        QVERIFY(std::ranges::equal(row.cells | std::views::take(5),
                                   std::vector<Cell>{"straggler", "rank 2", std::int64_t{2}, name, 150 * ms}));
        QVERIFY(row.subject.lane == 2 && row.subject.range->length() == 20 * ms);
        const QString text = QString::fromStdString(diagnosisText(diagnosis, 90));
        QVERIFY(!text.contains(u'\x1b'));
        for (const QString &line : text.split(u'\n'))
            QVERIFY2(line.size() <= 90, qPrintable(line));
    }

    void findsSteps_data()
    {
        QTest::addColumn<QString>("around");
        QTest::addColumn<QString>("inside");
        QTest::addColumn<QString>("overview");
        QTest::addColumn<int>("slowNumber");
        QTest::newRow("a state") << "step" << "solve" << "20 steps of step;" << 8;
        QTest::newRow("numbered") << "ProfilerStep#%1" << "solve" << "20 steps of ProfilerStep#N;" << 107;
        QTest::newRow("a bare loop") << "" << "solve" << "20 steps that end with MPI_Allreduce;" << 8;
        QTest::newRow("only MPI") << "" << "" << "19 steps that end with MPI_Allreduce;" << 7;
    }
    void findsSteps()
    {
        QFETCH(QString, around);
        QFETCH(QString, inside);
        QFETCH(QString, overview);
        QFETCH(int, slowNumber);
        LockstepRun run(4);
        for (int step = 0; step < 20; ++step) {
            const auto body = [&] {
                run.work(inside.toStdString(), [&](LaneId rank) { return step == 7 && rank == 1 ? 30 * ms : 10 * ms; });
                run.meet("MPI_Allreduce", ms);
            };
            run.lane(0).touch(10'000 * ms); // as a long log beside the trace does
            if (around.isEmpty())
                body();
            else
                run.within(QString(around).replace("%1", QString::number(100 + step)).toStdString(), body);
        }
        const Run trace = run.finish();
        const Steps steps = wideshot::findSteps(*trace, trace->wholeScope());
        QVERIFY2(steps.overview.starts_with(overview.toStdString()), steps.overview.c_str());
        QCOMPARE(std::ranges::count(steps.steps, true, &StepTimes::isSlow), 1);
        const StepTimes &slow = *std::ranges::find(steps.steps, true, &StepTimes::isSlow);
        QCOMPARE(slow.number, slowNumber);
        QCOMPARE(slow.duration / ms, 31);
        QCOMPARE(slow.busiestLane, 1);
        QCOMPARE(slow.division[TimePart::Waiting], 3 * 20 * ms);
        QCOMPARE(slow.division[TimePart::Communication], 4 * ms);

        const Steps part = wideshot::findSteps(*trace, {{slow.range.begin + ms, slow.range.end + ms}, {0, 2}});
        QCOMPARE(part.steps.size(), 2);
        QCOMPARE(part.steps.front().number, slowNumber);
        QCOMPARE(part.steps.front().division[TimePart::Waiting], 2 * 20 * ms);
    }

    void dividesStepsAsPlainSumsDo()
    {
        for (unsigned seed = 1; seed <= 5; ++seed) {
            const MpiRun run({.seed = seed, .ranks = 6});
            for (const std::string name : {"step", "solve"}) {
                std::vector<Time> whole(10);
                std::vector<Time> inCalls(10);
                std::vector<int> begun(6);
                for (const MpiRun::PlainState &state : run.states) {
                    if (state.path.back() == name)
                        whole.at(begun[state.lane]++) += state.range.length();
                    else if (state.path.back().starts_with("MPI_") && std::ranges::count(state.path, name) > 0)
                        inCalls.at(begun[state.lane] - 1) += state.range.length();
                }
                NameSet names;
                for (const Name &each : run.trace->names)
                    names.push_back(each.text == name);
                const Steps steps =
                    wideshot::findSteps(*run.trace, run.trace->wholeScope(), name == "step" ? nullptr : &names);
                QCOMPARE(steps.steps.size(), 10);
                for (std::size_t index = 0; index < 10; ++index) {
                    const Division &division = steps.steps[index].division;
                    QCOMPARE(division[TimePart::Communication] + division[TimePart::Waiting], inCalls[index]);
                    QCOMPARE(division[TimePart::Productive], whole[index] - inCalls[index]);
                }
            }
        }
    }

    void mapsStepsAsPlainSumsDo()
    {
        for (unsigned seed = 1; seed <= 5; ++seed) {
            const MpiRun run({.seed = seed, .ranks = 6});
            for (const std::string prefix : {"MPI_", "s", "main"}) {
                const auto isNamed = [&](const std::string &name) { return name.starts_with(prefix); };
                NameSet names;
                for (const Name &each : run.trace->names)
                    names.push_back(isNamed(each.text));
                const StepMap map = mapSteps(*run.trace, run.trace->wholeScope(), &names);
                std::vector<std::size_t> columns(6);
                for (const MpiRun::PlainState &step : run.states) {
                    if (step.path.back() != "step")
                        continue;
                    Time sum = 0;
                    for (const MpiRun::PlainState &state : run.states) {
                        if (state.lane == step.lane &&
                            std::ranges::find_if(state.path, isNamed) == state.path.end() - 1)
                            sum += clippedTo(state.range, step.range).length();
                    }
                    QCOMPARE(map.rows.at(step.lane).at(columns[step.lane]++), sum);
                }
                QCOMPARE(columns, std::vector(6, map.columns.size()));
            }
        }
    }

    void findsTheStepsOfEveryRank()
    {
        LockstepRun run(200); // more than are sampled for the pattern
        run.work("ProfilerStep#1", ms);
        run.work("ProfilerStep#2", [](LaneId rank) { return rank == 1 ? ms : 0; });
        const Run trace = run.finish();
        const StepMap map = mapSteps(*trace, trace->wholeScope(), nullptr);
        QCOMPARE(map.index->numbersText(), "1-2");
        QCOMPARE(map.rows[1].at(1), ms);
        QVERIFY(!map.rows[0].at(1));
    }

    void knowsStepThatWasNotEnded()
    {
        const Run trace = Script({}).run("0 enter 0 step; 0 leave 10 -; 0 enter 10 step; 0 leave 20 -; 0 enter 20 step;"
                                         "0 leave 30 -; 0 enter 30 step; 0 instant 38 killed");
        const std::vector<RunStep> &steps = stepIndexOf(*trace).steps;
        QCOMPARE(std::ranges::find(steps, true, &RunStep::isPartial) - steps.begin(), 3);
        QCOMPARE(steps.size(), 4);
    }

    void namesStragglerWithoutFunctions()
    {
        LockstepRun run(4);
        run.meet("MPI_Barrier");
        for (int step = 0; step < 10; ++step) {
            run.work("", [](LaneId rank) { return rank == 2 ? 20 * ms : 10 * ms; });
            run.meet();
        }
        const Diagnosis diagnosis = diagnosed(run.finish());
        QCOMPARE(kindsOf(diagnosis), {"straggler"});
        VERIFY_OF(diagnosis,
                  says(diagnosis.findings.front().text,
                       "rank 2: it spends 200 ms in code outside the recorded states, where the others spend 100 ms"));
        VERIFY_OF(diagnosis, says(diagnosis.notes.front(), "trace the program's own functions"));
    }

    void findsStragglerBehindUnrecordedMessages()
    {
        LockstepRun run(8);
        for (int step = 0; step < 10; ++step) {
            run.work("solve", [](LaneId rank) { return rank == 2 ? 20 * ms : 10 * ms; });
            run.work("MPI_Recv", [](LaneId rank) { return rank == 3 ? 11 * ms : 1000; });
            run.meet();
        }
        const Diagnosis diagnosis = diagnosed(run.finish());
        VERIFY_OF(diagnosis, kindsOf(diagnosis) == QStringList{"straggler"} && diagnosis.findings.front().lane == 2);
    }

    void holdsForAnyScope()
    {
        std::mt19937_64 random(1);
        for (unsigned seed = 1; seed <= 300; ++seed) {
            const Run run =
                seed % 3 == 0
                    ? RandomRun({.seed = seed, .statesPerLane = 60, .maxStep = seed % 2 == 0 ? 2 : 3 * ms}).trace
                    : MpiRun({.seed = seed,
                              .ranks = 1 + seed % 6,
                              .steps = seed % 7,
                              .work = 2 * ms,
                              .slowRank = 1,
                              .lateRank = seed % 5,
                              .lateness = 9 * ms})
                          .trace;
            Scope scope = run->wholeScope();
            if (seed % 4 != 0) {
                const auto [begin, end] = std::minmax({random() % scope.range.end, random() % scope.range.end});
                scope.range = {static_cast<Time>(begin), static_cast<Time>(end)};
                std::erase_if(scope.lanes, [&](LaneId) { return random() % 4 == 0; });
            }
            const Diagnosis diagnosis = diagnose(run, scope);
            Time costs = 0;
            for (const Finding &finding : diagnosis.findings) {
                costs += finding.cost;
                VERIFY_OF(diagnosis, finding.cost > 0 && finding.worst && finding.worst->end <= run->duration + 1);
            }
            VERIFY_OF(diagnosis,
                      !diagnosis.verdict.empty() && costs <= diagnosis.division.value_or(Division()).lost() + 100);
            for (const StepTimes &step : wideshot::findSteps(*run, scope).steps)
                QVERIFY(step.duration >= 0 && std::ranges::min(step.division.times) >= 0);
        }
    }

    void takesBurstOfCollectivesForOne()
    {
        LockstepRun run(2);
        for (int step = 0; step < 6; ++step) {
            for (int call = 0; call < 5; ++call)
                run.meet();
            run.work("", 10 * ms);
        }
        const Run trace = run.finish();
        const Steps steps = wideshot::findSteps(*trace, trace->wholeScope());
        QCOMPARE(steps.steps.size(), 5);
        QCOMPARE(steps.median, 10 * ms + 5 * 1000);
    }

    void seesStragglerPastSlowFirstStep()
    {
        const Diagnosis diagnosis = diagnosed(
            iterated(4, [](LaneId rank, int step) { return (step == 1 ? 110 : 10) * ms + (rank == 2 ? 5 * ms : 0); }));
        VERIFY_OF(diagnosis, kindsOf(diagnosis) == QStringList{"straggler"} && diagnosis.findings.front().lane == 2);
    }

    void comparesRankWithThoseThatRunItsCode()
    {
        LockstepRun run(16);
        for (int step = 0; step < 10; ++step) {
            run.work("ocean", [](LaneId rank) { return rank >= 4 ? 0 : rank == 1 ? 20 * ms : 10 * ms; });
            run.work("air", [](LaneId rank) { return rank >= 4 ? 10 * ms : 0; });
            run.meet();
        }
        const Diagnosis diagnosis = diagnosed(run.finish());
        QCOMPARE(kindsOf(diagnosis), {"straggler"});
        VERIFY_OF(diagnosis,
                  says(diagnosis.findings.front().text,
                       "is rank 1: it spends 200 ms in ocean, where those that run the same code spend 100 ms"));
    }

    void saysWhenNothingRepeats()
    {
        LockstepRun run(2);
        run.work("read", ms);
        run.work("solve", ms);
        const Run trace = run.finish();
        const auto steps = std::make_shared<const Steps>(wideshot::findSteps(*trace, trace->wholeScope()));
        QCOMPARE(stepsTable(trace, steps)->rowCount(), 0);
        QVERIFY(says(stepsTable(trace, steps)->notes().front(), "Nothing repeats"));
        QVERIFY(!diagnosed(trace).steadyState);
    }
};

QTEST_GUILESS_MAIN(DiagnosisTest)
#include "tst_diagnosis.moc"
