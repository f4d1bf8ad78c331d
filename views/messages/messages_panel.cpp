#include "views/messages/messages_panel.h"

#include "model/analysis/message_table.h"
#include "views/common/viewport.h"
#include "views/matrix/matrix_panel.h"
#include "views/matrix/matrix_picture.h"
#include "views/table/table_view.h"

namespace wideshot {

TablePanel::Query MessagesPanel::query(const Scope &scope)
{
    return [trace = viewport().state().trace, scope](const std::stop_token &stop) {
        return TableContent{messageTable(trace, scope, nullptr, stop), "bytes"};
    };
}

QString MessagesPanel::emptyReason() const
{
    return noMessagesText(viewport().trace());
}

bool MessagesPanel::canLead(const TableRow &) const
{
    return viewport().trace().messageCount > 0;
}

void MessagesPanel::lead(const TableRow &row, Lead how)
{
    leadTo(slowestSearch(shownState().trace, shownScope().range, *row.subject.lane, *row.subject.peer), how);
}

void MessagesPanel::followSelection()
{
    if (const auto *selected = std::get_if<Message>(&shownState().selection))
        showPair(selected->from, selected->to);
}

void MessagesPanel::showPair(LaneId from, LaneId to)
{
    view().pager().seek([from, to](const RowSubject &row) { return row.lane == from && row.peer == to; });
}

} // namespace wideshot
