#include "model/analysis/event_table.h"

#include "model/analysis/lazy_table.h"
#include "model/messages.h"
#include "model/states.h"

namespace wideshot {
namespace {

// What only some kinds of event have.
struct Details
{
    std::optional<Time> duration;
    std::optional<std::int64_t> depth;
    std::optional<std::string_view> peer;
    std::optional<std::int64_t> bytes;
    std::optional<std::int64_t> tag;
    std::optional<double> value;
};

std::vector<TableColumn> eventColumns(const Trace &trace)
{
    const bool lacksMessages = trace.messageCount == 0;
    return {{"index", "Index", "The event's number in time order, from 0.", CellType::Id},
            {"time_s", "Time", "The time from the run's start.", CellType::Moment},
            laneColumn("The lane that it happened on, or the owner of the counter."),
            rankColumn(trace),
            {"kind", "Kind", "Enter, leave, instant, send, receive or sample.", CellType::Name},
            {"name", "Name", "The name of the state, instant, flow or counter.", CellType::Name},
            {"duration_s", "Duration", "The length of the state, or the time from send to receive.", CellType::Seconds},
            {"depth", "Depth", "How many states are around the state.", CellType::Id},
            {"peer", "Peer", "The lane at the message's other end.", CellType::Name, lacksMessages},
            {"bytes", "Size", "The size of the message.", CellType::Bytes, lacksMessages},
            {"tag", "Tag", "The tag of the message.", CellType::Id, lacksMessages},
            {"value", "Value", "The value of the sample, in the counter's unit.", CellType::Number,
             trace.sampleCount == 0}};
}

Details stateDetails(const Trace &trace, const Event &event, RowSubject &subject)
{
    const State state = stateOfEvent(trace, event.owner, event.position);
    subject.name = state.name;
    subject.path = state.path;
    return {.duration = state.duration(), .depth = state.depth};
}

Details messageDetails(const Trace &trace, const Event &event, RowSubject &subject)
{
    const bool isSend = event.kind == EventKind::Send;
    const Message sent =
        isSend ? message(trace, event.owner, event.position) : receivedMessage(trace, event.owner, event.position);
    subject.name = sent.detail.name;
    return {.duration = sent.receiveTime - sent.sendTime,
            .peer = trace.lanes[isSend ? sent.to : sent.from].label,
            .bytes = sent.bytes,
            .tag = sent.tag};
}

// Also completes the subject.
Details detailsOf(const Trace &trace, const Event &event, RowSubject &subject)
{
    switch (event.kind) {
    case EventKind::Enter:
    case EventKind::Leave:
        return stateDetails(trace, event, subject);
    case EventKind::Send:
    case EventKind::Receive:
        return messageDetails(trace, event, subject);
    case EventKind::Instant:
        subject.name = static_cast<NameId>(trace.lanes[event.owner].instants.names[event.position]);
        break;
    case EventKind::Sample:
        subject.counter = event.owner;
        return {.value = trace.counters[event.owner].value(event.position)};
    }
    return {};
}

void writeRow(const Trace &trace, std::uint64_t number, const Event &event, RowWriter &writer)
{
    RowSubject subject{.lane = event.lane, .event = event};
    const Details details = detailsOf(trace, event, subject);
    writer.count(number);
    writer.integer(event.time);
    if (event.lane)
        writer.lane(trace, *event.lane);
    else
        writer.owner(trace, trace.counters[event.owner]);
    writer.text(eventKindName(event.kind));
    if (subject.name || subject.counter)
        writer.text(eventName(trace, event));
    else
        writer.text(std::nullopt);
    writer.integer(details.duration);
    writer.integer(details.depth);
    writer.text(details.peer);
    writer.integer(details.bytes);
    writer.integer(details.tag);
    writer.number(details.value);
    writer.finish(subject);
}

} // namespace

std::shared_ptr<const Table> eventTable(std::shared_ptr<const Trace> trace, std::shared_ptr<const EventIndex> index,
                                        TimeRange range)
{
    const std::uint64_t offset = index->firstAt(range.begin);
    const std::uint64_t rowCount = range.isEmpty() ? 0 : index->firstAt(range.end) - offset;
    std::vector<TableColumn> columns = eventColumns(*trace);
    return lazyTable(
        std::move(columns), rowCount,
        [trace = std::move(trace), index = std::move(index), offset](auto first, auto last, RowWriter &writer) {
            std::uint64_t number = offset + first;
            for (const Event &event : index->read(number, last - first))
                writeRow(*trace, number++, event, writer);
        });
}

} // namespace wideshot
