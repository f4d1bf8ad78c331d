#pragma once

#include "collectors/recording/record_writer.h"
#include "collectors/recording/target.h"

#include <fmt/format.h>

#include <filesystem>
#include <map>
#include <stdexcept>

namespace wideshot {

// A recording from a host that is not this one, which grows as a test says. Times are milliseconds from its start.
class GrowingRecording
{
public:
    explicit GrowingRecording(std::filesystem::path folder) : path(std::move(folder))
    {
        std::filesystem::create_directory(path);
        create(m_collector, "far.1.collector", {.kind = wsrec::FileKind::Collector, .pid = 1});
        m_collector.write<wsrec::Record::Host>(at(0), clockTime(CLOCK_REALTIME), "far", "another boot");
        m_collector.write<wsrec::Record::Fact>(at(0), "Command", "./solver <b>");
    }
    ~GrowingRecording() { end(); }

    void enter(int pid, int time, const std::string &name)
    {
        Program &program = programOf(pid, time);
        const auto [entry, isNew] = program.names.emplace(name, program.names.size());
        const auto kind = name.starts_with("MPI_") ? wsrec::NameKind::Mpi : wsrec::NameKind::Function;
        if (isNew)
            program.file.write<wsrec::Record::Name>(at(time), entry->second, kind, 0, name, "");
        program.thread.enter(at(time), entry->second);
    }
    void leave(int pid, int time) { programOf(pid, time).thread.leave(at(time)); }
    void call(int pid, int begin, int end, const std::string &name)
    {
        enter(pid, begin, name);
        leave(pid, end);
    }
    void setRank(int pid, int time, int rank, int size)
    {
        programOf(pid, time).file.write<wsrec::Record::Rank>(at(time), rank, size, "job");
    }
    // Of a total of the host.
    void sample(int time, const std::string &name, const char *unit, double value)
    {
        const auto [entry, isNew] = m_counters.emplace(name, m_counters.size());
        if (isNew)
            m_collector.write<wsrec::Record::Counter>(at(time), entry->second, 0, wsrec::CounterType::Total, 0, 0, name,
                                                      unit, "A total of the host");
        m_collector.write<wsrec::Record::Sample>(at(time), entry->second, std::bit_cast<std::uint64_t>(value));
    }
    // From now on a further thread of the process, known only to the kernel, sleeps or else runs.
    void setAsleep(int pid, int tid, int time, bool isAsleep)
    {
        if (!m_kernel.isOpen()) {
            create(m_kernel, "far.1.kernel", {.kind = wsrec::FileKind::Kernel, .pid = 1});
            m_kernel.write<wsrec::Record::Name>(at(time), 0, wsrec::NameKind::Scheduler, 0, "sleep", "");
            m_kernel.write<wsrec::Record::Measured>(at(time), wsrec::NameKind::Scheduler);
        }
        m_kernel.write<wsrec::Record::Lane>(at(time), pid, tid, wsrec::LaneRole::Kernel);
        isAsleep ? m_kernel.enter(at(time), 0) : m_kernel.leave(at(time));
    }
    void end()
    {
        for (auto &[pid, program] : std::exchange(m_programs, {})) {
            program.thread.close();
            program.file.close();
        }
        for (wsrec::RecordWriter *file : {&m_kernel, &m_collector}) {
            if (file->isOpen())
                file->close();
        }
    }

    const std::filesystem::path path;

private:
    struct Program
    {
        wsrec::RecordWriter file;
        wsrec::RecordWriter thread;
        std::map<std::string, std::uint32_t> names;
    };

    static std::uint64_t at(int time) { return 5'000'000'000 + (time * std::uint64_t{1'000'000}); }

    void create(wsrec::RecordWriter &writer, const std::string &name, wsrec::FileHeader identity)
    {
        identity.collector = 77;
        if (writer.create((path / name).c_str(), identity, nullptr) != 0)
            throw std::runtime_error("cannot write a test recording");
    }

    Program &programOf(int pid, int time)
    {
        Program &program = m_programs[pid];
        if (!program.file.isOpen()) {
            const auto id = static_cast<std::uint64_t>(pid);
            create(program.file, fmt::format("far.{}.0.program", pid),
                   {.kind = wsrec::FileKind::Program, .program = id, .pid = pid});
            program.file.write<wsrec::Record::Task>(at(time), pid, pid, "solver");
            create(program.thread, fmt::format("far.{0}.0.{0}.thread", pid),
                   {.kind = wsrec::FileKind::Thread, .program = id, .pid = pid, .tid = pid});
        }
        return program;
    }

    wsrec::RecordWriter m_collector;
    wsrec::RecordWriter m_kernel;
    std::map<int, Program> m_programs;
    std::map<std::string, std::uint32_t> m_counters;
};

} // namespace wideshot
