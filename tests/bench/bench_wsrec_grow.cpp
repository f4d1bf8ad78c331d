// Writes the past of a 4-rank MPI run with counters, prints what it holds as one line of JSON, and then goes on
// appending in real time until its input ends. An event's time of day is the trace's origin plus its time.

#include "collectors/recording/target.h"
#include "tests/bench/generator/writers.h"

#include <poll.h>

#include <array>
#include <cstdio>
#include <random>

namespace {

using namespace wideshot;
using wsrec::Record;

constexpr std::uint64_t second = 1'000'000'000;
constexpr std::uint64_t sampleInterval = second / 20;
constexpr std::uint32_t rankCount = 4;
constexpr std::uint32_t countersOfProcess = 12;
constexpr std::uint32_t countersOfHost = 40;
constexpr std::uint64_t statesOfStep = 6;

enum NameNumber : std::uint8_t { Step, Compute, Irecv, Isend, Waitall, Allreduce };

class GrowingRun
{
public:
    GrowingRun(const char *folder, std::uint64_t start, std::uint64_t realStart, std::uint64_t stepLength)
        : m_recording(folder), m_time(start), m_nextSample(start), m_stepLength(stepLength)
    {
        const std::array<std::string, statesOfStep> names{"step",      "compute",     "MPI_Irecv",
                                                          "MPI_Isend", "MPI_Waitall", "MPI_Allreduce"};
        for (std::uint32_t rank = 0; rank < rankCount; ++rank) {
            auto &collector = m_recording.addCollector("node1", start, realStart);
            for (std::uint32_t id = 0; id < countersOf(rank); ++id) {
                const bool isOwn = id < countersOfProcess;
                collector.write<Record::Counter>(start, id, 0, wsrec::CounterType::Total,
                                                 isOwn ? simulation::firstPid + rank : 0, 0,
                                                 fmt::format("{} counter {}", isOwn ? "process" : "host", id), "", "");
            }
            m_collectors[rank] = &collector;
            m_threads[rank] =
                &m_recording.addThread(simulation::addRank(m_recording, collector, start, rank, rankCount, names));
        }
    }

    // Writes the steps that end by then.
    void advanceTo(std::uint64_t time)
    {
        for (; m_time + m_stepLength <= time; m_time += m_stepLength, ++m_steps) {
            for (std::uint32_t rank = 0; rank < rankCount; ++rank)
                writeStep(rank);
        }
        for (; m_nextSample <= time; m_nextSample += sampleInterval, ++m_samples) {
            for (std::uint32_t rank = 0; rank < rankCount; ++rank) {
                for (std::uint32_t id = 0; id < countersOf(rank); ++id)
                    m_collectors[rank]->write<Record::Value>(m_nextSample, id, m_samples * 1000 + m_random() % 1000);
                m_collectors[rank]->write<Record::Reading>(m_nextSample, 0);
            }
        }
    }

    [[nodiscard]] std::uint64_t states() const { return m_steps * rankCount * statesOfStep; }

private:
    static std::uint32_t countersOf(std::uint32_t rank) { return countersOfProcess + (rank == 0 ? countersOfHost : 0); }

    void writeStep(std::uint32_t rank)
    {
        constexpr std::uint64_t bytes = 4096 + 1;
        WrittenRecording::File &thread = *m_threads[rank];
        const auto at = [&](std::uint64_t thousandths) { return m_time + m_stepLength * thousandths / 1000; };
        const std::uint64_t work = 500 + m_random() % 300;
        thread.enter(at(0), Step);
        thread.enter(at(1), Compute);
        thread.leave(at(work));
        thread.enter(at(work + 1), Irecv);
        thread.write<Record::PostReceive>(at(work + 1), 0);
        thread.leave(at(work + 5));
        thread.enter(at(work + 6), Isend);
        thread.write<Record::Send>(at(work + 6), (rank + 1) % rankCount, 0, 7, bytes, 2);
        thread.leave(at(work + 15));
        thread.enter(at(work + 16), Waitall);
        thread.write<Record::Receive>(at(850), (rank + rankCount - 1) % rankCount, 0, 7, bytes, 1);
        thread.write<Record::CompleteRequest>(at(850), 1);
        thread.leave(at(850));
        thread.enter(at(860 + rank), Allreduce);
        thread.write<Record::Collective>(at(990), 0, Allreduce, 0, 9, 9, at(990) - at(860 + rank));
        thread.leave(at(990));
        thread.leave(at(999));
    }

    WrittenRecording m_recording;
    std::array<WrittenRecording::File *, rankCount> m_collectors{};
    std::array<WrittenRecording::File *, rankCount> m_threads{};
    std::minstd_rand m_random;
    std::uint64_t m_time;
    std::uint64_t m_nextSample;
    std::uint64_t m_stepLength;
    std::uint64_t m_steps = 0;
    std::uint64_t m_samples = 0;
};

} // namespace

int main(int argc, char **argv)
try {
    if (argc != 4 || std::stoi(argv[2]) < 0 || std::stoi(argv[3]) < 1) {
        std::fputs("usage: bench_wsrec_grow NEW_FOLDER SECONDS_OF_PAST STEPS_PER_SECOND\n", stderr);
        return 2;
    }
    // Its clock runs ahead of this host's, which may not have been up for so long.
    const std::uint64_t past = std::stoull(argv[2]) * second;
    GrowingRun run(argv[1], clockTime(), clockTime(CLOCK_REALTIME) - past, second / std::stoull(argv[3]));
    run.advanceTo(clockTime() + past);
    fmt::print("{{\"states\": {}}}\n", run.states());
    std::fflush(stdout);
    for (pollfd input{.fd = 0, .events = POLLIN, .revents = 0}; poll(&input, 1, 1) <= 0;)
        run.advanceTo(clockTime() + past);
    return 0;
} catch (const std::exception &error) {
    std::fprintf(stderr, "bench_wsrec_grow: %s\n", error.what());
    return 1;
}
