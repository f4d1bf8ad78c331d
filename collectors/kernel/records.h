#pragma once

#include "collectors/perf/clock_offset.h"

#include <linux/perf_event.h>
#include <sys/types.h>

#include <cstdint>
#include <cstring>
#include <string_view>

// The records of the kernel's rings, as the attributes in plan.cpp shape them.
namespace wideshot::tracing {

// Who wrote a record, and when.
struct Stamp
{
    std::uint64_t id = 0; // of the event, or of the one that it was inherited from
    pid_t pid = 0;
    pid_t tid = 0;
    std::uint64_t time = 0;
};

struct TaskFields
{
    pid_t pid = 0;
    pid_t parentPid = 0;
    pid_t tid = 0;
    pid_t parentTid = 0;
};

struct NameFields
{
    pid_t pid = 0;
    pid_t tid = 0;
};

struct MappingFields
{
    pid_t pid = 0;
    pid_t tid = 0;
    std::uint64_t address = 0;
    std::uint64_t size = 0;
    std::uint64_t offset = 0;
    std::uint64_t device = 0;
    std::uint64_t inode = 0;
    std::uint64_t generation = 0;
    std::uint64_t flags = 0;
};

struct LossFields
{
    std::uint64_t id = 0;
    std::uint64_t count = 0;
};

// Zero past the end.
template <typename Value>
[[nodiscard]] Value valueAt(std::string_view bytes, std::size_t offset = 0)
{
    Value value{};
    if (offset + sizeof value <= bytes.size())
        std::memcpy(static_cast<void *>(&value), bytes.data() + offset, sizeof value);
    return value;
}

[[nodiscard]] inline std::string_view textAt(std::string_view bytes, std::size_t offset)
{
    bytes.remove_prefix(offset < bytes.size() ? offset : bytes.size());
    return bytes.substr(0, bytes.find('\0'));
}

class PerfRecord
{
public:
    explicit PerfRecord(const char *start) : m_start(start) {}

    [[nodiscard]] const perf_event_header &header() const
    {
        return *reinterpret_cast<const perf_event_header *>(m_start);
    }

    // A sample starts with it. The others end with it, in another order.
    [[nodiscard]] Stamp stamp() const
    {
        const std::string_view end = body().substr(body().size() - sizeof(Stamp));
        Stamp found = header().type == PERF_RECORD_SAMPLE
                          ? valueAt<Stamp>(body())
                          : Stamp{valueAt<std::uint64_t>(end, 16), valueAt<pid_t>(end, 0), valueAt<pid_t>(end, 4),
                                  valueAt<std::uint64_t>(end, 8)};
        found.time += perf::clockOffset();
        return found;
    }

    // All but the header and the stamp.
    [[nodiscard]] std::string_view fields() const
    {
        return body().substr(header().type == PERF_RECORD_SAMPLE ? sizeof(Stamp) : 0, body().size() - sizeof(Stamp));
    }

private:
    [[nodiscard]] std::string_view body() const
    {
        return {m_start + sizeof(perf_event_header), header().size - sizeof(perf_event_header)};
    }

    const char *m_start;
};

} // namespace wideshot::tracing
