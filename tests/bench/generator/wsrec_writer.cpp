#include "tests/bench/generator/writers.h"

namespace wideshot::simulation {
namespace {

using wsrec::Record;

constexpr std::uint64_t firstNanosecond = 1'000'000'000'000;
constexpr std::uint32_t ranksOfHost = 16;
constexpr std::uint32_t worldId = 0;
constexpr std::uint32_t memoryCounter = 0;
constexpr std::uint32_t flopsCounter = 1;

// Recordings have no arguments.
void writeThread(const Run &run, LaneId lane, WrittenRecording::File &thread)
{
    constexpr std::uint64_t sumBytes = sizeof(double) + 1;
    std::uint64_t entered = 0;
    for (const Event &event : run.lanes[lane]) {
        const std::uint64_t time = firstNanosecond + event.time;
        if (event.kind == Kind::Enter) {
            thread.enter(time, event.name);
            entered = time;
        } else if (event.kind == Kind::Leave) {
            if (event.name == MpiAllreduce)
                thread.write<Record::Collective>(time, worldId, event.name, 0, sumBytes, sumBytes, time - entered);
            thread.leave(time);
        } else if (event.kind == Kind::Send || event.kind == Kind::Receive) {
            const Exchange &exchange = run.exchanges[event.value];
            const LaneId peer = run.peer(lane, event);
            if (event.kind == Kind::Send)
                thread.write<Record::Send>(time, peer, worldId, exchange.tag, exchange.bytes + 1, 0);
            else
                thread.write<Record::Receive>(time, peer, worldId, exchange.tag, exchange.bytes + 1, 0);
        } else if (event.kind != Kind::Step) {
            const bool isMemory = event.kind == Kind::MemorySample;
            const std::uint32_t counter = isMemory ? memoryCounter : flopsCounter;
            thread.write<Record::Value>(time, counter, std::uint64_t{event.value} * (isMemory ? 1024 : 1000));
            thread.write<Record::Reading>(time, counter);
        }
    }
}

} // namespace

WrittenRecording::File &addRank(WrittenRecording &recording, const WrittenRecording::File &collector,
                                std::uint64_t time, std::uint32_t rank, std::uint32_t size,
                                std::span<const std::string> names)
{
    WrittenRecording::File &program = recording.addProgram(collector, firstPid + static_cast<int>(rank));
    program.write<Record::Rank>(time, rank, size, "job");
    program.write<Record::Communicator>(time, worldId, size, "world", "MPI_COMM_WORLD");
    for (std::size_t id = 0; id < names.size(); ++id) {
        const auto kind = names[id].starts_with("MPI_") ? wsrec::NameKind::Mpi : wsrec::NameKind::Function;
        program.write<Record::Name>(time, id, kind, 0, names[id], "");
    }
    return program;
}

void writeWsrec(const Run &run, const std::filesystem::path &folder)
{
    WrittenRecording recording(folder);
    for (LaneId lane = 0; lane < run.laneCount(); ++lane) {
        auto &collector = recording.addCollector(fmt::format("node{}", 1 + lane / ranksOfHost), firstNanosecond);
        auto &program = addRank(recording, collector, firstNanosecond, lane, run.laneCount(), run.names);
        const int pid = program.header().pid;
        program.write<Record::Counter>(firstNanosecond, memoryCounter, memoryCounter, wsrec::CounterType::Level, pid,
                                       pid, "memory", "bytes", "");
        program.write<Record::Counter>(firstNanosecond, flopsCounter, flopsCounter, wsrec::CounterType::Total, pid, pid,
                                       "PAPI_FP_OPS", "", "");
        auto &thread = recording.addThread(program);
        writeThread(run, lane, thread);
        for (WrittenRecording::File *file : {&thread, &program, &collector}) {
            if (file->header().halt != wsrec::Halt::None)
                throw std::system_error(file->header().error, std::generic_category(), file->path);
            file->close();
        }
    }
}

} // namespace wideshot::simulation
