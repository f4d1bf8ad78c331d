#include "model/build/message_matcher.h"

#include "model/build/message_packer.h"
#include "model/build/parallel_work.h"
#include "model/build/sorting.h"
#include "model/messages.h"

#include <absl/container/flat_hash_set.h>

#include <numeric>
#include <tuple>

namespace wideshot {

namespace {

constexpr ProblemKind unmatchedSend{"unmatched_send", "A send has no recorded receive, so it has no arrow."};
constexpr ProblemKind unmatchedReceive{"unmatched_receive", "A receive has no recorded send, so it has no arrow."};

// Some programs keep a receive posted for all of their run.
constexpr Time longestHold = 1'000'000'000;

} // namespace

// Each lane tells its peers of its sends, each process answers with the receives that they match, and the lane then
// reads its sends again beside the answers.
class MessageMatcher
{
public:
    MessageMatcher(RawRun &run, Arrangement &arrangement, Trace &trace, std::stop_token stop)
        : m_run(run), m_arrangement(arrangement), m_trace(trace), m_stop(std::move(stop)),
          m_notices(run.logs->pages(), trace.processes.size()), m_receives(run.logs->pages(), trace.processes.size()),
          m_answers(run.logs->pages(), trace.lanes.size()), m_links(run.logs->pages(), trace.lanes.size()),
          m_packer(run, arrangement, trace)
    {
    }

    void match()
    {
        Exchange &exchange = *m_run.exchange;
        const auto holderOfProcess = [&](ProcessId process) { return m_arrangement.processHolders[process]; };
        const auto holderOfLane = [&](LaneId lane) { return m_arrangement.laneHolders[lane]; };
        forEachInParallel(m_trace.lanes.size(), m_stop, [&](LaneId lane) { postEnds(lane); });
        m_notices.deliver(exchange, holderOfProcess);
        m_receives.deliver(exchange, holderOfProcess);
        m_links.deliver(exchange, holderOfLane);

        forEachInParallel(m_trace.processes.size(), m_stop, [&](ProcessId process) {
            if (holderOfProcess(process) == exchange.rank())
                matchInbox(process);
        });
        m_answers.deliver(exchange, holderOfLane);
        numberDetails();

        forEachInParallel(m_arrangement.ownLanes, m_stop, [&](LaneId lane) { finishLane(lane); });
        m_packer.packReceives(m_stop);
    }

private:
    // Sender, communicator and tag: within one, messages keep their order.
    using Channel = std::tuple<ProcessId, std::uint32_t, std::int64_t>;
    using Index = std::uint32_t;
    static constexpr Index none = std::numeric_limits<Index>::max();

    // Of a send, to the process that it is for.
    struct Notice
    {
        Time time = 0;
        std::int64_t tag = 0;
        RawDetail detail;
        ProcessId from = 0; // its parcel tells

        [[nodiscard]] static auto fieldsOf(auto &it) { return std::tie(it.time, it.tag, it.detail.bits); }
    };

    struct Receive
    {
        Time time = 0;
        Time posted = 0;
        std::uint64_t sequence = 0;
        std::int64_t bytes = 0;
        std::int64_t tag = 0;
        RawDetail detail;
        ProcessId from = none;
        LaneId lane = 0;
        std::uint32_t loggedPeer = 0;

        [[nodiscard]] static auto fieldsOf(auto &it)
        {
            return std::tie(it.time, it.posted, it.sequence, it.bytes, it.tag, it.detail.bits, it.from, it.lane);
        }
    };

    // To a notice.
    struct Answer
    {
        Time receiveTime = 0;
        Time postLead = 0;
        std::int64_t bytes = 0;
        LaneId to = RawMessage::unmatched;

        [[nodiscard]] static auto fieldsOf(auto &it) { return std::tie(it.receiveTime, it.postLead, it.bytes, it.to); }
    };

    // A process's notices, in the order of their parcels.
    struct Inbox
    {
        std::vector<Parcel> parcels;
        absl::flat_hash_map<Channel, Index> heads; // each channel's earliest that is not matched
        std::vector<Index> next;                   // of the same channel
    };

    // Calls visit(time, end) for those that were not cancelled.
    template <typename Visit>
    static void forEachSend(LaneWriter &lane, Visit &&visit)
    {
        Time time = lane.source().base;
        std::uint64_t sequence = 0;
        lane.m_sends.forEach([&](RecordLog::Reader &reader) {
            time = unzigzag(reader.next(), time);
            const LaneWriter::LoggedEnd end{
                reader.nextId(), {reader.nextId()}, reader.nextAmount(), reader.nextAmount()};
            if (!std::ranges::binary_search(lane.m_cancelledSends, sequence++))
                visit(time, end);
        });
    }

    template <typename Visit>
    void drainReceives(LaneId id, Visit &&visit) const
    {
        LaneWriter &lane = *m_arrangement.lanes[id];
        Time time = lane.source().base;
        lane.m_receives.drain([&](RecordLog::Reader &reader) {
            time = unzigzag(reader.next(), time);
            Receive receive{.time = time, .lane = id, .loggedPeer = reader.nextId()};
            receive.from = m_arrangement.processesByNumber[receive.loggedPeer].value_or(none);
            receive.detail = m_arrangement.finalOf({reader.nextId()});
            receive.tag = reader.nextAmount();
            receive.bytes = reader.nextAmount();
            receive.posted = unzigzag(reader.next(), time);
            receive.sequence = reader.next();
            visit(receive);
        });
    }

    void postEnds(LaneId id)
    {
        LaneWriter &lane = *m_arrangement.lanes[id];
        std::ranges::sort(lane.m_cancelledSends);
        Mail<Notice>::Sender notices(m_notices, id);
        forEachSend(lane, [&](Time time, const LaneWriter::LoggedEnd &end) {
            if (const auto peer = m_arrangement.processesByNumber[end.peer])
                notices.post(*peer, {time, end.tag, m_arrangement.finalOf(end.detail)});
        });
        if (const ProcessId process = m_trace.lanes[id].process;
            m_arrangement.processHolders[process] != m_run.exchange->rank()) {
            Mail<Receive>::Sender receives(m_receives, id);
            drainReceives(id, [&](const Receive &receive) { receives.post(process, receive); });
        }
        postLinks(id);
    }

    // What another lane has fetched from this one may have been recorded on another rank.
    void postLinks(LaneId id)
    {
        LaneWriter &lane = *m_arrangement.lanes[id];
        Mail<RawMessage>::Sender links(m_links, id);
        absl::flat_hash_set<std::uint32_t> &details = m_details.local();
        Time time = 0;
        lane.m_links.drain([&](RecordLog::Reader &reader) {
            time = unzigzag(reader.next(), time);
            RawMessage link{.sendTime = time + lane.source().base};
            link.to = m_arrangement.lanesByNumber[reader.next()].value_or(id);
            link.receiveTime = unzigzag(reader.next(), time) + m_arrangement.lanes[link.to]->source().base;
            link.bytes = reader.nextAmount();
            link.detail = m_arrangement.finalOf({reader.nextId()});
            link.tag = reader.nextAmount();
            details.insert(link.detail.bits);
            links.post(id, link);
        });
    }

    [[nodiscard]] Inbox readInbox(ProcessId process)
    {
        Mail<Notice>::Contents contents = m_notices.take(process);
        std::vector<Notice> &notices = contents.rows;
        for (auto notice = notices.begin(); const Parcel &parcel : contents.parcels) {
            for (std::size_t left = parcel.count; left > 0; --left)
                (notice++)->from = m_trace.lanes[parcel.from].process;
        }
        std::vector<Index> order(notices.size());
        std::iota(order.begin(), order.end(), 0);
        sortStably(order, [&](Index index) { return std::pair(notices[index].from, notices[index].time); });

        Inbox inbox{std::move(contents.parcels), {}, std::vector<Index>(notices.size())};
        for (const Index index : order | std::views::reverse) {
            const Channel channel{notices[index].from, notices[index].detail.bits, notices[index].tag};
            inbox.next[index] = std::exchange(inbox.heads.try_emplace(channel, none).first->second, index);
        }
        return inbox;
    }

    [[nodiscard]] std::vector<Receive> readReceives(ProcessId process)
    {
        std::vector<Receive> receives = m_receives.take(process).rows;
        std::size_t count = receives.size();
        for (const LaneId id : m_trace.processes[process].lanes())
            count += m_arrangement.lanes[id]->m_receives.size();
        receives.reserve(count);
        for (const LaneId id : m_trace.processes[process].lanes())
            drainReceives(id, [&](const Receive &receive) { receives.push_back(receive); });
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
        lane.logReceive(receive.time - lane.source().base,
                        {receive.loggedPeer, m_arrangement.loggedOf(receive.detail), receive.tag, receive.bytes},
                        {receive.posted - lane.source().base, receive.sequence});
    }

    void matchInbox(ProcessId process)
    {
        Inbox inbox = readInbox(process);
        const std::vector<Receive> receives = readReceives(process);
        std::vector<Index> matches(inbox.next.size(), none);
        absl::flat_hash_set<std::uint32_t> &details = m_details.local();
        absl::flat_hash_map<LaneId, LaneProblem> leftovers;
        const Time openPost = m_run.isGrowing ? firstOpenPost(process) : std::numeric_limits<Time>::max();
        for (Index index = 0; index < receives.size(); ++index) {
            const Receive &receive = receives[index];
            const auto head = inbox.heads.find(Channel{receive.from, receive.detail.bits, receive.tag});
            if (head != inbox.heads.end() && mustWait(receive, openPost))
                head->second = none;
            if (head != inbox.heads.end() && head->second != none) {
                matches[std::exchange(head->second, inbox.next[head->second])] = index;
                details.insert(receive.detail.bits);
            } else if (m_run.isGrowing && receive.loggedPeer != 0) {
                putBack(receive);
            } else {
                const Time base = m_arrangement.lanes[receive.lane]->source().base;
                leftovers.try_emplace(receive.lane, unmatchedReceive).first->second.add(receive.time - base);
            }
        }
        for (auto &[lane, problem] : leftovers) {
            if (!m_arrangement.lanes[lane]->source().endsInFlight)
                problem.flush(m_run.problems, *m_arrangement.lanes[lane], m_trace);
        }

        Mail<Answer>::Sender answers(m_answers, process);
        for (auto match = matches.begin(); const Parcel &parcel : inbox.parcels) {
            for (std::size_t left = parcel.count; left > 0; --left, ++match)
                answers.post(parcel.from, *match == none ? Answer() : answerOf(receives[*match]));
        }
    }

    static Answer answerOf(const Receive &receive)
    {
        return {receive.time, receive.time - receive.posted, receive.bytes, receive.lane};
    }

    // Those of earlier snapshots keep their places.
    void numberDetails()
    {
        absl::flat_hash_set<std::uint32_t> used;
        for (const auto &ofThread : m_details)
            used.insert(ofThread.begin(), ofThread.end());
        m_run.exchange->unite([&] { return packed(std::vector(used.begin(), used.end())); },
                              [&](std::string_view bytes) {
                                  for (const auto bits : FieldUnpacker(bytes).next<std::vector<std::uint32_t>>())
                                      used.insert(bits);
                              });
        for (const RawDetail detail : m_arrangement.details)
            used.erase(detail.bits);
        std::vector<std::uint32_t> added(used.begin(), used.end());
        std::ranges::sort(added);
        for (const std::uint32_t bits : added)
            m_arrangement.details.push_back({bits});
        for (const RawDetail detail : m_arrangement.details) {
            m_detailPlaces.emplace(detail.bits, m_trace.messageDetails.size());
            m_trace.messageDetails.push_back(detail.resolved());
        }
    }

    [[nodiscard]] std::vector<RawMessage> matchedSends(LaneId id)
    {
        const Mail<Answer>::Contents answers = m_answers.take(id);
        absl::flat_hash_map<ProcessId, const Answer *> nextAnswers;
        for (const Answer *first = answers.rows.data(); const Parcel &parcel : answers.parcels)
            nextAnswers[parcel.from] = std::exchange(first, first + parcel.count);

        LaneWriter &lane = *m_arrangement.lanes[id];
        std::vector<RawMessage> messages;
        messages.reserve(answers.rows.size());
        std::vector<std::pair<Time, LaneWriter::LoggedEnd>> waiting;
        LaneProblem leftovers(unmatchedSend);
        forEachSend(lane, [&](Time time, const LaneWriter::LoggedEnd &end) {
            const auto peer = m_arrangement.processesByNumber[end.peer];
            const Answer answer = peer ? *nextAnswers[*peer]++ : Answer();
            if (answer.to != RawMessage::unmatched) {
                messages.push_back({time, answer.receiveTime, answer.postLead,
                                    end.bytes == unknownInColumn ? answer.bytes : end.bytes, end.tag, answer.to,
                                    m_arrangement.finalOf(end.detail)});
            } else if (m_run.isGrowing && end.peer != 0) {
                waiting.emplace_back(time - lane.source().base, end);
            } else {
                leftovers.add(time - lane.source().base);
            }
        });
        lane.m_sends.clear();
        for (const auto &[time, end] : waiting)
            lane.logSend(time, end);
        if (!lane.source().endsInFlight)
            leftovers.flush(m_run.problems, lane, m_trace);
        return messages;
    }

    void finishLane(LaneId id)
    {
        std::vector<RawMessage> messages = matchedSends(id);
        std::vector<RawMessage> links = m_links.take(id).rows;
        // Links come in no fixed order, so all that they hold decides it.
        const auto restOf = [](const RawMessage &link) {
            return std::tuple(link.receiveTime, link.to, link.bytes, link.detail.kind(), link.detail.id(), link.tag);
        };
        std::ranges::sort(links, [&](const RawMessage &one, const RawMessage &other) {
            return one.sendTime != other.sendTime ? one.sendTime < other.sendTime : restOf(one) < restOf(other);
        });
        if (messages.empty())
            messages.swap(links);
        messages.insert(messages.end(), links.begin(), links.end());
        for (RawMessage &message : messages)
            message.detail.bits = m_detailPlaces.at(message.detail.bits);
        m_packer.packSends(id, std::move(messages));
    }

    RawRun &m_run;
    Arrangement &m_arrangement;
    Trace &m_trace;
    std::stop_token m_stop;
    Mail<Notice> m_notices;
    Mail<Receive> m_receives; // of the lanes whose process is another rank's
    Mail<Answer> m_answers;
    Mail<RawMessage> m_links;
    MessagePacker m_packer;
    tbb::enumerable_thread_specific<absl::flat_hash_set<std::uint32_t>> m_details;
    absl::flat_hash_map<std::uint32_t, std::uint32_t> m_detailPlaces;
};

void matchMessages(RawRun &run, Arrangement &arrangement, Trace &trace, const std::stop_token &stop)
{
    MessageMatcher(run, arrangement, trace, stop).match();
}

} // namespace wideshot
