// SPDX-License-Identifier: MIT
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

// The files of a recording, as docs/wsrec.md describes them. Each has one writer, who only appends, and who holds an
// exclusive flock() on it for as long as it may. Times are nanoseconds of the host's CLOCK_MONOTONIC.
namespace wideshot::wsrec {

constexpr std::array<char, 8> magic{'\x89', 'W', 'S', 'R', 'E', 'C', '\r', '\n'};
constexpr std::uint32_t version = 1;

enum class FileKind : std::uint32_t {
    Collector = 1, // the host, facts, counters and marks; it defines the ids that it uses
    Kernel,        // the kernel's and the sampled states of many threads; likewise
    Program,       // what the probe defines for all threads of a process, from its start, fork or exec on
    Thread         // the events of one thread, with the ids of its Program file
};

// Why a writer gave up. All that it was given afterwards is counted in `dropped`.
enum class Halt : std::uint32_t { None, WriteFailed, SizeLimit, Stopped };

// Little-endian, at the start of each file. The records follow.
struct FileHeader
{
    std::array<char, 8> magic{}; // written last
    std::uint32_t version = 0;
    FileKind kind = FileKind::Collector;
    std::uint64_t length = 0; // of the header and the complete records; the file may be longer
    std::uint64_t dropped = 0;
    Halt halt = Halt::None;
    std::int32_t error = 0;      // errno, where a write failed
    std::uint64_t collector = 0; // a random number that all files of one collector share
    std::uint64_t program = 0;   // one that a Program file shares with its Thread files
    std::int32_t pid = 0;
    std::int32_t tid = 0;
    std::uint32_t isClosed = 0; // 1 if the writer ended in good order
    std::uint32_t sum = 0;      // of the bytes of a closed file's records, or 0
};
static_assert(sizeof(FileHeader) == 72);

// A record starts with a number whose low two bits are its Form, and whose rest is the time since the record before.
// Numbers are unsigned LEB128.
enum class Form : std::uint8_t {
    Invalid, // so that zeros are no records
    Leave,   // of the innermost state
    Enter,   // then the id of a name
    Other    // then a Record and its fields
};
constexpr unsigned formBits = 2;
// A longer time between two records takes a Sync, so that a changed byte cannot move time far.
constexpr std::uint64_t maxStep = (std::uint64_t{1} << 28) - 1;

// A reader that has lost its way in a damaged file goes on at the next of these, which is a whole Sync record but
// for its last two fields.
constexpr std::array<std::uint8_t, 10> syncStart{0x03, 0x00, 0xD7, 0xD3, 0xD3, 0xF9, 0xEE, 0xE3, 0x8A, 0x1A};

[[nodiscard]] constexpr std::uint64_t checkOfTime(std::uint64_t time)
{
    return (time * 0x9E3779B97F4A7C15U) >> 43;
}

// A field marked + holds its value plus one, or 0 where that is unknown or there is none. Ranks are those of
// MPI_COMM_WORLD. Ids count up from 0, and are defined before they are used.
enum class Record : std::uint8_t {
    Sync, // the rest of syncStart; the time; its checkOfTime(). Records after it name their Lane again

    Host,   // CLOCK_REALTIME at this record's time; the host's name; its boot id, a space and its network namespace
    Fact,   // name; value
    Notice, // NoticeKind; how many things it concerns; what happened, as a sentence
    Task,   // pid; tid; its name, which may be given again
    Exit,   // pid; tid
    Rank,   // rank; size of the world; a text that the ranks of one job share. In a Program file

    Name,         // id; NameKind; line, or 0; text; source file, or nothing
    Communicator, // id; number of members; a key that is the same for all of them; label
    Counter,      // id; set; CounterType; pid, or 0 for the host; tid, or 0 for the process; name; unit; description

    Lane,     // pid; tid; LaneRole. In a Kernel file, whose enters and leaves follow
    Measured, // a NameKind of which all the kernel's work is recorded
    Probed,   // the id of a name that --probe asked for

    Instant,   // name. In a Collector file, a mark on the whole run
    Throttled, // name; its calls on this thread that were left out since the last such record

    Send,            // receiver; communicator; tag; bytes+; request+. At the begin of its call
    Receive,         // the same, with the sender. At its completion
    PostReceive,     // request
    StartRequest,    // request, of a non-blocking operation that is no message
    CompleteRequest, // request, of that or of a send
    CancelRequest,   // request
    Collective,      // communicator; name; root+; bytes sent+; bytes received+; time since its begin. At its end

    Value,   // counter; its value from now on
    NoValue, // counter: it could not be read, or it starts anew with its next Value
    Reading, // set: each of its counters that has a value gets a sample now
    Sample   // counter; the bits of a double
};

// A record's fields: first its numbers, then its texts, each as its length and its bytes.
struct Shape
{
    std::uint8_t numbers = 0;
    std::uint8_t texts = 0;
};

[[nodiscard]] constexpr Shape shapeOf(Record record)
{
    switch (record) {
    case Record::Measured:
    case Record::Probed:
    case Record::Instant:
    case Record::PostReceive:
    case Record::StartRequest:
    case Record::CompleteRequest:
    case Record::CancelRequest:
    case Record::NoValue:
    case Record::Reading:
        return {1, 0};
    case Record::Exit:
    case Record::Throttled:
    case Record::Value:
    case Record::Sample:
        return {2, 0};
    case Record::Sync:
    case Record::Lane:
        return {3, 0};
    case Record::Send:
    case Record::Receive:
        return {5, 0};
    case Record::Collective:
        return {6, 0};
    case Record::Fact:
        return {0, 2};
    case Record::Host:
        return {1, 2};
    case Record::Notice:
    case Record::Task:
    case Record::Rank:
        return {2, 1};
    case Record::Communicator:
        return {2, 2};
    case Record::Name:
        return {3, 2};
    case Record::Counter:
        return {5, 3};
    }
    return {};
}

constexpr std::size_t recordCount = static_cast<std::size_t>(Record::Sample) + 1;
constexpr std::size_t maxNumberSize = 10;
constexpr std::size_t maxTextSize = 16384; // a writer cuts longer ones

enum class NameKind : std::uint8_t {
    Function,
    Region,
    Mark,
    Mpi,
    OpenMp,
    UserProbe,   // FILE:function, which is not the kernel's time
    KernelProbe, // a routine, whose time belongs to the group of the work around it
    Syscall,
    Irq,
    BottomHalf,
    Scheduler,
    Exception,
    Signal,
    Socket
};

enum class LaneRole : std::uint8_t {
    Kernel, // the kernel's work for the thread, and probes
    Sampled // the call stacks that a sampler saw, each for the time that its sample stands for
};

enum class CounterType : std::uint8_t {
    Level,
    Total,
    Metric // a total of one thread, read at the time of each of its enters and leaves
};

enum class NoticeKind : std::uint8_t {
    LostRecords, // the kernel's, or of threads that could not have a file
    Uncounted,   // a counter that was asked for
    Incomplete   // anything else that the recording lacks
};

} // namespace wideshot::wsrec
