#pragma once

#include "collectors/recording/record_writer.h"

#include <fmt/core.h>

#include <deque>
#include <filesystem>
#include <fstream>
#include <map>
#include <system_error>

namespace wideshot {

// Makes a recording's files as collectors and probes do. They grow until they are closed.
class WrittenRecording
{
public:
    struct File : wsrec::RecordWriter
    {
        std::string stem;
        std::filesystem::path path;

        // Leaves it as a writer's death does.
        void abandon()
        {
            close();
            std::fstream(path).seekp(offsetof(wsrec::FileHeader, isClosed)).put('\0');
        }
    };

    static constexpr std::uint64_t usualRealTime = 1'800'000'000'000'000'000;

    explicit WrittenRecording(const std::filesystem::path &folder) : m_folder(absolute(folder))
    {
        create_directories(m_folder);
    }
    ~WrittenRecording() { close(); }
    WrittenRecording(const WrittenRecording &) = delete;
    WrittenRecording &operator=(const WrittenRecording &) = delete;

    [[nodiscard]] const std::filesystem::path &folder() const { return m_folder; }

    // Hosts of one name share a boot id, unless another is given.
    File &addCollector(const std::string &host, std::uint64_t time, std::uint64_t realTime = usualRealTime,
                       const std::string &bootId = {})
    {
        const auto pid = static_cast<int>(m_files.size()) + 1;
        File &file = add(fmt::format("{}.{}", host, pid), "collector",
                         {.kind = wsrec::FileKind::Collector, .collector = nextId(), .pid = pid});
        m_hosts[file.header().collector] = host;
        file.write<wsrec::Record::Host>(time, realTime, host, bootId.empty() ? "boot-of-" + host : bootId);
        return file;
    }

    File &addKernel(const File &collector)
    {
        return add(collector.stem, "kernel",
                   {.kind = wsrec::FileKind::Kernel, .collector = collector.header().collector});
    }

    File &addProgram(const File &collector, int pid)
    {
        const std::uint64_t id = collector.header().collector;
        const std::string stem = fmt::format("{}.{}", m_hosts[id], pid);
        return add(fmt::format("{}.{}", stem, m_images[stem]++), "program",
                   {.kind = wsrec::FileKind::Program, .collector = id, .program = nextId(), .pid = pid});
    }

    // Without a tid, the main thread.
    File &addThread(const File &program, int tid = 0)
    {
        wsrec::FileHeader identity = program.header();
        identity.kind = wsrec::FileKind::Thread;
        identity.tid = tid != 0 ? tid : identity.pid;
        return add(fmt::format("{}.{}", program.stem, identity.tid), "thread", identity);
    }

    // The users of ids first.
    void close()
    {
        for (auto file = m_files.rbegin(); file != m_files.rend(); ++file)
            file->close();
    }

    wsrec::Allowance allowance;

private:
    [[nodiscard]] std::uint64_t nextId() const { return (m_files.size() + 1) * 0x0123'4567'89AB'CDEF; }

    File &add(std::string stem, std::string_view suffix, const wsrec::FileHeader &identity)
    {
        File &file = m_files.emplace_back();
        file.path = m_folder / fmt::format("{}.{}", stem, suffix);
        file.stem = std::move(stem);
        if (const int error = file.create(file.path.c_str(), identity, &allowance); error != 0)
            throw std::system_error(error, std::generic_category(), file.path);
        return file;
    }

    std::filesystem::path m_folder;
    std::deque<File> m_files;
    std::map<std::uint64_t, std::string> m_hosts; // by collector
    std::map<std::string, int> m_images;
};

} // namespace wideshot
