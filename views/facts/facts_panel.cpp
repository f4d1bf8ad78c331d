#include "views/facts/facts_panel.h"

#include "model/analysis/fact_table.h"
#include "views/common/viewport.h"

namespace wideshot {

FactsPanel::FactsPanel(Viewport &viewport) : TablePanel(viewport, tr("Facts")) {}

TablePanel::Query FactsPanel::query(const Scope &scope)
{
    return [trace = viewport().state().trace, lanes = scope.lanes](const std::stop_token &) {
        return TableContent{factTable(trace, lanes)};
    };
}

QString FactsPanel::captionOf(const Scope &) const
{
    return tr("What the files say about the run and its lanes");
}

QString FactsPanel::emptyReason() const
{
    return tr("The files say nothing about these lanes.");
}

bool FactsPanel::canLead(const TableRow &row) const
{
    return row.subject.lane && viewport().trace().hasTimeAxis();
}

void FactsPanel::lead(const TableRow &row, Lead how)
{
    if (how != Lead::Reveal || !canLead(row))
        return;
    viewport().revealTime(viewport().state().visible.begin, sinceShown().lane(row.subject.lane));
    viewport().setHover({});
}

} // namespace wideshot
