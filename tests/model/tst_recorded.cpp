#include "model/analysis/breakdown/breakdown_tables.h"
#include "model/analysis/causes/cause_tables.h"
#include "model/analysis/charts/chart_tables.h"
#include "model/analysis/charts/histogram.h"
#include "model/analysis/charts/message_matrix.h"
#include "model/analysis/compare/comparison_tables.h"
#include "model/analysis/compare/time_limit.h"
#include "model/analysis/diagnosis/diagnosis.h"
#include "model/analysis/kernel_search.h"
#include "model/analysis/kernel_table.h"
#include "model/analysis/profile.h"
#include "model/analysis/profile_table.h"
#include "model/thread_lanes.h"
#include "tests/support/random_scope.h"
#include "tests/support/recorded_run.h"
#include "tests/support/table_cells.h"

#include <QTest>

#include <fmt/ranges.h>

#include <random>
#include <set>

using namespace wideshot;
using enum LaneKind;

namespace {

using TracePointer = std::shared_ptr<const Trace>;
using Keys = std::vector<std::string_view>;

QString listing(const std::shared_ptr<const Table> &table, const Keys &keys)
{
    return QString::fromStdString(listed(Cells(table), keys));
}

QString notesOf(const std::shared_ptr<const Table> &table)
{
    return QString::fromStdString(fmt::to_string(fmt::join(table->notes(), " ")));
}

QString wholeListing(const std::shared_ptr<const Table> &table)
{
    Keys keys;
    for (const TableColumn &column : table->columns())
        keys.push_back(column.key);
    return listing(table, keys);
}

QString kernelListing(const TracePointer &trace, KernelBy by, const Keys &keys)
{
    return listing(kernelTable(trace, trace->wholeScope(), by), keys);
}

// main calls save, which writes and sleeps in that; an interrupt hits main, and a fault comes after it.
TracePointer savingRun()
{
    RecordedRun run;
    run.write(0, Thread, "0 main 100 save 500 / 900 /");
    run.write(0, Kernel,
              "200 SYSCALL:sys_write 210 :vfs_write 250 SCHED:sleep 350 / 380 / 400 / 600 IRQ:timer 620 / "
              "700 SCHED:preempted 740 / 950 EXCEPT:fault 1000 /");
    return run.finish({}, {"vfs_write"});
}

// The open names after each event of a stack.
struct Moment
{
    Time time = 0;
    std::vector<std::string> open;
    bool isEnter = false;
};

std::vector<Moment> writeRandomStack(RecordedRun &run, int rank, LaneKind kind, const std::vector<std::string> &names,
                                     std::size_t events, std::mt19937 &random)
{
    std::vector<Moment> moments;
    for (Moment now; moments.size() < events || !now.open.empty(); moments.push_back(now)) {
        now.time += moments.empty() ? 0 : static_cast<Time>(random() % 4);
        now.isEnter = moments.size() < events && random() % 4 >= now.open.size();
        if (now.isEnter) {
            now.open.push_back(names[random() % names.size()]);
            run.lane(rank, kind).enter(now.time, run.name(now.open.back()));
        } else {
            now.open.pop_back();
            run.lane(rank, kind).leave(now.time, std::nullopt);
        }
    }
    return moments;
}

std::vector<std::string> openAt(const std::vector<Moment> &moments, Time time)
{
    const auto next = std::ranges::upper_bound(moments, time, {}, &Moment::time);
    return next == moments.begin() ? std::vector<std::string>() : std::prev(next)->open;
}

// By "function subject column".
using PlainSums = std::map<std::string, std::int64_t>;

void addPlainly(PlainSums &sums, const std::vector<std::string> &user, const std::string &subject,
                const std::string &column)
{
    ++sums[fmt::format("{} {} {}", user.back(), subject, column)];
    for (const std::string &function : std::set(user.begin(), user.end()))
        ++sums[fmt::format("{} {} {}_with_children", function, subject, column)];
}

// One nanosecond at a time.
void addKernelPlainly(PlainSums &sums, const std::vector<Moment> &user, const std::vector<Moment> &kernel,
                      TimeRange range, std::string_view outside)
{
    const auto functionsAt = [&](Time time) {
        const std::vector<std::string> open = openAt(user, time);
        return open.empty() ? std::vector{std::string(outside)} : open;
    };
    const auto subjectsOf = [](const std::string &name) {
        const std::size_t colon = name.find(':');
        return std::pair(name.substr(0, colon == std::string::npos ? 0 : colon), name.substr(colon + 1));
    };
    for (const Moment &moment : kernel) {
        if (!moment.isEnter || !range.contains(moment.time))
            continue;
        const auto [group, symbol] = subjectsOf(moment.open.back());
        addPlainly(sums, functionsAt(moment.time), symbol, "calls");
        addPlainly(sums, functionsAt(moment.time), group, "calls");
    }
    for (Time time = range.begin; time < range.end; ++time) {
        std::set<std::string> around;
        std::pair<std::string, std::string> innermost;
        for (const std::string &name : openAt(kernel, time)) {
            const auto [group, symbol] = subjectsOf(name);
            around.insert({group, symbol});
            innermost = {group.empty() ? innermost.first : group, symbol};
        }
        const std::vector<std::string> functions = functionsAt(time);
        for (const std::string &subject : around)
            addPlainly(sums, functions, subject, "inclusive_s");
        addPlainly(sums, functions, innermost.first, "exclusive_s");
        addPlainly(sums, functions, innermost.second, "exclusive_s");
    }
    std::erase_if(sums, [](const auto &sum) { return sum.first.find("  ") != std::string::npos; });
}

PlainSums sumsOfKernelTables(const TracePointer &trace, const Scope &scope)
{
    PlainSums sums;
    for (const auto &[by, key] : {std::pair{KernelBy::Group, "group"}, {KernelBy::Symbol, "symbol"}}) {
        const Cells cells(kernelTable(trace, scope, by));
        for (std::size_t row = 0; row < cells.rows.size(); ++row) {
            for (const std::string base : {"calls", "inclusive_s", "exclusive_s"}) {
                for (const std::string &column : {base, base + "_with_children"}) {
                    if (const std::int64_t value = cells.integer(row, column); value != 0)
                        sums[fmt::format("{} {} {}", cells.text(row, "name"), cells.text(row, key), column)] = value;
                }
            }
        }
    }
    return sums;
}

// Four ranks, of which the third is slow, and their launcher.
TracePointer jobWithStraggler(bool hasCompanions, const std::string &kernelWork = "SYSCALL:sys_read")
{
    constexpr Time step = 1'000'000;
    RecordedRun run;
    for (int rank = 0; rank < 4; ++rank) {
        for (Time begin = 0; begin < 20 * step; begin += step) {
            const Time solved = begin + (rank == 2 ? step * 9 / 10 : step / 2);
            run.write(rank, Thread,
                      fmt::format("{} solve {} / {} MPI_Allreduce {} /", begin, solved, solved, begin + step));
            if (!hasCompanions)
                continue;
            run.write(rank, Sampled, fmt::format("{} solve {} inner {} / {} /", begin, begin, solved, begin + step));
            run.write(rank, Kernel, fmt::format("{} {} {} /", begin + (step / 2) - 1000, kernelWork, solved));
        }
    }
    if (hasCompanions)
        run.write(4, Kernel, fmt::format("0 SCHED:sleep {} /", 20 * step));
    return run.finish();
}

} // namespace

class RecordedTest : public QObject
{
    Q_OBJECT

private Q_SLOTS:
    void kernelTimeIsDividedAmongFunctions()
    {
        const TracePointer trace = savingRun();
        QCOMPARE(
            kernelListing(
                trace, KernelBy::Group,
                {"name", "group", "calls", "inclusive_s", "exclusive_s", "exclusive_s_with_children", "preempted_s"}),
            "save SYSCALL 1 200 100 100 -; save SCHED 1 100 100 100 0; (outside any function) EXCEPT 1 50 50 50 -; "
            "main SCHED 1 40 40 140 40; main IRQ 1 20 20 20 -; main SYSCALL 0 0 0 100 -");
        QCOMPARE(kernelListing(trace, KernelBy::Function,
                               {"name", "time_s", "user_s", "kernel_s", "kernel_s_with_children"}),
                 "save 400 200 200 200; main 500 440 60 260; (outside any function) 100 50 50 50");
        QCOMPARE(kernelListing(trace, KernelBy::Thread, {"group", "calls", "exclusive_s", "preempted_calls"}),
                 "SYSCALL 1 100 -; IRQ 1 20 -; BH 0 0 -; SCHED 2 140 1; EXCEPT 1 50 -; SIGNAL 0 0 -; SOCKET 0 0 -");
        QVERIFY(kernelListing(trace, KernelBy::Symbol, {"name", "symbol", "calls", "inclusive_s", "exclusive_s"})
                    .contains("save vfs_write 1 170 70;"));
        const KernelProfile profile = kernelProfile(*trace, trace->wholeScope());
        QCOMPARE(profile.functions.front().withChildren.symbols.at(0).inclusive, 170);
        QCOMPARE(profile.functions.front().withChildren.all.calls, 3);
        QVERIFY_THROWS_EXCEPTION(Cancelled, std::stop_source stop; stop.request_stop();
                                 std::ignore = kernelProfile(*trace, trace->wholeScope(), stop.get_token()));
    }

    void threadsWithoutStatesComeLast()
    {
        RecordedRun run;
        run.write(0, Thread, "100 main 200 /");
        run.write(0, Kernel, "0 SCHED:sleep 10 / 120 SCHED:sleep 150 /");
        run.write(1, Kernel, "1 SCHED:sleep 901 /");
        run.write(2, Kernel, "2 SCHED:sleep 502 / 600 SYSCALL:sys_write 670 /");
        const TracePointer trace = run.finish();
        const Scope scope = trace->wholeScope();
        QCOMPARE(kernelListing(trace, KernelBy::Function, {"name", "time_s", "kernel_s"}),
                 "main 100 30; (outside any function) 100 10; (threads without states) 1568 1470");
        QCOMPARE(kernelListing(trace, KernelBy::Symbol, {"name", "symbol", "exclusive_s"}),
                 "main sleep 30; (outside any function) sleep 10; (threads without states) sleep 1400; "
                 "(threads without states) sys_write 70");
        QCOMPARE(kernelListing(trace, KernelBy::Lane, {"rank", "exclusive_s"}), "0 30; 0 10; 1 900; 2 500; 2 70");

        const Cells groups(kernelTable(trace, scope, KernelBy::Group));
        QCOMPARE(trace->rankOf(groups.rows.at(2).subject.lane.value_or(0)), 1);
        QCOMPARE(trace->rankOf(groups.rows.at(3).subject.lane.value_or(0)), 2);
        QCOMPARE(longestKernelState(*trace, scope, UserFunctions::Own, {.isOutside = true}).value_or(State()).end, 10);
    }

    void groupsThatWereNotRecordedAreUnknown()
    {
        RecordedRun run;
        run.write(0, Kernel, "0 SCHED:sleep 30 / 90 EXCEPT:fault 100 /");
        const TracePointer trace = run.finish({{"SCHED", "EXCEPT"}});
        QCOMPARE(kernelListing(trace, KernelBy::Thread, {"group", "calls"}),
                 "SYSCALL -; IRQ -; BH -; SCHED 1; EXCEPT 1; SIGNAL -; SOCKET -");
        const auto table = kernelTable(trace, trace->wholeScope(), KernelBy::Function);
        QCOMPARE(listing(table, {"name", "time_s", "user_s", "kernel_s", "recorded_s"}),
                 "(outside any function) 100 - - 40");
        QVERIFY(notesOf(table).contains("SYSCALL, IRQ, BH, SIGNAL, SOCKET"));
        QCOMPARE(listing(profileTable(trace, trace->wholeScope(), ProfileBy::Name), {"name", "exclusive_s"}),
                 "sleep 30; fault 10");
    }

    void kernelTablesAgreeWithAPlainCount()
    {
        std::mt19937 random(7);
        RecordedRun run;
        std::vector<std::array<std::vector<Moment>, 2>> threads;
        for (const std::size_t events : {17'000, 300}) {
            const auto rank = static_cast<int>(threads.size());
            threads.push_back(
                {writeRandomStack(run, rank, rank == 0 ? Thread : Sampled, {"a", "b", "c"}, events, random),
                 writeRandomStack(run, rank, Kernel,
                                  {"SYSCALL:sys_a", "SYSCALL:sys_b", "SCHED:sleep", ":kprobe", "uprobe"}, events,
                                  random)});
        }
        const TracePointer trace = run.finish();
        for (int round = 0; round < 12; ++round) {
            const Scope scope = round == 1 ? trace->wholeScope() : randomScope(*trace, random);
            PlainSums expected;
            const std::vector<LaneId> chosen = threadsOf(*trace, scope.lanes);
            for (const LaneId thread : chosen) {
                const auto rank = static_cast<std::size_t>(trace->rankOf(thread));
                addKernelPlainly(expected, threads[rank][0], threads[rank][1], scope.range,
                                 rank == 1 && chosen.size() == 2 ? "(threads without states)" : outsideFunctions);
            }
            QCOMPARE(fmt::format("{}", sumsOfKernelTables(trace, scope)), fmt::format("{}", expected));
        }
    }

    void companionsChangeNoAnswer()
    {
        const auto answersOf = [](const TracePointer &trace) {
            const Scope scope = trace->wholeScope();
            QStringList answers;
            for (const ProfileBy by : {ProfileBy::Name, ProfileBy::Path, ProfileBy::Lane})
                answers << wholeListing(profileTable(trace, scope, by));
            answers << wholeListing(breakdownTable(trace, breakdownOf(trace, scope)))
                    << wholeListing(waitsTable(trace, scope, WaitsBy::Kind))
                    << wholeListing(criticalPathTable(trace, scope))
                    << wholeListing(histogramTable(histogram(*trace, scope, NameSet(trace->names.size(), true))))
                    << QString::fromStdString(diagnosisText(diagnose(trace, scope)));
            return answers;
        };
        const QStringList alone = answersOf(jobWithStraggler(false));
        QVERIFY(alone.back().contains("The straggler is rank 2"));
        const TracePointer watched = jobWithStraggler(true);
        QCOMPARE(answersOf(watched), alone);
        QCOMPARE(messageMatrix(*watched, watched->wholeScope()).lanes.size(), 4U);
    }

    void aStragglersCauseIsNamed()
    {
        const auto findingWith = [](const std::string &kernelWork) {
            const TracePointer trace = jobWithStraggler(true, kernelWork);
            return QString::fromStdString(diagnose(trace, trace->wholeScope()).findings.at(0).text);
        };
        QVERIFY(findingWith("SCHED:preempted")
                    .contains("Of the 8.00 ms more that rank 2 takes, it spends 8.00 ms preempted"));
        QVERIFY(findingWith("EXCEPT:fault").contains("in page faults"));
        QVERIFY(findingWith("SCHED:sleep").endsWith(" in all."));
    }

    void theVerdictTellsOfPreemption()
    {
        // In each of 20 steps of 1 ms, 401 µs on one of the four ranks and 1 µs on the others.
        const TracePointer trace = jobWithStraggler(true, "SCHED:preempted");
        const QString verdict = QString::fromStdString(diagnose(trace, trace->wholeScope()).verdict);
        QVERIFY2(verdict.contains("Preemption by other work on the same CPUs takes 8.08 ms (10.1%)"),
                 qPrintable(verdict));
    }

    void theVerdictOnOneProgramDividesTheKernelsTime()
    {
        const auto verdictWith = [](const std::string &kernel, std::optional<std::vector<std::string>> groups) {
            RecordedRun run;
            run.write(0, Thread, "0 main 1000 /");
            run.write(0, Kernel, kernel);
            const TracePointer trace = run.finish(std::move(groups));
            const QString verdict = QString::fromStdString(diagnose(trace, trace->wholeScope()).verdict);
            return verdict.mid(verdict.indexOf("The thread is"));
        };
        QCOMPARE(verdictWith("0 SYSCALL:sys_poll 10 SCHED:sleep 510 / 520 / 600 SYSCALL:sys_write 680 / "
                             "700 SCHED:preempted 760 /",
                             {}),
                 "The thread is asleep or blocked for 500 ns (50.0%), mostly in sys_poll; the efficiency does not "
                 "count that as lost. Preemption by other work on the same CPUs takes 60 ns (6.0%). The kernel works "
                 "for 100 ns (10.0%), mostly in sys_write.");
        QCOMPARE(verdictWith("10 SCHED:sleep 510 /", std::vector<std::string>{"SCHED", "EXCEPT"}),
                 "The thread is asleep or blocked for 500 ns (50.0%); the efficiency does not count that as lost. "
                 "The time of system calls is unknown: 'sudo wideshot record --kernel' records it.");
    }

    void aSampledNeighbourIsNoRank()
    {
        RecordedRun run;
        for (const int rank : {0, 1, 2})
            run.write(rank, Sampled, "0 main 0 solve 1000000 / 1000000 MPI_Barrier 2000000 / 2000000 /");
        run.write(3, Sampled, "0 main 0 compile 90000000 / 90000000 /");
        const TracePointer trace = run.finish();
        const Diagnosis diagnosis = diagnose(trace, trace->wholeScope());
        QCOMPARE(diagnosis.findings.size(), 0U);
        QVERIFY2(diagnosis.verdict.starts_with("Who holds up whom"), diagnosis.verdict.c_str());
    }

    void aRowLeadsToItsLongestState()
    {
        const TracePointer trace = savingRun();
        const auto beginOf = [&](const KernelSubject &subject) {
            return longestKernelState(*trace, trace->wholeScope(), UserFunctions::Own, subject)
                .value_or(State{.begin = -1})
                .begin;
        };
        const auto main =
            static_cast<NameId>(std::ranges::find(trace->names, "main", &Name::text) - trace->names.begin());
        QCOMPARE(beginOf({.group = "SCHED"}), 250);
        QCOMPARE(beginOf({.function = main, .group = "SCHED"}), 700);
        QCOMPARE(beginOf({.function = main, .routine = "vfs_write"}), 210);
        QCOMPARE(beginOf({.isOutside = true}), 950);
        QCOMPARE(beginOf({.isOutside = true, .group = "IRQ"}), -1);
    }

    void runsAreComparedByAMetric()
    {
        const auto amountsWith = [](int inSolve) {
            RecordedRun run;
            for (const int rank : {0, 1}) {
                run.write(rank, Thread, "0 main 10 solve 20 / 30 /");
                CounterWriter &faults = run.addMetric(rank, "faults");
                for (const auto &[time, value] : {std::pair{0, 0}, {10, 1}, {20, 1 + inSolve}, {30, 1 + inSolve}})
                    faults.sample(time, value);
            }
            const TracePointer trace = run.finish();
            return runTimesOf(trace, trace->wholeScope(), {}, 1);
        };
        const auto comparison = compareRuns(amountsWith(10), amountsWith(15));
        QCOMPARE(listing(comparisonTable(comparison, CompareBy::Name), {"name", "a", "b", "change", "b_inclusive"}),
                 "solve 20 30 10 30; main 2 2 0 32");
        QCOMPARE(listing(comparisonTable(comparison, CompareBy::Interval), {"name", "b"}),
                 "(program) 32; main 32; solve 30");
        const auto outcomeOf = [&](std::string_view limit) {
            return testLimit(*comparison, TimeLimit::parse(limit).value_or(TimeLimit()), CompareBy::Name).outcome;
        };
        QCOMPARE(outcomeOf("45%"), LimitVerdict::Outcome::Exceeded);
        QCOMPARE(outcomeOf("46%"), LimitVerdict::Outcome::Within);
        QCOMPARE(outcomeOf("1s"), LimitVerdict::Outcome::Untested);
    }

    void samplesStandInForAThreadWithoutStates()
    {
        RecordedRun run;
        run.write(0, Thread, "0 MPI_Barrier 50 /");
        run.write(0, Sampled, "0 main 100 /");
        run.write(1, Sampled, "0 main 20 work 80 / 100 /");
        const TracePointer trace = run.finish();
        const Keys keys{"name", "calls", "exclusive_s", "max_s"};
        const auto byDefault = profileTable(trace, trace->wholeScope(), ProfileBy::Name);
        QCOMPARE(listing(byDefault, keys), "work - 60 -; MPI_Barrier 1 50 50; main - 40 -");
        QVERIFY(notesOf(byDefault).contains("--metric sampled"));
        const MetricId sampled = findMetric(*trace, "sampled").value_or(0);
        QCOMPARE(listing(profileTable(trace, trace->wholeScope(), ProfileBy::Name, nullptr, {}, sampled), keys),
                 "main - 140 -; work - 60 -");
        QCOMPARE(breakdownOf(trace, trace->wholeScope())->processors().size(), 1U);
    }

    void aSampledRunHasASummaryButNoCallsOrWaits()
    {
        RecordedRun run;
        run.write(0, Sampled, "0 main 10 work 40 / 40 / 80 main 100 /");
        const TracePointer trace = run.finish();
        const Scope scope = trace->wholeScope();
        QCOMPARE(listing(breakdownTable(trace, breakdownOf(trace, scope)), {"name", "entries", "execution_s"}),
                 "(program) 1 100; main - 60; work - 30");
        QCOMPARE(listing(waitsTable(trace, scope, WaitsBy::Kind), {"seconds"}), "-; -; -; -; -; -");
        QCOMPARE(histogram(*trace, scope, NameSet(trace->names.size(), true)).totals.calls, 0U);
        QVERIFY(QString::fromStdString(diagnose(trace, scope).verdict).contains("No sample covers 40.0%"));
    }

    void aRunWithoutFunctionsHasItsTime()
    {
        const auto lasting = [](Time duration) {
            RecordedRun run;
            run.write(0, Kernel, fmt::format("0 SYSCALL:sys_read {} /", duration));
            return run.finish();
        };
        const TracePointer trace = lasting(100);
        const Diagnosis diagnosis = diagnose(trace, trace->wholeScope());
        QVERIFY(diagnosis.verdict.starts_with(
            "The run took 100 ns. The kernel works for 100 ns (100.0%), mostly in sys_read. No function"));
        QVERIFY(diagnosis.notes.empty());
        const TracePointer slower = lasting(120);
        const auto comparison =
            compareRuns(runTimesOf(trace, trace->wholeScope()), runTimesOf(slower, slower->wholeScope()));
        QCOMPARE(testLimit(*comparison, {19}, CompareBy::Name).outcome, LimitVerdict::Outcome::Exceeded);
    }

    void countersAreMetrics()
    {
        RecordedRun run;
        run.write(0, Thread, "0 main 10 a 10 / 10 b 30 / 40 /");
        run.write(1, Thread, "0 main 40 /");
        CounterWriter &faults = run.addMetric(0, "faults");
        for (const auto &[time, value] : {std::pair{0, 5}, {10, 6}, {10, 9}, {10, 9}, {30, 109}, {40, 111}})
            faults.sample(time, value);
        const TracePointer trace = run.finish();
        const auto tableOf = [&](TimeRange range, ProfileBy by) {
            return profileTable(trace, {range, {0, 1}}, by, nullptr, {}, findMetric(*trace, "faults").value_or(0));
        };
        const Keys keys{"name", "calls", "inclusive", "exclusive"};
        QCOMPARE(listing(tableOf(trace->range(), ProfileBy::Name), keys), "b 1 100 100; main 1 106 3; a 1 3 3");
        QCOMPARE(listing(tableOf({15, 35}, ProfileBy::Name), keys), "b 0 75 75; main 0 76 1");
        QVERIFY(listing(tableOf(trace->range(), ProfileBy::Lane), keys).endsWith("; main 1 - -"));
        QVERIFY(notesOf(tableOf(trace->range(), ProfileBy::Name)).contains("unknown on 1 lane"));
    }

    void aCounterOfTimeGivesTheProfileOfTime()
    {
        std::mt19937 random(11);
        RecordedRun run;
        CounterWriter &counter = run.addMetric(0, "ticks");
        // Steps of up to 3 then share out without rounding.
        constexpr Time ticks = 6000;
        for (const Moment &moment : writeRandomStack(run, 0, Thread, {"a", "b", "c"}, 30'000, random))
            counter.sample(moment.time, static_cast<double>(moment.time * ticks));
        const TracePointer trace = run.finish();
        for (int round = 0; round < 40; ++round) {
            const Scope scope = randomScope(*trace, random);
            const auto amountsOf = [&](MetricId metric, Time unit) {
                std::vector<std::tuple<PathId, Time, Time>> amounts;
                for (const auto &[path, totals] : profileByPath(*trace, scope, {}, metric))
                    amounts.emplace_back(path, totals.inclusive * unit, totals.exclusive * unit);
                return amounts;
            };
            QCOMPARE(amountsOf(1, 1), amountsOf(0, ticks));
        }
    }
};

QTEST_APPLESS_MAIN(RecordedTest)
#include "tst_recorded.moc"
