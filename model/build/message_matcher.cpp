#include "model/build/message_matcher.h"

#include "model/build/sorting.h"
#include "model/messages.h"

#include <oneapi/tbb/parallel_for.h>

#include <tuple>

namespace wideshot {

namespace {

constexpr ProblemKind unmatchedSend{"unmatched_send", "A send has no recorded receive, so it has no arrow."};
constexpr ProblemKind unmatchedReceive{"unmatched_receive", "A receive has no recorded send, so it has no arrow."};

// Some programs keep a receive posted for all of their run.
constexpr Time longestHold = 1'000'000'000;

} // namespace

class MessageMatcher
{
public:
    MessageMatcher(RawRun &run, const Arrangement &arrangement, const Trace &trace)
        : m_run(run), m_arrangement(arrangement), m_trace(trace), m_messages(trace.lanes.size()),
          m_peers(trace.lanes.size()), m_inboxes(trace.processes.size())
    {
    }

    RawMessages match(const std::stop_token &stop)
    {
        const auto laneCount = static_cast<LaneId>(m_trace.lanes.size());
        tbb::parallel_for(LaneId{0}, laneCount, [&](LaneId lane) { readSends(lane); });
        for (LaneId lane = 0; lane < laneCount; ++lane) {
            for (std::size_t index = 0; index < m_peers[lane].size(); ++index) {
                if (const auto peer = m_arrangement.processesByNumber[m_peers[lane][index]])
                    m_inboxes[*peer].push_back({m_trace.lanes[lane].process, &m_messages[lane][index]});
            }
        }
        tbb::parallel_for(ProcessId{0}, static_cast<ProcessId>(m_inboxes.size()), [&](ProcessId process) {
            throwIfStopped(stop);
            matchInbox(process);
        });
        tbb::parallel_for(LaneId{0}, laneCount, [&](LaneId lane) {
            throwIfStopped(stop);
            finishLane(lane);
        });
        return std::move(m_messages);
    }

private:
    // Sender, communicator and tag: within one, messages keep their order.
    using Channel = std::tuple<std::optional<ProcessId>, std::uint32_t, std::int64_t>;

    struct Incoming
    {
        ProcessId from = 0;
        RawMessage *message = nullptr;

        [[nodiscard]] Channel channel() const { return {from, message->detail.bits, message->tag}; }
    };

    struct Receive
    {
        Channel channel;
        Time posted = 0;
        Time time = 0;
        std::uint64_t sequence = 0;
        std::int64_t bytes = 0;
        LaneId lane = 0;
        std::uint32_t peer = 0; // as logged
    };

    void readSends(LaneId id)
    {
        LaneWriter &lane = *m_arrangement.lanes[id];
        std::ranges::sort(lane.m_cancelledSends);
        m_messages[id].reserve(lane.m_sends.size() + lane.m_links.size());
        m_peers[id].reserve(lane.m_sends.size());
        Time time = lane.source().base;
        std::uint64_t sequence = 0;
        lane.m_sends.drain([&](RecordLog::Reader &reader) {
            time = unzigzag(reader.next(), time);
            RawMessage message{time};
            const std::uint32_t peer = reader.nextId();
            message.detail.bits = reader.nextId();
            message.tag = reader.nextAmount();
            message.bytes = reader.nextAmount();
            if (std::ranges::binary_search(lane.m_cancelledSends, sequence++))
                return;
            m_messages[id].push_back(message);
            m_peers[id].push_back(peer);
        });
    }

    [[nodiscard]] std::vector<Receive> readReceives(ProcessId process) const
    {
        std::vector<Receive> receives;
        for (const LaneId id : m_trace.processes[process].lanes()) {
            LaneWriter &lane = *m_arrangement.lanes[id];
            if (receives.empty())
                receives.reserve(lane.m_receives.size());
            Time time = lane.source().base;
            lane.m_receives.drain([&](RecordLog::Reader &reader) {
                time = unzigzag(reader.next(), time);
                Receive receive{.time = time, .lane = id, .peer = reader.nextId()};
                receive.channel =
                    Channel{m_arrangement.processesByNumber[receive.peer], reader.nextId(), reader.nextAmount()};
                receive.bytes = reader.nextAmount();
                receive.posted = unzigzag(reader.next(), time);
                receive.sequence = reader.next();
                receives.push_back(receive);
            });
        }
        sortStably(receives, [](const Receive &each) { return std::tuple(each.posted, each.lane, each.sequence); });
        return receives;
    }

    // When the earliest receive that the process still waits for was posted.
    [[nodiscard]] Time firstOpenPost(ProcessId process) const
    {
        Time first = std::numeric_limits<Time>::max();
        for (const LaneId id : m_trace.processes[process].lanes()) {
            const LaneWriter &lane = *m_arrangement.lanes[id];
            for (const auto &[number, request] : lane.m_requests)
                first = request.isSend ? first : std::min(first, request.posted + lane.source().base);
        }
        return first;
    }

    // A receive that was posted before this one may yet turn out to be of its channel, and then comes first.
    [[nodiscard]] bool mustWait(const Receive &receive, Time openPost) const
    {
        const LaneWriter &lane = *m_arrangement.lanes[receive.lane];
        return receive.posted >= openPost && lane.extent().last + lane.source().base - receive.time < longestHold;
    }

    void putBack(const Receive &receive) const
    {
        LaneWriter &lane = *m_arrangement.lanes[receive.lane];
        const auto &[from, detail, tag] = receive.channel;
        lane.logReceive(receive.time - lane.source().base, {receive.peer, {detail}, tag, receive.bytes},
                        {receive.posted - lane.source().base, receive.sequence});
    }

    void matchInbox(ProcessId process)
    {
        std::vector<Incoming> inbox = std::move(m_inboxes[process]);
        sortStably(inbox, [](const Incoming &each) { return std::pair(each.from, each.message->sendTime); });
        // Each channel's sends as a list: built backwards, so that the earliest is its head.
        constexpr std::size_t none = std::numeric_limits<std::size_t>::max();
        absl::flat_hash_map<Channel, std::size_t> heads;
        std::vector<std::size_t> next(inbox.size());
        for (std::size_t index = inbox.size(); index-- > 0;)
            next[index] = std::exchange(heads.try_emplace(inbox[index].channel(), none).first->second, index);

        absl::flat_hash_map<LaneId, LaneProblem> leftovers;
        const Time openPost = m_run.isGrowing ? firstOpenPost(process) : std::numeric_limits<Time>::max();
        for (const Receive &receive : readReceives(process)) {
            const auto head = heads.find(receive.channel);
            if (head != heads.end() && mustWait(receive, openPost))
                head->second = none;
            if (head == heads.end() || head->second == none) {
                if (m_run.isGrowing && receive.peer != 0) {
                    putBack(receive);
                    continue;
                }
                const Time base = m_arrangement.lanes[receive.lane]->source().base;
                leftovers.try_emplace(receive.lane, unmatchedReceive).first->second.add(receive.time - base);
                continue;
            }
            RawMessage &message = *inbox[std::exchange(head->second, next[head->second])].message;
            message.to = receive.lane;
            message.receiveTime = receive.time;
            message.postLead = receive.time - receive.posted;
            if (message.bytes == unknownInColumn)
                message.bytes = receive.bytes;
        }
        for (auto &[lane, problem] : leftovers) {
            if (!m_arrangement.lanes[lane]->source().endsInFlight)
                problem.flush(m_run.problems, *m_arrangement.lanes[lane], m_trace);
        }
    }

    void finishLane(LaneId id)
    {
        LaneWriter &lane = *m_arrangement.lanes[id];
        std::vector<RawMessage> &messages = m_messages[id];
        LaneProblem leftovers(unmatchedSend);
        const std::vector<std::uint32_t> peers = std::move(m_peers[id]);
        for (std::size_t index = 0; index < messages.size(); ++index) {
            const RawMessage &message = messages[index];
            if (message.to != RawMessage::unmatched)
                continue;
            const Time time = message.sendTime - lane.source().base;
            if (m_run.isGrowing && peers[index] != 0)
                lane.logSend(time, {peers[index], message.detail, message.tag, message.bytes});
            else
                leftovers.add(time);
        }
        std::erase_if(messages, [](const RawMessage &message) { return message.to == RawMessage::unmatched; });
        if (!lane.source().endsInFlight)
            leftovers.flush(m_run.problems, lane, m_trace);

        const auto matched = std::ssize(messages);
        Time time = 0;
        lane.m_links.drain([&](RecordLog::Reader &reader) {
            time = unzigzag(reader.next(), time);
            const LaneId to = m_arrangement.lanesByNumber[reader.next()].value_or(id);
            const Time receiveTime = unzigzag(reader.next(), time) + m_arrangement.lanes[to]->source().base;
            messages.push_back({time + lane.source().base,
                                receiveTime,
                                0,
                                reader.nextAmount(),
                                unknownInColumn,
                                to,
                                {reader.nextId()}});
        });
        // Links come in no fixed order, so all that they hold decides it.
        std::sort(messages.begin() + matched, messages.end(), [&](const RawMessage &a, const RawMessage &b) {
            return a.sendTime != b.sendTime ? a.sendTime < b.sendTime : tieBreaker(a) < tieBreaker(b);
        });
        sortStably(messages, &RawMessage::sendTime);
    }

    [[nodiscard]] std::tuple<Time, LaneId, std::int64_t, RawDetail::Kind, NameId>
    tieBreaker(const RawMessage &link) const
    {
        const RawDetail::Kind kind = link.detail.kind();
        const NameId name = kind == RawDetail::None ? link.detail.id() : m_arrangement.names[link.detail.id()];
        return {link.receiveTime, link.to, link.bytes, kind, name};
    }

    RawRun &m_run;
    const Arrangement &m_arrangement;
    const Trace &m_trace;
    RawMessages m_messages;
    std::vector<std::vector<std::uint32_t>> m_peers; // of each lane's sends, as logged
    std::vector<std::vector<Incoming>> m_inboxes;    // by process
};

RawMessages matchMessages(RawRun &run, const Arrangement &arrangement, const Trace &trace, const std::stop_token &stop)
{
    return MessageMatcher(run, arrangement, trace).match(stop);
}

} // namespace wideshot
