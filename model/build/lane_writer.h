#pragma once

#include "model/build/record_log.h"
#include "model/trace.h"

#include <absl/container/flat_hash_map.h>

#include <limits>
#include <optional>
#include <span>
#include <string>
#include <tuple>
#include <vector>

namespace wideshot {

struct RawProcess;
class ColumnWriter;
class SourceWriter;

// A MessageDetail in one number: an id, above two bits that say of what.
struct RawDetail
{
    enum Kind : std::uint8_t { None, Communicator, Flow, FlowToNextState };

    std::uint32_t bits = 0;

    [[nodiscard]] static RawDetail of(Kind kind, std::uint32_t id) { return {(id << 2) | kind}; }
    [[nodiscard]] Kind kind() const { return static_cast<Kind>(bits & 3); }
    [[nodiscard]] std::uint32_t id() const { return bits >> 2; }

    // Both times of a one-sided transfer are from the clock of the lane that recorded it.
    [[nodiscard]] static RawDetail ofTransfer(bool isOutgoing) { return of(None, isOutgoing ? 1 : 2); }
    [[nodiscard]] bool isTransfer() const { return kind() == None && id() != 0; }
    [[nodiscard]] bool isTimedBySender() const { return id() == 1; }

    // Of one whose id is the trace's.
    [[nodiscard]] MessageDetail resolved() const;
};

struct TimeExtent
{
    Time first = std::numeric_limits<Time>::max();
    Time last = std::numeric_limits<Time>::min();

    [[nodiscard]] bool isEmpty() const { return first > last; }
    void add(Time time) { merge({time, time}); }
    void merge(const TimeExtent &other)
    {
        first = std::min(first, other.first);
        last = std::max(last, other.last);
    }
    [[nodiscard]] static auto fieldsOf(auto &it) { return std::tie(it.first, it.last); }
};

// One side of a point-to-point message. The k-th send of a (sender, receiver, communicator, tag) goes with its k-th
// receive, where senders and receivers are processes, and receives count in the order in which they were posted.
struct MessageEnd
{
    const RawProcess *peer = nullptr;
    std::optional<CommunicatorId> communicator;
    std::optional<std::uint32_t> tag;
    std::optional<std::int64_t> bytes;
    std::optional<std::uint64_t> request; // of a non-blocking call; the lane may use it again once it is done
};

// A lane's part in a collective. The k-th of each process on a communicator are one operation.
struct CollectiveCall
{
    Time begin = 0;
    Time end = 0;
    CommunicatorId communicator = 0; // a self communicator needs one for each process
    CollectiveKind kind = CollectiveKind::Other;
    std::optional<NameId> name;
    const RawProcess *root = nullptr;
    std::optional<std::int64_t> bytesSent;
    std::optional<std::int64_t> bytesReceived;
};

// What a file says about a kernel of NCCL or an operation of Gloo: at that state, or at one around its launch. In a
// source that records all collectives it is the part itself, and those of one `sequence` are one operation.
struct CallNote
{
    Time begin = 0;
    Time end = 0;
    std::optional<NameId> operation; // as collectionOf() reads it
    std::optional<CommunicatorId> group;
    std::optional<std::int64_t> sequence;
    std::optional<std::int64_t> id; // a kernel shares it with the host's state that launched it
    std::optional<std::int64_t> bytesSent;
    std::optional<std::int64_t> bytesReceived;
};

// Takes one lane's events in file order, whether or not that is the order of their times.
class LaneWriter
{
public:
    LaneWriter(PagePool &pages, SourceWriter &source, const RawProcess &owner, std::uint32_t number);

    void enter(Time time, NameId state, ArgumentsId arguments = noArguments)
    {
        mark(Record::Enter, time, state, arguments);
    }
    // Without a name, it closes the latest open state.
    void leave(Time time, std::optional<NameId> state, ArgumentsId arguments = noArguments)
    {
        mark(Record::Leave, time, state ? std::uint64_t{*state} + 1 : 0, arguments);
    }
    // An enter, a leave or an instant, as SourceWriter::codes will say.
    void coded(Time time, std::int64_t code, ArgumentsId arguments = noArguments)
    {
        mark(Record::Coded, time, zigzag(code) & maxPayload, arguments);
    }
    // A whole state. Without an end it is unfinished; with one before its begin, its length is 0. Both are reported.
    void state(Time begin, std::optional<Time> end, NameId state, ArgumentsId arguments = noArguments)
    {
        m_hasWholeStates = true;
        if (end && *end >= begin) {
            write(Record::State, begin, state, arguments, *end - begin);
            m_extent.add(*end);
        } else {
            write(end ? Record::Repaired : Record::Unfinished, begin, state, arguments);
        }
    }
    // Further arguments for the state that was entered last and is still open, if any.
    void annotate(ArgumentsId arguments);
    void instant(Time time, NameId instant, ArgumentsId arguments = noArguments);

    void send(Time time, const MessageEnd &end);
    // At its completion.
    void receive(Time time, const MessageEnd &end);
    void postReceive(Time time, std::uint64_t request);
    // Of any other non-blocking operation, such as a collective.
    void startRequest(Time time, std::uint64_t request);
    // Of that, or of a send.
    void completeRequest(Time time, std::uint64_t request);
    void cancelRequest(std::uint64_t request);
    [[nodiscard]] bool hasRequest(std::uint64_t request) const { return m_requests.contains(request); }
    // For a request of this lane that another of its process completes.
    void handOverRequest(std::uint64_t request, LaneWriter &to) { to.m_requests.insert(m_requests.extract(request)); }
    // A message whose ends the file has matched; `end` needs no peer. It writes to both lanes, so neither is foreign.
    void message(Time time, LaneWriter &to, Time receiveTime, const MessageEnd &end);
    // A message that only this lane recorded, such as a put or a get. `here` and `there` are the times of its end on
    // this lane and on `other`.
    void transfer(const LaneWriter &other, bool isOutgoing, Time here, Time there, std::optional<std::int64_t> bytes);

    void collective(const CollectiveCall &call);

    // Any other event, so that the lane and the run last until then.
    void touch(Time time) { m_extent.add(time); }

    // Asks the processor for what writing a state needs.
    [[gnu::always_inline]] void prefetch() const
    {
        __builtin_prefetch(&m_events, 1);
        __builtin_prefetch(&m_time, 1);
        __builtin_prefetch(&m_hasWholeStates, 1);
    }

    // These may be set until the builder finishes. A lane that holds nothing is dropped, unless it is kept.
    std::string name;
    LaneKind kind = LaneKind::Thread;
    std::int64_t order = 0; // a process's lanes are sorted by kind, this, and name
    bool isKeptEmpty = false;
    const LaneWriter *thread = nullptr; // of a Sampled or Kernel lane; it is kept even if empty
    const RawProcess *process;
    bool isForeign = false; // see TraceBuilder::exchange()
    std::vector<CallNote> callNotes;

    // Its place among all lane writers, which may differ from one load to the next.
    [[nodiscard]] std::uint32_t number() const { return m_number; }
    [[nodiscard]] const SourceWriter &source() const { return *m_source; }
    [[nodiscard]] TimeExtent extent() const { return m_extent; }

    // For the builder.
    [[nodiscard]] Requests sealRequests(ColumnWriter &writer, Time shift);
    // After a snapshot, whose `running` states are entered again.
    void resume(std::span<const NameId> running);

private:
    friend class Arranger;
    friend class CollectiveMatcher;
    friend class FlowLinker;
    friend class LaneSealer;
    friend class MessageMatcher;
    friend class SkeletonSharer;

    enum class Record : std::uint8_t { Enter, Leave, Coded, State, Unfinished, Repaired, Annotation, Instant };
    static constexpr unsigned payloadShift = 4; // below it: the record's type, and whether arguments follow
    static constexpr std::uint64_t hasArguments = 8;
    static constexpr std::uint64_t maxPayload = ~std::uint64_t{0} >> payloadShift;

    struct Request
    {
        Time posted = 0;
        std::uint64_t sequence = 0; // among the lane's sends, or among its receives and posts
        bool isSend = false;
    };

    struct Transfer
    {
        const LaneWriter *other = nullptr;
        Time here = 0;
        Time there = 0;
        std::optional<std::int64_t> bytes;
        bool isOutgoing = false;
    };

    // As the logs have them, so that what a snapshot leaves unmatched can be put back.
    struct LoggedEnd
    {
        std::uint32_t peer = 0;
        RawDetail detail;
        std::int64_t tag = -1;
        std::int64_t bytes = -1;
    };
    struct LoggedCall
    {
        Time begin = 0;
        Time end = 0;
        std::int64_t bytesSent = -1;
        std::int64_t bytesReceived = -1;
        CommunicatorId communicator = 0;
        std::uint32_t name = 0; // + 1
        std::uint32_t root = 0;
        CollectiveKind kind = CollectiveKind::Other;
    };

    [[nodiscard]] static LoggedEnd logged(const MessageEnd &end);
    void logSend(Time time, const LoggedEnd &end);
    void logReceive(Time time, const LoggedEnd &end, const Request &post);
    void logCollective(const LoggedCall &call);

    // A message from this lane whose both ends are known.
    void link(Time time, LaneWriter &to, Time receiveTime, std::optional<std::int64_t> bytes, RawDetail detail,
              std::optional<std::int64_t> tag = {});
    [[nodiscard]] bool holdsAnything() const;
    void logCompletion(const Request &request, Time time);

    template <typename... More>
    void write(Record record, Time time, std::uint64_t payload, ArgumentsId arguments, More... more)
    {
        const std::uint64_t head = (payload << payloadShift) | static_cast<std::uint64_t>(record);
        const std::uint64_t step = zigzag(time, m_time);
        m_time = time;
        m_extent.add(time);
        if (arguments == noArguments) {
            m_events.append(head, step, more...);
            return;
        }
        const auto id = static_cast<std::int64_t>(arguments);
        m_events.append(head | hasArguments, step, more..., zigzag(id, m_arguments));
        m_arguments = id;
    }

    void mark(Record record, Time time, std::uint64_t payload, ArgumentsId arguments)
    {
        m_areMarksOrdered = m_areMarksOrdered && time >= m_markTime;
        m_markTime = time;
        write(record, time, payload, arguments);
    }

    RecordLog m_events;
    Time m_time = 0;
    std::int64_t m_arguments = 0;
    TimeExtent m_extent;
    Time m_markTime = std::numeric_limits<Time>::min();
    bool m_areMarksOrdered = true;
    bool m_hasWholeStates = false;

    RecordLog m_sends;
    RecordLog m_receives;
    RecordLog m_links;
    RecordLog m_collectives;
    RecordLog m_completions;
    Time m_sendTime = 0;
    Time m_receiveTime = 0;
    Time m_linkTime = 0;
    Time m_collectiveTime = 0;
    Time m_completionTime = 0;
    std::uint64_t m_posts = 0;
    absl::flat_hash_map<std::uint64_t, Request> m_requests;
    std::vector<std::uint64_t> m_cancelledSends;
    std::vector<Transfer> m_transfers;
    bool m_isLinkedTo = false;

    SourceWriter *m_source;
    std::uint32_t m_number;     // among all lane writers
    std::uint32_t m_holder = 0; // the rank that has its events
};

} // namespace wideshot
