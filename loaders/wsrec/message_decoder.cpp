#include "loaders/wsrec/message_decoder.h"

namespace wideshot::wsrec {

namespace {

// Of a field that holds its value plus one.
std::optional<std::int64_t> amountIn(std::uint64_t field)
{
    constexpr std::uint64_t mostBytes = std::uint64_t{1} << 48;
    return field != 0 && field <= mostBytes ? std::optional(static_cast<std::int64_t>(field - 1)) : std::nullopt;
}

} // namespace

bool MessageDecoder::take(Time time, Record record, const Fields &fields)
{
    switch (record) {
    case Record::Send:
    case Record::Receive:
        return takeMessage(time, record, fields);
    case Record::Collective:
        return takeCollective(time, fields);
    case Record::PostReceive:
        noteRequest();
        m_lane.postReceive(time, fields.numbers[0]);
        return true;
    case Record::StartRequest:
        noteRequest();
        m_lane.startRequest(time, fields.numbers[0]);
        return true;
    default:
        complete({time, record, fields.numbers[0]});
        return true;
    }
}

const RawProcess *MessageDecoder::peer(std::uint64_t rank)
{
    Job *job = m_definitions.job;
    if (job == nullptr || rank >= job->size)
        return nullptr;
    if (const auto found = job->ranks.find(rank); found != job->ranks.end()) [[likely]]
        return found->second;
    // Ranks say who they are at about the same time. Messages to one that never does must not pile up.
    constexpr Time longestWait = 10'000'000'000;
    return awaitsPeers && m_thread.states.last < job->start + longestWait ? m_roster.awaitedPeer(*job, rank) : nullptr;
}

bool MessageDecoder::takeMessage(Time time, Record record, const Fields &fields)
{
    const auto &[rank, id, tag, bytes, request, unused] = fields.numbers;
    const CommunicatorId *communicator = m_definitions.communicators.find(id);
    if (communicator == nullptr)
        return false;
    const MessageEnd end{peer(rank), *communicator, static_cast<std::uint32_t>(tag), amountIn(bytes),
                         request != 0 ? std::optional(request - 1) : std::nullopt};
    if (record == Record::Send) {
        if (end.request)
            noteRequest();
        m_lane.send(time, end);
    } else if (end.request) {
        complete({time, record, *end.request, end});
    } else {
        m_lane.receive(time, end);
    }
    return true;
}

bool MessageDecoder::takeCollective(Time time, const Fields &fields)
{
    const auto &[id, nameId, root, sent, received, duration] = fields.numbers;
    const CommunicatorId *communicator = m_definitions.communicators.find(id);
    const NameDefinition *name = m_definitions.names.find(nameId);
    if (communicator == nullptr || name == nullptr)
        return false;
    const auto sinceStart = static_cast<std::uint64_t>(std::max<Time>(time - m_start, 0));
    m_lane.collective({time - static_cast<Time>(std::min(duration, sinceStart)), time, *communicator, name->collective,
                       name->id, root != 0 ? peer(root - 1) : nullptr, amountIn(sent), amountIn(received)});
    return true;
}

void MessageDecoder::noteRequest()
{
    if (!std::exchange(m_hasRequested, true)) [[unlikely]]
        m_roster.addRequester(m_thread);
}

void MessageDecoder::complete(const Completion &completion)
{
    if (m_lane.hasRequest(completion.request)) [[likely]]
        write(completion);
    else
        m_foreign.push_back(completion);
}

void MessageDecoder::write(const Completion &completion)
{
    if (completion.record == Record::Receive)
        m_lane.receive(completion.time, completion.end);
    else if (completion.record == Record::CompleteRequest)
        m_lane.completeRequest(completion.time, completion.request);
    else
        m_lane.cancelRequest(completion.request);
}

bool MessageDecoder::settleRequests(bool mayWait)
{
    std::vector<RecordedThread *> &requesters = m_thread.process->requesters;
    for (Completion &completion : std::exchange(m_foreign, {})) {
        const auto starter = std::ranges::find_if(
            requesters, [&](const RecordedThread *each) { return each->states.lane->hasRequest(completion.request); });
        if (starter == requesters.end()) {
            if (mayWait && !std::exchange(completion.hasWaited, true))
                m_foreign.push_back(completion);
            else
                write(completion);
            continue;
        }
        LaneWriter &lane = *(*starter)->states.lane;
        // It is likely to have started the next one too.
        std::iter_swap(starter, requesters.begin());
        if (completion.record == Record::CancelRequest) {
            lane.cancelRequest(completion.request);
        } else {
            lane.handOverRequest(completion.request, m_lane);
            write(completion);
        }
    }
    return !m_foreign.empty();
}

} // namespace wideshot::wsrec
