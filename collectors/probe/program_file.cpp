// SPDX-License-Identifier: MIT
#include "collectors/probe/program_file.h"

#include "collectors/probe/process.h"
#include "collectors/probe/thread_recorder.h"

#include <sys/prctl.h>
#include <unistd.h>

#include <cstdio>

namespace wideshot::probe {

namespace {

struct DefinedName
{
    std::uint64_t hash = 0;
    std::uint32_t id = 0;
    wsrec::NameKind kind = wsrec::NameKind::Function;
    std::uint32_t line = 0;
    std::string_view text;
    std::string_view file;
    DefinedName *next = nullptr; // by id
};

class ProgramFile
{
public:
    // Gives 0 or an errno value.
    int open();
    void close(wsrec::Halt reason);
    int createFile(wsrec::RecordWriter &fileWriter, wsrec::FileKind kind, pid_t tid, const char *suffix);
    [[nodiscard]] bool hasForerunner() { return makePath("program") && access(m_path.data(), F_OK) == 0; }
    [[nodiscard]] const DefinedName *findName(wsrec::NameKind kind, std::string_view text, std::uint64_t hash) const;
    std::uint32_t addName(DefinedName name);

    template <wsrec::Record Type, typename... Fields>
    void write(const Fields &...fields)
    {
        if (open() != 0 || !writer.isOpen())
            return;
        const bool wasWhole = writer.header().halt == wsrec::Halt::None;
        writer.write<Type>(Clock::kernelTime(), fields...);
        if (wasWhole && writer.header().halt != wsrec::Halt::None)
            haltThreads();
    }

    wsrec::RecordWriter writer;
    std::uint32_t communicatorCount = 0;
    std::uint32_t counterCount = 0;
    std::uint32_t setCount = 0;

private:
    void writeName(const DefinedName &name)
    {
        write<wsrec::Record::Name>(name.id, name.kind, name.line, name.text, name.file);
    }
    static void haltThreads();
    // False if it is too long.
    [[nodiscard]] bool makePath(const char *suffix);

    std::uint32_t m_generation = 0;
    int m_error = 0;
    unsigned m_number = 0; // among the programs that have had this pid
    std::uint64_t m_id = 0;
    std::array<char, PATH_MAX> m_path{}; // not on the stack, which may be small

    EntryTable<DefinedName> m_names;
    DefinedName *m_firstName = nullptr;
    DefinedName *m_lastName = nullptr;
};

constinit ProgramFile programFile;

int ProgramFile::open()
{
    if (m_generation == process.generation)
        return m_error;
    m_generation = process.generation;
    writer.forget();
    if (!isRecording())
        return m_error = ECANCELED;
    communicatorCount = counterCount = setCount = 0;
    m_id = process.settings->collector ^ (static_cast<std::uint64_t>(process.life->pid) << 42) ^ Clock::kernelTime();
    m_number = 0;
    while ((m_error = createFile(writer, wsrec::FileKind::Program, 0, "program")) == EEXIST)
        ++m_number;
    // A forked child goes on with its parent's ids.
    for (const DefinedName *name = m_firstName; name != nullptr; name = name->next)
        writeName(*name);
    return m_error;
}

void ProgramFile::close(wsrec::Halt reason)
{
    if (m_generation != process.generation || !writer.isOpen())
        return;
    if (reason != wsrec::Halt::None)
        writer.halt(reason);
    writer.close();
}

bool ProgramFile::makePath(const char *suffix)
{
    const Settings &settings = *process.settings;
    const int size = std::snprintf(m_path.data(), m_path.size(), "%s/%s.%d.%u.%s", settings.recording.data(),
                                   settings.host.data(), process.life->pid, m_number, suffix);
    return static_cast<std::size_t>(size) < m_path.size();
}

int ProgramFile::createFile(wsrec::RecordWriter &fileWriter, wsrec::FileKind kind, pid_t tid, const char *suffix)
{
    Settings &settings = *process.settings;
    const pid_t pid = process.life->pid;
    if (!makePath(suffix))
        return ENAMETOOLONG;
    return fileWriter.create(m_path.data(),
                             {.kind = kind, .collector = settings.collector, .program = m_id, .pid = pid, .tid = tid},
                             &settings.allowance);
}

const DefinedName *ProgramFile::findName(wsrec::NameKind kind, std::string_view text, std::uint64_t hash) const
{
    return m_names.find(
        hash, [&](const DefinedName &name) { return name.hash == hash && name.kind == kind && name.text == text; });
}

std::uint32_t ProgramFile::addName(DefinedName name)
{
    open();
    // A fork may have come between the two last steps.
    if (m_lastName != nullptr && m_lastName->next != nullptr)
        m_lastName = m_lastName->next;
    name.id = m_lastName != nullptr ? m_lastName->id + 1 : 0;
    name.text = process.arena.copy(name.text);
    name.file = process.arena.copy(name.file);
    DefinedName *listed = process.arena.make(name);
    if (listed == nullptr) {
        if (writer.isOpen())
            writer.halt(wsrec::Halt::WriteFailed, ENOMEM);
        haltThreads();
        return 0;
    }
    (m_lastName != nullptr ? m_lastName->next : m_firstName) = listed;
    m_lastName = listed;
    writeName(name);
    // Only now may other threads find and use it.
    m_names.add(name, process.arena);
    return name.id;
}

void ProgramFile::haltThreads()
{
    process.beginEpoch();
    // This thread may be in the midst of an event.
    if (currentLog != nullptr)
        static_cast<ThreadRecorder *>(currentLog)->followProgramFile();
}

template <wsrec::Record Type, typename... Fields>
void writeToProgramFile(const Fields &...fields)
{
    if (!isRecording())
        return;
    const ProcessLock lock;
    programFile.write<Type>(fields...);
}

} // namespace

void noteExec()
{
    // Without an epoch, nothing has been recorded, so nothing else uses the path.
    if (process.life->epoch != 0 || !programFile.hasForerunner())
        return;
    std::array<char, 16> name{};
    prctl(PR_GET_NAME, name.data());
    writeToProgramFile<wsrec::Record::Task>(process.life->pid, process.life->pid, name.data());
}

int createThreadFile(wsrec::RecordWriter &writer, pid_t tid)
{
    if (const int error = programFile.open(); error != 0)
        return error;
    std::array<char, 32> suffix{};
    std::snprintf(suffix.data(), suffix.size(), "%d.thread", tid);
    // The kernel uses a tid again once its thread has ended.
    for (unsigned use = 2;; ++use) {
        if (const int error = programFile.createFile(writer, wsrec::FileKind::Thread, tid, suffix.data());
            error != EEXIST)
            return error;
        std::snprintf(suffix.data(), suffix.size(), "%d-%u.thread", tid, use);
    }
}

std::uint32_t newCounterSet()
{
    programFile.open();
    return programFile.setCount++;
}

std::uint32_t defineCounter(const CounterDefinition &counter)
{
    programFile.write<wsrec::Record::Counter>(programFile.counterCount, counter.set, counter.type, process.life->pid,
                                              counter.tid, counter.name, counter.unit, counter.description);
    return programFile.counterCount++;
}

void passOnHalt(wsrec::RecordWriter &writer)
{
    if (programFile.open() != 0 || !programFile.writer.isOpen() || !writer.isOpen())
        return;
    if (const wsrec::FileHeader &header = programFile.writer.header(); header.halt != wsrec::Halt::None)
        writer.halt(header.halt, header.error);
}

void closeProgramFile(wsrec::Halt reason)
{
    programFile.close(reason);
}

std::uint32_t defineName(wsrec::NameKind kind, std::string_view text, std::string_view file,
                         std::uint32_t line) noexcept
{
    const std::uint64_t hash = hashOf(text);
    if (const DefinedName *name = programFile.findName(kind, text, hash))
        return name->id;
    if (!process.connect())
        return 0;
    const ProcessLock lock;
    const DefinedName *name = programFile.findName(kind, text, hash);
    return name != nullptr
               ? name->id
               : programFile.addName({.hash = hash, .kind = kind, .line = line, .text = text, .file = file});
}

std::uint32_t defineCommunicator(std::uint64_t members, std::string_view key, std::string_view label) noexcept
{
    if (!process.connect())
        return 0;
    const ProcessLock lock;
    programFile.open();
    programFile.write<wsrec::Record::Communicator>(programFile.communicatorCount, members, key, label);
    return programFile.communicatorCount++;
}

void defineRank(std::uint64_t rank, std::uint64_t worldSize, std::string_view job) noexcept
{
    writeToProgramFile<wsrec::Record::Rank>(rank, worldSize, job);
}

void writeNotice(wsrec::NoticeKind kind, std::uint64_t count, std::string_view sentence) noexcept
{
    writeToProgramFile<wsrec::Record::Notice>(kind, count, sentence);
}

} // namespace wideshot::probe
