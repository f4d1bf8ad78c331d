#include "loaders/run_follower.h"
#include "loaders/wsrec/wsrec_format.h"
#include "model/analysis/roles.h"
#include "model/states.h"
#include "tests/loaders/loader_testing.h"
#include "tests/support/trace_listing.h"
#include "tests/support/written_recording.h"

#include <QTemporaryDir>
#include <QTest>
#include <fmt/format.h>
#include <sched.h>
#include <sys/mount.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <functional>
#include <numeric>
#include <thread>

using namespace wideshot;
using wsrec::CounterType;
using wsrec::NameKind;
using wsrec::Record;
using File = WrittenRecording::File;
namespace fs = std::filesystem;

#define COMPARE_TEXT(actual, expected) QCOMPARE(QString::fromStdString(actual), QString::fromStdString(expected))

namespace {

constexpr std::uint64_t second = 1'000'000'000;
enum NameNumber : std::uint8_t { Main, Work, MpiSend, MpiRecv, MpiAllreduce };

struct Program
{
    File &collector;
    File &file;
    File &thread;
};

Program addProgram(WrittenRecording &recording, File &collector, int pid, std::uint64_t time = 0)
{
    File &file = recording.addProgram(collector, pid);
    file.write<Record::Name>(time, Main, NameKind::Function, 12, "main", "app.c");
    file.write<Record::Name>(time, Work, NameKind::Region, 0, "work", "");
    file.write<Record::Name>(time, MpiSend, NameKind::Mpi, 0, "MPI_Send", "");
    file.write<Record::Name>(time, MpiRecv, NameKind::Mpi, 0, "MPI_Recv", "");
    file.write<Record::Name>(time, MpiAllreduce, NameKind::Mpi, 0, "MPI_Allreduce", "");
    File &thread = recording.addThread(file);
    thread.write<Record::Task>(time, pid, pid, "app");
    return {collector, file, thread};
}

Program addProgram(WrittenRecording &recording)
{
    return addProgram(recording, recording.addCollector("node", 0), 100);
}

void becomeRank(const Program &program, std::uint64_t time, int rank, int size)
{
    program.file.write<Record::Rank>(time, rank, size, "job");
    program.file.write<Record::Communicator>(time, 0, size, "world", "MPI_COMM_WORLD");
}

Program addRank(WrittenRecording &recording, File &collector, int rank, int size, std::uint64_t time = 0)
{
    const Program program = addProgram(recording, collector, static_cast<int>(900 - rank + time), time);
    becomeRank(program, time, rank, size);
    return program;
}

void state(File &file, std::uint32_t name, std::uint64_t begin, std::uint64_t end)
{
    file.enter(begin, name);
    file.leave(end);
}

void sendTo(File &file, int rank, std::uint64_t time)
{
    file.enter(time, MpiSend);
    file.write<Record::Send>(time, rank, 0, 7, 64 + 1, 0);
    file.leave(time + 1);
}

void receiveFrom(File &file, int rank, std::uint64_t time)
{
    file.enter(time - 1, MpiRecv);
    file.write<Record::Receive>(time, rank, 0, 7, 64 + 1, 0);
    file.leave(time);
}

void reduce(File &file, std::uint64_t begin, std::uint64_t end)
{
    file.enter(begin, MpiAllreduce);
    file.write<Record::Collective>(end, 0, MpiAllreduce, 0, 8 + 1, 8 + 1, end - begin);
    file.leave(end);
}

// Each counter is a set of its own.
void defineCounter(File &file, int id, CounterType type, int pid, int tid, const char *name)
{
    file.write<Record::Counter>(file.time(), id, id, type, pid, tid, name, "B", "about it");
}

void sample(File &file, int id, std::uint64_t time, std::int64_t value)
{
    file.write<Record::Value>(time, id, value);
    file.write<Record::Reading>(time, id);
}

template <typename Items, typename Describe>
std::string listOf(const Items &items, Describe describe)
{
    std::vector<std::string> texts;
    std::ranges::transform(items, std::back_inserter(texts), describe);
    return fmt::to_string(fmt::join(texts, "; "));
}

// A bar stands before a sample that follows a break.
std::string listSamples(const Trace &trace)
{
    return listOf(trace.counters, [](const Counter &counter) {
        std::string text = counter.owner + ": " + counter.name;
        for (std::size_t index = 0; index < counter.size(); ++index) {
            const std::size_t next = counter.breaks.lowerBound(static_cast<std::int64_t>(index));
            const bool isBreak = next < counter.breaks.size() && std::cmp_equal(counter.breaks[next], index);
            text += fmt::format("{} {}={}", isBreak ? " |" : "", counter.times[index], counter.value(index));
        }
        return text;
    });
}

std::string listProcesses(const Trace &trace)
{
    return listOf(trace.processes, [](const Process &each) { return fmt::format("{} {}", each.rank, each.name); });
}

std::string listFacts(const Trace &trace)
{
    return listOf(trace.facts, [](const Fact &fact) { return fact.name + '=' + fact.value; });
}

template <typename Field>
void patch(const fs::path &path, std::size_t position, Field value)
{
    std::fstream(path)
        .seekp(static_cast<std::streamoff>(position))
        .write(reinterpret_cast<char *>(&value), sizeof value);
}

std::uint64_t sumOfRecords(const std::string &file)
{
    const auto *bytes = reinterpret_cast<const std::uint8_t *>(file.data());
    return std::accumulate(bytes + sizeof(wsrec::FileHeader), bytes + file.size(), std::uint64_t{0});
}

// Runs in a child, and gives its wait status.
int statusOfChild(const std::function<int()> &work)
{
    const pid_t child = fork();
    if (child == 0)
        _exit(work());
    int status = 0;
    waitpid(child, &status, 0);
    return status;
}

// A run with every kind of file, written bit by bit.
class RandomRecording
{
public:
    static constexpr int rankCount = 3;

    RandomRecording(const fs::path &folder, unsigned seed) : recording(folder), m_random(seed)
    {
        for (int rank = 0; rank < rankCount; ++rank) {
            File &collector = recording.addCollector("node", 0);
            m_ranks.push_back(addRank(recording, collector, rank, rankCount));
            defineCounter(collector, 0, CounterType::Total, m_ranks.back().file.header().pid, 0, "faults");
            defineCounter(collector, 1, CounterType::Total, 0, 0, "sent");
            m_ranks.back().thread.enter(0, Main);
        }
        m_kernel = &recording.addKernel(m_ranks[0].collector);
        m_kernel->write<Record::Name>(0, 0, NameKind::Syscall, 0, "write", "");
    }

    void writeSome()
    {
        const int rank = static_cast<int>(m_random() % rankCount);
        const Program &program = m_ranks[rank];
        const int pid = program.file.header().pid;
        switch (m_random() % 8) {
        case 0:
            program.file.write<Record::Name>(tick(), m_nextName, NameKind::Function, 0,
                                             fmt::format("f{}", m_random() % 50), "");
            call(program.thread, m_nextName++);
            break;
        case 1:
            sendTo(program.thread, (rank + 1) % rankCount, tick());
            receiveFrom(m_ranks[(rank + 1) % rankCount].thread, rank, tick());
            break;
        case 2:
            reduceAll();
            break;
        case 3:
            sample(program.collector, 0, tick(), ++m_amount);
            sample(m_ranks[0].collector, 1, tick(), ++m_amount);
            break;
        case 4:
            m_kernel->write<Record::Lane>(tick(), m_ranks[0].file.header().pid, m_ranks[0].file.header().pid,
                                          wsrec::LaneRole::Kernel);
            call(*m_kernel, 0);
            break;
        case 5:
            if (m_random() % m_rarityOfThreads == 0) {
                File &thread = recording.addThread(program.file, pid + ++m_threads);
                call(thread, Work);
                thread.close();
            }
            break;
        default:
            call(program.thread, Work);
        }
    }

    void leaveMain()
    {
        for (const Program &program : m_ranks)
            program.thread.leave(tick());
    }

    void startFewThreads() { m_rarityOfThreads = 1000; }

    WrittenRecording recording;

private:
    std::uint64_t tick() { return m_time += 10 + m_random() % 5000; }

    void call(File &file, std::uint32_t name)
    {
        file.enter(tick(), name);
        file.leave(tick());
    }

    void reduceAll()
    {
        const std::uint64_t begin = tick();
        const std::uint64_t end = tick();
        for (const Program &program : m_ranks)
            reduce(program.thread, begin, end);
    }

    std::mt19937 m_random;
    std::vector<Program> m_ranks;
    File *m_kernel = nullptr;
    std::uint64_t m_time = 0;
    std::uint32_t m_nextName = MpiAllreduce + 1;
    std::int64_t m_amount = 0;
    int m_threads = 0;
    unsigned m_rarityOfThreads = 3;
};

} // namespace

class TestWsrec : public QObject
{
    Q_OBJECT

    std::optional<QTemporaryDir> m_scratch;
    fs::path m_folder;
    std::optional<WrittenRecording> m_recording;

    std::shared_ptr<const Trace> closeAndOpen(Clocks clocks = Clocks::Aligned)
    {
        m_recording->close();
        return openRun(m_folder, clocks);
    }

    static RunFollower::Step step(RunFollower &follower)
    {
        Progress progress;
        return follower.next(progress, {});
    }

    // Far more than fits in the first pages of a file.
    static void writeManyStates(File &thread)
    {
        thread.enter(1, Main);
        for (std::uint64_t index = 1; index <= 100'000; ++index)
            state(thread, Work, 10 * index, 10 * index + 5);
    }

    void verifyHalt(const fs::path &folder, const std::string &kind)
    {
        const auto trace = openRun(folder);
        const auto halt = std::ranges::find(trace->problems, kind, &Problem::kind);
        QVERIFY2(halt != trace->problems.end(), listProblems(*trace).c_str());
        const State main = stateOfEvent(*trace, 0, 0);
        const bool isInWork = main.end % 10 == 9; // the run starts at 1
        QVERIFY(trace->stateCount > 1000);
        QCOMPARE(2 * trace->stateCount - 1 - (isInWork ? 1 : 0) + halt->count, 200'001U);
        QVERIFY(isRepaired(*trace, main));
    }

private Q_SLOTS:
    void init()
    {
        m_recording.reset();
        m_scratch.emplace();
        m_folder = fs::path(m_scratch->path().toStdString()) / "run.wsrec";
        m_recording.emplace(m_folder);
    }

    void readsStatesMessagesAndCollectives()
    {
        const Program other = addRank(*m_recording, m_recording->addCollector("node", 0), 1, 2);
        const Program first = addRank(*m_recording, m_recording->addCollector("node", 0), 0, 2);
        first.thread.enter(0, Main);
        sendTo(first.thread, 1, 2);
        reduce(first.thread, 4, 9);
        first.thread.write<Record::Instant>(10, Work);
        first.thread.leave(3 * second);
        receiveFrom(other.thread, 0, 5);
        reduce(other.thread, 7, 9);

        const auto trace = closeAndOpen();
        COMPARE_TEXT(listContents(*trace),
                     "rank 0 on node; rank 1 on node\n"
                     "rank 0: main 0-3000000000; rank 0: MPI_Send 2-3; rank 0: MPI_Allreduce 4-9; "
                     "rank 1: MPI_Recv 4-5; rank 1: MPI_Allreduce 7-9\n"
                     "rank 0: work 10\n"
                     "rank 0 2 > rank 1 5, 64 B\n"
                     "MPI_Allreduce of 2 on MPI_COMM_WORLD 4-9\n");
        COMPARE_TEXT(listProblems(*trace), "");
        COMPARE_TEXT(trace->format(), "wsrec");
        QCOMPARE(trace->collectives[0].kind, CollectiveKind::AllToAll);
        QCOMPARE(trace->origin, Time{WrittenRecording::usualRealTime});
        const Name &main = trace->names[stateOfEvent(*trace, 0, 0).name];
        COMPARE_TEXT(fmt::format("{}:{}", main.file, main.line), "app.c:12");
        QVERIFY(!trace->isGrowing);
        QVERIFY(stopsWhenAsked(wsrecFormat, first.thread.path));
    }

    // What is expected follows from ring.c, beside it.
    void opensARecordingOfVersion1()
    {
        const auto trace = openRun(WIDESHOT_TEST_DATA "/wsrec/version-1.wsrec");
        COMPARE_TEXT(listLanes(*trace) + listProblems(*trace),
                     "rank 0 on node1; rank 0 / kernel on node1; rank 1 on node1; rank 1 / kernel on node1");
        constexpr unsigned statesOutsideSteps = 4;
        constexpr unsigned statesOfStep = 7;
        QCOMPARE(trace->stateCount, 2 * (statesOutsideSteps + 3 * statesOfStep));
        QCOMPARE(trace->instantCount, 2U);
        QCOMPARE(trace->collectives.size(), 3U);
        const Column &bytes = trace->lanes[0].sends.bytes;
        QCOMPARE(trace->messageCount, 6U);
        COMPARE_TEXT(fmt::format("{} {} {}", bytes[0], bytes[1], bytes[2]), "10 20 30");
        QCOMPARE(std::ranges::find(trace->counters, "residual", &Counter::name)->value(2), 0.125);
        QCOMPARE(std::ranges::count_if(trace->counters, &Counter::isMetric), 2);
        QCOMPARE(std::ranges::count(trace->counters, "net:::lo:rx:bytes", &Counter::name), 1);
        QCOMPARE(trace->kernelCoverage.probes.size(), 1U);
        QVERIFY(listFacts(*trace).find("Exit status=0") != std::string::npos);
    }

    void opensAFolderHoweverItIsNamed()
    {
        const Program program = addProgram(*m_recording);
        state(program.thread, Main, 0, 5);
        m_recording->close();
        fs::copy(program.thread.path, m_folder / "copy of node.100.0.100.thread");
        fs::create_directory(m_folder / "old.1.thread");
        writeFile(m_folder / "settings", std::string(100, '\0'));
        writeFile(m_folder / "notes.thread", "not a part");
        std::vector<fs::path> all(fs::directory_iterator(m_folder), {});
        std::erase(all, m_folder / "old.1.thread");
        writeFile(m_folder / "export.json", R"({"traceEvents": [{"ph": "X", "name": "a", "ts": 1, "dur": 2}]})");

        for (const std::vector<fs::path> &paths : {{m_folder},
                                                   {m_folder / ""},
                                                   {m_folder.parent_path()},
                                                   {program.file.path},
                                                   {m_folder, m_folder / "."},
                                                   all}) {
            Progress progress;
            const auto trace = openRun(paths, Clocks::Aligned, progress, {});
            COMPARE_TEXT(listStates(*trace) + listProblems(*trace), "app 100: main 0-5");
            QCOMPARE(trace->sources.size(), 1U);
        }
        fs::copy(program.thread.path, m_folder.parent_path() / "renamed");
        QVERIFY(refusalOf(m_folder.parent_path() / "renamed").find("Open the recording's folder") != std::string::npos);
        fs::remove(m_folder.parent_path() / "renamed");
        fs::copy(m_folder, m_folder.parent_path() / "other.wsrec");
        QVERIFY(refusalOf(m_folder.parent_path()).find("several runs") != std::string::npos);
    }

    void joinsTheFoldersOfHosts()
    {
        const Program first = addRank(*m_recording, m_recording->addCollector("a", 0), 0, 2);
        const Program other = addRank(*m_recording, m_recording->addCollector("b", 0), 1, 2);
        sendTo(first.thread, 1, 0);
        receiveFrom(other.thread, 0, 5);
        m_recording->close();
        const std::array paths{m_folder, m_folder.parent_path() / "b.wsrec"};
        fs::create_directory(paths[1]);
        for (const File *file : {&other.collector, &other.file, &other.thread})
            fs::rename(file->path, paths[1] / file->path.filename());

        Progress progress;
        const auto trace = openRun(paths, Clocks::Aligned, progress, {});
        COMPARE_TEXT(listMessages(*trace) + listProblems(*trace), "rank 0 0 > rank 1 5, 64 B");
    }

    void refusesANewerVersion()
    {
        state(addProgram(*m_recording).thread, Main, 0, 5);
        m_recording->close();
        for (const fs::path &file : fs::directory_iterator(m_folder))
            patch(file, offsetof(wsrec::FileHeader, version), wsrec::version + 1);
        COMPARE_TEXT(refusalOf(m_folder), m_folder.string() + ": it is of version 2 of the format, and this Wideshot "
                                                              "reads version 1. Open it with a newer Wideshot.");
    }

    void keepsAProcessAcrossExec()
    {
        const Program shell = addProgram(*m_recording);
        File &other = m_recording->addThread(shell.file, 101);
        other.write<Record::Task>(1, 100, 101, "pool");
        shell.thread.enter(0, Main);
        other.enter(1, Work);
        const Program solver = addProgram(*m_recording, shell.collector, 100, 20);
        solver.thread.write<Record::Task>(21, 100, 100, "solver");
        state(solver.thread, Work, 22, 30);
        for (File *file : {&shell.file, &shell.thread, &other})
            file->abandon();

        const auto trace = closeAndOpen();
        COMPARE_TEXT(listStates(*trace), "solver 100 / thread 0: main 0-20; solver 100 / thread 0: work 22-30; "
                                         "solver 100 / pool 101: work 1-20");
        COMPARE_TEXT(listProblems(*trace), "");
    }

    void numbersJobsBeforeTheirLaunchers()
    {
        File &collector = m_recording->addCollector("node", 0);
        collector.write<Record::Task>(0, 5, 5, "mpirun");
        defineCounter(collector, 0, CounterType::Total, 5, 5, "switches");
        sample(collector, 0, 0, 1);
        for (const std::uint64_t start : {100, 200}) {
            const Program first = addProgram(*m_recording, collector, static_cast<int>(start), start);
            state(first.thread, Work, start, start + 5);
            becomeRank(first, start + 6, 0, 3);
            const Program other = addRank(*m_recording, collector, 1, 3, start + 7);
            sendTo(first.thread, 1, start + 10);
            sendTo(first.thread, 2, start + 12);
            receiveFrom(other.thread, 0, start + 20);
        }

        const auto trace = closeAndOpen();
        COMPARE_TEXT(listProcesses(*trace), "0 rank 0; 1 rank 1; 3 job 2 rank 0; 4 job 2 rank 1; 6 mpirun 5");
        COMPARE_TEXT(listMessages(*trace), "rank 0 110 > rank 1 120, 64 B; job 2 rank 0 210 > job 2 rank 1 220, 64 B");
        COMPARE_TEXT(listProblems(*trace), "unmatched_send 2; unrecorded_rank 2");
        QCOMPARE(rolesOf(*trace).lanes.back(), LaneRole::None);
    }

    void matchesARequestThatAnotherThreadCompletes()
    {
        File &collector = m_recording->addCollector("node", 0);
        const Program sender = addRank(*m_recording, collector, 0, 2);
        const Program receiver = addRank(*m_recording, collector, 1, 2);
        File &waiter = m_recording->addThread(receiver.file, 1000);
        sender.thread.write<Record::Send>(0, 1, 0, 7, 1 + 1, 0);
        sender.thread.write<Record::Send>(1, 1, 0, 7, 2 + 1, 0);
        sender.thread.write<Record::Send>(2, 1, 0, 7, 3 + 1, 5 + 1);
        m_recording->addThread(sender.file, 1001).write<Record::CancelRequest>(3, 5);
        receiver.thread.write<Record::PostReceive>(2, 40);
        receiver.thread.write<Record::Receive>(5, 0, 0, 7, 0, 0);
        waiter.write<Record::Receive>(9, 0, 0, 7, 0, 40 + 1);

        const auto trace = closeAndOpen();
        COMPARE_TEXT(listMessages(*trace), "rank 0 0 > rank 1 / thread 1 9, 1 B; rank 0 1 > rank 1 / thread 0 5, 2 B");
        COMPARE_TEXT(listProblems(*trace), "");
    }

    void putsKernelAndSampledLanesUnderTheirThread()
    {
        for (const int pid : {100, 200}) {
            const Program program = addProgram(*m_recording, m_recording->addCollector("node", 0), pid);
            File &kernel = m_recording->addKernel(program.collector);
            kernel.write<Record::Name>(0, 0, NameKind::Scheduler, 0, "work", "");
            kernel.write<Record::Name>(0, 1, NameKind::Function, 0, "main", "");
            kernel.write<Record::Name>(0, 2, NameKind::KernelProbe, 0, "vfs_write", "");
            kernel.write<Record::Measured>(0, NameKind::Scheduler);
            kernel.write<Record::Probed>(0, 2);
            if (pid == 200)
                continue;
            kernel.write<Record::Measured>(0, NameKind::Syscall);
            kernel.write<Record::Probed>(0, 0);
            state(program.thread, Work, 0, 9);
            kernel.write<Record::Lane>(4, pid, pid, wsrec::LaneRole::Kernel);
            kernel.enter(4, 0);
            kernel.write<Record::Lane>(1, pid, pid, wsrec::LaneRole::Sampled);
            state(kernel, 1, 1, 3);
            kernel.write<Record::Exit>(9, pid, pid);
            kernel.write<Record::Exit>(50, 1, 1);
        }
        m_recording->addKernel(m_recording->addCollector("node", 0)).write<Record::Name>(0, 0, 0, 0, "sampled", "");

        const auto trace = closeAndOpen();
        COMPARE_TEXT(listStates(*trace), "app 100: work 0-9; app 100 / sampled: main 1-3; app 100 / kernel: work 4-9");
        COMPARE_TEXT(listProblems(*trace), "");
        QCOMPARE(trace->lanes[2].kind, LaneKind::Kernel);
        QCOMPARE(trace->lanes[2].thread, std::optional<LaneId>(0));
        const Name &kernelWork = trace->names[stateOfEvent(*trace, 2, 0).name];
        QCOMPARE(kernelWork.category, Category::Kernel);
        COMPARE_TEXT(kernelWork.group, "SCHED");
        QCOMPARE(trace->names[stateOfEvent(*trace, 0, 0).name].category, Category::Computation);
        QCOMPARE(trace->kernelCoverage.groups, std::vector<std::string>{"SCHED"});
        COMPARE_TEXT(listOf(trace->kernelCoverage.probes, [&](NameId id) { return trace->names[id].text; }),
                     "vfs_write");
    }

    void takesAProgramsOwnNamesAsComputation()
    {
        const Program program = addProgram(*m_recording);
        std::uint32_t id = 10;
        for (const char *name : {"read", "wait", "mpi_setup", "cudaInit"}) {
            program.file.write<Record::Name>(0, id, NameKind::Function, 0, name, "");
            program.thread.enter(0, id++);
        }
        program.thread.enter(0, MpiRecv);

        const auto trace = closeAndOpen();
        const auto &roles = rolesOf(*trace).paths;
        QCOMPARE(roles.size(), 6U);
        for (PathId path = 1; path < 5; ++path) {
            QCOMPARE(roles[path].timeClass, TimeClass::Computation);
            QVERIFY(!roles[path].isMpi);
        }
        QCOMPARE(roles[5].timeClass, TimeClass::Communication);
    }

    void givesCountersToTheirOwners()
    {
        const Program program = addProgram(*m_recording);
        File &other = m_recording->addThread(program.file, 101);
        defineCounter(program.collector, 0, CounterType::Total, 100, 0, "faults");
        defineCounter(program.collector, 1, CounterType::Level, 100, 102, "load");
        defineCounter(program.file, 0, CounterType::Metric, 100, 100, "cycles");
        defineCounter(program.file, 1, CounterType::Level, 100, 0, "residual");
        sample(program.collector, 0, 0, 7);
        program.collector.write<Record::Reading>(1, 0);
        program.collector.write<Record::NoValue>(2, 0);
        program.collector.write<Record::Reading>(3, 0);
        sample(program.collector, 0, 4, 1);
        sample(program.collector, 1, 4, -3);
        sample(program.thread, 0, 0, 10);
        program.thread.enter(0, Main);
        other.write<Record::Sample>(1, 1, std::bit_cast<std::uint64_t>(0.5));
        program.thread.write<Record::Sample>(2, 1, std::bit_cast<std::uint64_t>(0.25));
        other.write<Record::Sample>(3, 1, std::bit_cast<std::uint64_t>(0.125));

        const auto trace = closeAndOpen();
        COMPARE_TEXT(listSamples(*trace), "app 100 / thread 0: cycles 0=10; app 100: faults 0=7 1=7 | 4=1; "
                                          "app 100 / thread 1: load 4=-3; app 100: residual 1=0.5 2=0.25 3=0.125");
        QVERIFY(trace->counters[0].isMetric && !trace->counters[1].isMetric);
        QCOMPARE(trace->counters[1].kind, CounterKind::Total);
        QCOMPARE(trace->counters[2].kind, CounterKind::Level);
        COMPARE_TEXT(trace->counters[1].unit + ' ' + trace->counters[1].description, "B about it");
    }

    void keepsOneSeriesForEachHost()
    {
        const auto addSampler = [&](const char *host, const char *bootId, std::vector<std::uint64_t> times) {
            File &file = m_recording->addCollector(host, 0, WrittenRecording::usualRealTime, bootId);
            defineCounter(file, 0, CounterType::Total, 0, 0, "sent");
            for (const std::uint64_t time : times)
                sample(file, 0, time, static_cast<std::int64_t>(time - times[0]));
        };
        addSampler("a", "1 net:[1]", {30, 40});
        addSampler("a", "1 net:[1]", {0, 10, 20});
        addSampler("a", "1 net:[1]", {5, 15});
        addSampler("a", "1 net:[2]", {1, 2});
        addSampler("b", "2 net:[1]", {0, 10});

        const auto trace = closeAndOpen();
        COMPARE_TEXT(listSamples(*trace),
                     "a: sent 0=0 10=10 20=20 | 30=0 40=10; a (2): sent 1=0 2=1; b: sent 0=0 10=10");
        QVERIFY(trace->processes.empty());
    }

    void saysFactsOnceAndShowsMarks()
    {
        for (int rank = 0; rank < 3; ++rank) {
            const Program program = addRank(*m_recording, m_recording->addCollector(rank < 2 ? "a" : "b", 0), rank, 3);
            state(program.thread, Main, 0, 9);
            program.collector.write<Record::Fact>(0, "Command", "./app");
            program.collector.write<Record::Fact>(9, "Exit status", rank == 1 ? "3" : "0");
            program.collector.write<Record::Name>(9, 0, NameKind::Mark, 0, "here", "");
            if (rank == 0)
                program.collector.write<Record::Instant>(5, 0);
        }
        const auto trace = closeAndOpen();
        COMPARE_TEXT(listFacts(*trace), "Command=./app; Exit status=0 (rank 0, rank 2); 3 (rank 1); Hosts=a, b");
        COMPARE_TEXT(listInstants(*trace), "marks: here 5");
        COMPARE_TEXT(listProcesses(*trace), "0 rank 0; 1 rank 1; 2 rank 2; 3 marks");
        QVERIFY(trace->lanes.back().kind != LaneKind::Overview); // which the window hides
    }

    void saysWhatWasLost()
    {
        const Program program = addProgram(*m_recording);
        state(program.thread, Main, 0, 9);
        program.thread.write<Record::Throttled>(9, Work, 1000);
        program.thread.write<Record::Throttled>(9, Work, 204);
        program.collector.write<Record::Notice>(1, wsrec::NoticeKind::Uncounted, 1, "No cycles.");
        program.collector.write<Record::Notice>(1, wsrec::NoticeKind::Uncounted, 1, "No misses.");
        program.collector.write<Record::Notice>(2, wsrec::NoticeKind::LostRecords, 30, "Lost.");
        program.collector.write<Record::Notice>(3, wsrec::NoticeKind::LostRecords, 12, "Lost.");
        program.collector.abandon();

        const auto trace = closeAndOpen();
        COMPARE_TEXT(listProblems(*trace), "collector_killed 1; lost_records 42; throttled_calls 1204; "
                                           "uncounted_counter 1; uncounted_counter 1");
        COMPARE_TEXT(trace->problems.back().message, "No misses.");
        COMPARE_TEXT(listFacts(*trace), "Host=node; Throttled=work (1,204 calls)");
    }

    void endsOpenStates_data()
    {
        QTest::addColumn<QString>("ending");
        QTest::addColumn<int>("end");
        QTest::addColumn<QString>("problems");
        QTest::newRow("exit") << "exit" << 40 << "";
        QTest::newRow("kill") << "kill" << 30 << "unfinished_state 1";
        QTest::newRow("kill that the kernel saw") << "kill, kernel" << 35 << "unfinished_state 1";
        QTest::newRow("kill before a stop") << "kill, stop" << 30 << "unfinished_state 1";
        QTest::newRow("kill of all") << "kill all" << 30 << "collector_killed 1; unfinished_state 1";
        QTest::newRow("exec without the probe") << "exec" << 20 << "unfinished_state 1";
        QTest::newRow("halt") << "halt" << 10 << "size_limit 1; unfinished_state 1";
        QTest::newRow("stop") << "stop" << 90 << "";
    }

    // The thread writes until 10, its process is sampled at 30 and found gone at 40, and the collector goes on
    // until 90.
    void endsOpenStates()
    {
        QFETCH(QString, ending);
        const Program program = addProgram(*m_recording);
        program.thread.enter(0, Main);
        state(program.thread, Work, 5, 10);
        defineCounter(program.collector, 0, CounterType::Level, 100, 0, "memory");
        defineCounter(program.collector, 1, CounterType::Level, 0, 0, "load");
        program.collector.write<Record::Task>(20, 100, 100, ending == "exec" ? "other" : "app");
        sample(program.collector, 0, 30, 1);
        if (ending != "kill all" && ending != "stop")
            program.collector.write<Record::Exit>(40, 100, 100);
        sample(program.collector, 1, 90, 1);
        if (ending.endsWith("kernel")) {
            File &kernel = m_recording->addKernel(program.collector);
            kernel.write<Record::Exit>(35, 100, 100);
            kernel.close();
        }
        if (ending == "halt") {
            program.thread.halt(wsrec::Halt::SizeLimit);
            program.thread.leave(20);
        }
        if (ending.endsWith("stop"))
            program.collector.halt(wsrec::Halt::Stopped);
        ending == "kill all" ? program.collector.abandon() : program.collector.close();
        // After a stop, the program runs on with its files locked.
        if (ending != "stop") {
            program.thread.abandon();
            ending == "exit" ? program.file.close() : program.file.abandon();
        }

        QVERIFY(!growingRecording({&m_folder, 1}));
        const auto trace = openRun(m_folder);
        const State main = stateOfEvent(*trace, 0, 0);
        QTEST(static_cast<int>(main.end), "end");
        QTEST(QString::fromStdString(listProblems(*trace)), "problems");
        QCOMPARE(isRepaired(*trace, main), listProblems(*trace).ends_with("unfinished_state 1"));
    }

    void aSleepLastsUntilItsCollectorIsKilled()
    {
        File &collector = m_recording->addCollector("node", 0);
        defineCounter(collector, 0, CounterType::Level, 0, 0, "load");
        sample(collector, 0, 0, 1);
        sample(collector, 0, 90, 1);
        File &kernel = m_recording->addKernel(collector);
        kernel.write<Record::Name>(0, 0, NameKind::Scheduler, 0, "sleep", "");
        kernel.write<Record::Lane>(4, 100, 100, wsrec::LaneRole::Kernel);
        kernel.enter(4, 0);
        kernel.abandon();
        collector.abandon();

        const auto trace = openRun(m_folder);
        QCOMPARE(stateOfEvent(*trace, 0, 0).end, 90);
        COMPARE_TEXT(listProblems(*trace), "collector_killed 1; unfinished_state 1");
    }

    void alignsHostsAsWholes()
    {
        // Host b booted at another time, and its time of day is behind. Its two ranks leave collectives apart.
        constexpr std::uint64_t boot = 77 * second;
        constexpr Time behind = 5000;
        for (int rank = 0; rank < 4; ++rank) {
            const bool isOnB = rank % 2 == 1;
            const std::uint64_t zero = isOnB ? boot : 0;
            File &collector = m_recording->addCollector(
                isOnB ? "b" : "a", zero, WrittenRecording::usualRealTime - (isOnB ? behind : 0) + (rank / 2) * 333);
            const Program program = addProgram(*m_recording, collector, 100 + rank, zero);
            becomeRank(program, zero, rank, 4);
            for (std::uint64_t step = 0; step < 10; ++step)
                reduce(program.thread, zero + 1000 * step, zero + 1000 * step + (rank == 3 ? 90 : 100));
            if (rank == 1) {
                defineCounter(collector, 0, CounterType::Level, 0, 0, "load");
                sample(collector, 0, zero + 2000, 1);
            }
        }
        const auto trace = closeAndOpen();
        const auto offsets = [](const Trace &each) {
            return listOf(each.processes, [](const Process &process) { return std::to_string(process.clockOffset); });
        };
        COMPARE_TEXT(offsets(*trace), "0; 5005; 0; 5005");
        COMPARE_TEXT(listSamples(*trace), "b: load 2005=1");
        COMPARE_TEXT(listProblems(*trace), "clock_shift 2");
        COMPARE_TEXT(offsets(*openRun(m_folder, Clocks::Raw)), "0; 0; 0; 0");
    }

    void neverShiftsWithinAHost()
    {
        const Program first = addRank(*m_recording, m_recording->addCollector("a", 0), 0, 2);
        const Program other = addRank(*m_recording, m_recording->addCollector("a", 0, 12345), 1, 2);
        sendTo(first.thread, 1, 100);
        receiveFrom(other.thread, 0, 1);
        COMPARE_TEXT(listMessages(*closeAndOpen()), "rank 0 100 > rank 1 1, 64 B");
    }

    void placesAHostWithoutATimeOfDay()
    {
        state(addProgram(*m_recording).thread, Main, 0, 5);
        state(addProgram(*m_recording, m_recording->addCollector("unset", 50, second), 200, 50).thread, Main, 52, 55);
        const auto trace = closeAndOpen();
        COMPARE_TEXT(listStates(*trace), "app 100: main 0-5; app 200: main 2-5");
        COMPARE_TEXT(listProblems(*trace), "unknown_host_clock 1");
    }

    void readsAFileThatIsCutAtAnyByte()
    {
        const Program program = addProgram(*m_recording);
        defineCounter(program.collector, 0, CounterType::Level, 0, 0, "load");
        sample(program.collector, 0, 0, 1);
        std::vector<std::uint64_t> entersEnd;
        for (std::uint64_t index = 0; index < 12; ++index) {
            program.thread.enter(index * index * index * 1'000'000, Work);
            entersEnd.push_back(program.thread.header().length);
            program.thread.leave(program.thread.time() + 300);
        }
        m_recording->close();
        for (const File *file : {&program.thread, &program.file}) {
            const std::string whole = readFile(file->path);
            for (std::size_t size = 0; size < whole.size(); ++size) {
                writeFile(file->path, whole.substr(0, size));
                const auto trace = openRun(m_folder);
                const auto kept = std::ranges::upper_bound(entersEnd, size) - entersEnd.begin();
                QCOMPARE(std::ptrdiff_t(trace->stateCount), file == &program.thread ? kept : 12);
                const std::string problems = listProblems(*trace);
                QVERIFY2(problems.find(size < sizeof(wsrec::FileHeader) ? "unusable_file 1" : "truncated_file 1") !=
                             std::string::npos,
                         problems.c_str());
            }
            writeFile(file->path, whole);
        }
    }

    void goesOnAtTheNextSync()
    {
        const Program program = addProgram(*m_recording);
        program.thread.enter(0, Main);
        state(program.thread, Work, 1, 2);
        const std::uint64_t damage = program.thread.header().length;
        state(program.thread, Work, 3, 4);
        state(program.thread, Work, second, second + 1);
        program.thread.leave(second + 2);
        m_recording->close();
        patch(program.thread.path, damage, std::uint8_t{0});

        const auto trace = openRun(m_folder);
        COMPARE_TEXT(listStates(*trace), "app 100: main 0-2; app 100: work 1-2; app 100: work 1000000000-1000000001");
        COMPARE_TEXT(listProblems(*trace), "damaged_records 1");
        QVERIFY(trace->problems[0].first.starts_with(fmt::format("node.100.0.100.thread, byte {}, app 100", damage)));
    }

    void takesNoMemoryOnAnIdsWord()
    {
        constexpr std::uint64_t huge = std::uint64_t{1} << 60;
        const Program program = addProgram(*m_recording);
        program.file.write<Record::Name>(0, huge, NameKind::Function, 0, "far", "");
        program.file.write<Record::Rank>(0, 5, 2'000'000'000, "job");
        program.file.write<Record::Communicator>(0, huge, 2'000'000'000, "key", "all");
        program.collector.write<Record::Counter>(0, huge, huge, CounterType::Level, 0, 0, "load", "", "");
        program.collector.write<Record::Value>(0, huge, 3);
        program.collector.write<Record::Reading>(0, huge);
        program.thread.write<Record::Instant>(0, huge);
        program.thread.write<Record::Collective>(1, huge, MpiAllreduce, 0, 0, 0, huge);
        state(program.thread, 0xFFFF'FFFF, 1, 2);

        const auto trace = closeAndOpen();
        COMPARE_TEXT(listStates(*trace) + ", " + listInstants(*trace) + ", " + listSamples(*trace),
                     "rank 5: (unknown) 1-2, rank 5: far 0, node: load 0=3");
        COMPARE_TEXT(listProblems(*trace), "undefined_id 1; unrecorded_rank 1999999999");
    }

    void survivesChangedBytes()
    {
        RandomRecording run(m_folder, 1);
        run.startFewThreads();
        for (int count = 0; count < 600; ++count)
            run.writeSome();
        run.recording.close();
        const auto sound = openRun(m_folder);
        std::vector<fs::path> files(fs::directory_iterator(m_folder), {});
        std::ranges::sort(files);
        std::mt19937 random(1);
        for (int round = 0; round < qEnvironmentVariable("WIDESHOT_ROUNDS", "1200").toInt(); ++round) {
            const fs::path &file = files[random() % files.size()];
            const std::string whole = readFile(file);
            // Most of what matters is near the start.
            const std::size_t part = std::min<std::size_t>(whole.size(), random() % 2 == 0 ? 200 : whole.size());
            writeFile(file, withChangedBytes(whole.substr(0, part), random) + whole.substr(part));
            const auto trace = openRun(m_folder);
            const std::string what = fmt::format("round {}, {}: {} states in {} ns", round, file.string(),
                                                 trace->stateCount, trace->duration);
            QVERIFY2(trace->stateCount > sound->stateCount / 2, what.c_str());
            QVERIFY2(trace->duration < sound->duration + 8 * Time{wsrec::maxStep}, what.c_str());
            QVERIFY2(!trace->problems.empty() || sumOfRecords(readFile(file)) == sumOfRecords(whole), what.c_str());
            writeFile(file, whole);
        }
    }

    void opensWhatHasGrownSoFar()
    {
        const Program first = addRank(*m_recording, m_recording->addCollector("node", 0), 0, 3);
        const Program other = addRank(*m_recording, m_recording->addCollector("node", 0), 1, 3);
        first.thread.enter(0, Main);
        sendTo(first.thread, 1, 1);
        reduce(first.thread, 3, 4);
        reduce(other.thread, 3, 4);
        reduce(other.thread, 5, 70);
        writeFile(m_folder / "node.7.0.program", std::string(sizeof(wsrec::FileHeader), '\0'));

        QCOMPARE(growingRecording({&first.thread.path, 1}), m_folder);
        const auto trace = openRun(m_folder);
        QVERIFY(trace->isGrowing);
        QCOMPARE(stateOfEvent(*trace, 0, 0).end, 70);
        COMPARE_TEXT(listProblems(*trace), "");
        m_recording->close();
        QVERIFY(!growingRecording({&m_folder, 1}));
    }

    void followsABlockedThreadUpToNow()
    {
        const auto now = [] {
            return static_cast<std::uint64_t>(std::chrono::steady_clock::now().time_since_epoch().count());
        };
        std::string bootId = readFile("/proc/sys/kernel/random/boot_id");
        bootId.back() = ' ';
        const std::uint64_t start = now();
        const Program program =
            addProgram(*m_recording, m_recording->addCollector("node", start, second, bootId + "net:[1]"), 100, start);
        RunFollower follower(m_folder);
        QVERIFY(!step(follower).trace);
        program.thread.enter(start, MpiRecv);
        for (int look = 0; look < 2; ++look) {
            const auto before = static_cast<Time>(now() - start);
            const auto trace = step(follower).trace;
            QVERIFY(trace && trace->isGrowing);
            QVERIFY(stateOfEvent(*trace, 0, 0).end >= before);
        }
        program.thread.leave(now());
        QVERIFY(step(follower).trace);
        const RunFollower::Step idle = step(follower);
        QVERIFY(!idle.trace && !idle.hasEnded);
        m_recording->close();
        QVERIFY(step(follower).hasEnded);
    }

    void followsRanksThatAreNamedLate()
    {
        const Program first = addRank(*m_recording, m_recording->addCollector("node", 0), 0, 2);
        const Program late = addProgram(*m_recording, m_recording->addCollector("node", 0), 200);
        state(late.thread, Work, 0, 1);
        sendTo(first.thread, 1, 2);
        RunFollower follower(m_folder);
        COMPARE_TEXT(listProcesses(*step(follower).trace), "0 rank 0; 2 app 200");
        becomeRank(late, 3, 1, 2);
        receiveFrom(late.thread, 0, 5);
        const auto trace = step(follower).trace;
        COMPARE_TEXT(listMessages(*trace) + listProblems(*trace), "rank 0 2 > rank 1 5, 64 B");
    }

    void followsOnlyWhatIsNew()
    {
        const Program program = addProgram(*m_recording);
        File &finished = m_recording->addThread(program.file, 101);
        writeManyStates(finished);
        finished.close();
        RunFollower follower(m_folder);
        QCOMPARE(step(follower).trace->stateCount, 100'001U);
        fs::remove(finished.path);
        const std::uint64_t length = program.thread.header().length;
        state(program.thread, Work, 5, 6);
        Progress progress;
        const auto trace = follower.next(progress, {}).trace;
        QCOMPARE(trace->stateCount, 100'002U);
        QCOMPARE(progress.done(), program.thread.header().length - length);
        COMPARE_TEXT(listProblems(*trace), "");
    }

    void followingGivesWhatOneLoadGives()
    {
        const std::stop_source stopped;
        stopped.request_stop();
        for (unsigned seed = 0; seed < 12; ++seed) {
            const fs::path folder = m_folder / std::to_string(seed);
            RandomRecording run(folder, seed);
            RunFollower follower(folder);
            std::mt19937 random(seed);
            for (int count = 0; count < 400; ++count) {
                run.writeSome();
                if (random() % 10 == 0)
                    QVERIFY(!step(follower).hasEnded);
                if (Progress progress; random() % 20 == 0) {
                    try {
                        static_cast<void>(follower.next(progress, stopped.get_token()));
                    } catch (const Cancelled &) {
                        // The next step makes up for it.
                    }
                }
            }
            run.leaveMain();
            const auto followed = step(follower).trace;
            run.recording.close();
            QVERIFY(step(follower).hasEnded);
            for (const int threads : {1, 4}) {
                const auto loaded = openWithThreads(folder, threads);
                COMPARE_TEXT(listContents(*followed), listContents(*loaded));
                COMPARE_TEXT(listProblems(*followed) + listProblems(*loaded), "");
            }
        }
    }

    void followsAWriterThatRunsMeanwhile()
    {
        RandomRecording run(m_folder, 7);
        std::atomic<bool> isDone = false;
        const std::jthread writer([&] {
            for (int count = 0; count < 20'000; ++count) {
                run.writeSome();
                if (count % 100 == 0)
                    std::this_thread::yield();
            }
            run.leaveMain();
            isDone = true;
        });
        RunFollower follower(m_folder);
        std::shared_ptr<const Trace> followed;
        for (int stepsLeft = 2; stepsLeft > 0; stepsLeft -= isDone ? 1 : 0) {
            if (const auto trace = step(follower).trace)
                followed = trace;
        }
        run.recording.close();
        COMPARE_TEXT(listProblems(*followed), "");
        QVERIFY(listContents(*followed) == listContents(*openRun(m_folder)));
    }

    void writerKeepsToItsAllowance()
    {
        constexpr std::int64_t allowed = 100'000;
        m_recording->allowance.bytesLeft = allowed;
        writeManyStates(addProgram(*m_recording).thread);
        std::int64_t size = 0;
        for (const fs::directory_entry &file : fs::directory_iterator(m_folder))
            size += static_cast<std::int64_t>(file.file_size());
        QVERIFY(size <= allowed);
        m_recording->close();
        verifyHalt(m_folder, "size_limit");
    }

    void writerSurvivesALimitOfFileSize()
    {
        const int status = statusOfChild([&] {
            const rlimit limit{50'000, 50'000};
            setrlimit(RLIMIT_FSIZE, &limit);
            errno = 0;
            writeManyStates(addProgram(*m_recording).thread);
            m_recording->close();
            return errno;
        });
        QCOMPARE(status, 0);
        verifyHalt(m_folder, "write_failed");
    }

    void writerSurvivesAFullDisk()
    {
        constexpr int refused = 77;
        const fs::path copy = m_folder.parent_path() / "copy.wsrec";
        const int status = statusOfChild([&] {
            if (unshare(CLONE_NEWNS) != 0 || mount(nullptr, "/", nullptr, MS_REC | MS_PRIVATE, nullptr) != 0 ||
                mount("small", m_folder.c_str(), "tmpfs", 0, "size=64k") != 0)
                return refused;
            writeManyStates(addProgram(*m_recording).thread);
            m_recording->close();
            fs::copy(m_folder, copy);
            return 0;
        });
        if (WIFEXITED(status) && WEXITSTATUS(status) == refused)
            QSKIP("A small disk of its own needs root.");
        QCOMPARE(status, 0);
        verifyHalt(copy, "write_failed");
    }

    void writerLosesNothingToAKill()
    {
        const int status = statusOfChild([&] {
            writeManyStates(addProgram(*m_recording).thread);
            return raise(SIGKILL);
        });
        QVERIFY(WIFSIGNALED(status));
        const auto trace = openRun(m_folder);
        QCOMPARE(trace->stateCount, 100'001U);
        COMPARE_TEXT(listProblems(*trace), "collector_killed 1; unfinished_state 1");
    }
};

QTEST_APPLESS_MAIN(TestWsrec)
#include "tst_wsrec.moc"
