#include "model/build/lane_writer.h"

#include "model/build/source_writer.h"
#include "model/storage.h"

namespace wideshot {

namespace {

RawDetail detailOf(const MessageEnd &end)
{
    return end.communicator ? RawDetail::of(RawDetail::Communicator, *end.communicator) : RawDetail();
}

// 0 for none.
std::uint64_t numberOf(const RawProcess *process)
{
    return process == nullptr ? 0 : std::uint64_t{process->id} + 1;
}

} // namespace

LaneWriter::LaneWriter(PagePool &pages, SourceWriter &source, const RawProcess &owner, std::uint32_t number)
    : process(&owner), m_events(pages), m_sends(pages), m_receives(pages), m_links(pages), m_collectives(pages),
      m_completions(pages), m_source(&source), m_number(number)
{
}

void LaneWriter::annotate(ArgumentsId arguments)
{
    if (arguments != noArguments && m_events.size() > 0)
        write(Record::Annotation, m_time, 0, arguments);
}

void LaneWriter::instant(Time time, NameId instant, ArgumentsId arguments)
{
    write(Record::Instant, time, instant, arguments);
}

void LaneWriter::send(Time time, const MessageEnd &end)
{
    if (end.request)
        m_requests[*end.request] = {time, m_sends.size(), true};
    m_sends.append(zigzag(time, m_sendTime), numberOf(end.peer), detailOf(end).bits, orUnknown(end.tag),
                   orUnknown(end.bytes));
    m_sendTime = time;
    m_extent.add(time);
}

void LaneWriter::receive(Time time, const MessageEnd &end)
{
    Request post{time, m_posts++};
    if (const auto found = end.request ? m_requests.find(*end.request) : m_requests.end();
        found != m_requests.end() && !found->second.isSend) {
        post = found->second;
        m_requests.erase(found);
        logCompletion(post, time);
    }
    m_receives.append(zigzag(time, m_receiveTime), numberOf(end.peer), detailOf(end).bits, orUnknown(end.tag),
                      orUnknown(end.bytes), zigzag(post.posted, time), post.sequence);
    m_receiveTime = time;
    m_extent.add(time);
}

void LaneWriter::postReceive(Time time, std::uint64_t request)
{
    m_requests[request] = {time, m_posts++, false};
    m_extent.add(time);
}

void LaneWriter::startRequest(Time time, std::uint64_t request)
{
    m_requests[request] = {time, 0, false};
    m_extent.add(time);
}

void LaneWriter::completeRequest(Time time, std::uint64_t request)
{
    if (const auto node = m_requests.extract(request))
        logCompletion(node.mapped(), time);
    m_extent.add(time);
}

void LaneWriter::logCompletion(const Request &request, Time time)
{
    m_completions.append(zigzag(time, m_completionTime), zigzag(request.posted, time), request.sequence,
                         request.isSend ? 1U : 0U);
    m_completionTime = time;
}

Requests LaneWriter::sealRequests(ColumnWriter &writer, Time shift)
{
    std::vector<std::pair<Request, Time>> all;
    all.reserve(m_completions.size());
    Time end = 0;
    m_completions.drain([&](RecordLog::Reader &reader) {
        end = unzigzag(reader.next(), end);
        const Request request{unzigzag(reader.next(), end), reader.next(), reader.next() != 0};
        all.emplace_back(request, std::max(end, request.posted));
    });
    std::ranges::sort(all, {}, [](const auto &each) {
        return std::tuple(each.first.posted, each.first.isSend, each.first.sequence, each.second);
    });
    return {packColumn(writer, all, [&](const auto &each) { return each.first.posted + shift; }),
            packColumn(writer, all, [&](const auto &each) { return each.second + shift; }),
            packColumn(writer, all, [](const auto &each) { return each.first.isSend; })};
}

void LaneWriter::cancelRequest(std::uint64_t request)
{
    if (const auto node = m_requests.extract(request); node && node.mapped().isSend)
        m_cancelledSends.push_back(node.mapped().sequence);
}

void LaneWriter::transfer(const LaneWriter &other, bool isOutgoing, Time here, Time there,
                          std::optional<std::int64_t> bytes)
{
    // The other lane may be being written, so it is linked when all writing has ended.
    m_transfers.push_back({&other, here, there, bytes, isOutgoing});
    m_extent.add(here);
    m_extent.add(there);
}

void LaneWriter::link(Time time, LaneWriter &to, Time receiveTime, std::optional<std::int64_t> bytes, RawDetail detail)
{
    m_links.append(zigzag(time, m_linkTime), to.m_number, zigzag(receiveTime, time), orUnknown(bytes), detail.bits);
    m_linkTime = time;
    to.m_isLinkedTo = true;
    if (!detail.isTransfer()) {
        m_extent.add(time);
        to.m_extent.add(receiveTime);
    }
}

void LaneWriter::collective(const CollectiveCall &call)
{
    const Time end = std::max(call.begin, call.end);
    m_collectives.append(zigzag(call.begin, m_collectiveTime), end - call.begin, call.communicator, call.kind,
                         orUnknown(call.name), numberOf(call.root), orUnknown(call.bytesSent),
                         orUnknown(call.bytesReceived));
    m_collectiveTime = call.begin;
    m_extent.merge({call.begin, end});
}

bool LaneWriter::holdsAnything() const
{
    return m_isLinkedTo ||
           m_events.size() + m_sends.size() + m_receives.size() + m_links.size() + m_collectives.size() > 0;
}

} // namespace wideshot
