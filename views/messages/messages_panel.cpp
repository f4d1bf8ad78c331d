#include "views/messages/messages_panel.h"

#include "model/analysis/message_table.h"
#include "views/common/viewport.h"
#include "views/table/table_view.h"

namespace wideshot {
namespace {

Selection slowestMessage(const Trace &trace, TimeRange range, LaneId from, const std::string &receiver)
{
    const auto to = std::ranges::find(trace.lanes, receiver, &Lane::label) - trace.lanes.begin();
    const Sends &sends = trace.lanes[from].sends;
    const auto flightOf = [&](std::size_t position) { return sends.peerTimes[position] - sends.times[position]; };
    std::optional<std::size_t> slowest;
    sends.peers.forEach(sends.times.lowerBound(range.begin), sends.times.lowerBound(range.end),
                        [&](std::size_t position, std::int64_t peer) {
                            if (peer == to && (!slowest || flightOf(position) > flightOf(*slowest)))
                                slowest = position;
                        });
    return slowest ? Selection(message(trace, from, *slowest)) : Selection();
}

} // namespace

TablePanel::Query MessagesPanel::query(const Scope &scope)
{
    return [trace = viewport().state().trace, scope](const std::stop_token &stop) {
        return TableContent{messageTable(trace, scope, nullptr, stop), "bytes"};
    };
}

QString MessagesPanel::emptyReason() const
{
    return viewport().trace().messageCount == 0 ? tr("This run has no messages.")
                                                : tr("No messages were sent in this range.");
}

void MessagesPanel::lead(const TableRow &row, Lead how)
{
    const std::size_t column = *columnOf(view().pager().content().table->columns(), "to");
    leadTo([trace = viewport().state().trace, range = shownScope().range, from = *row.subject.lane,
            to = std::get<std::string>(row.cells[column])](
               const std::stop_token &) { return slowestMessage(*trace, range, from, to); },
           how);
}

} // namespace wideshot
