#include "views/problems/problems_panel.h"

#include "model/analysis/problem_table.h"
#include "views/common/qt_text.h"
#include "views/common/viewport.h"
#include "views/table/table_view.h"

namespace wideshot {

ProblemsPanel::ProblemsPanel(Viewport &viewport) : TablePanel(viewport, tr("Problems")) {}

QString ProblemsPanel::fullTextOf(const TableRow &row) const
{
    return plainText(problemOf(row).message) + u'\n' + plainText(problemOf(row).first);
}

TablePanel::Query ProblemsPanel::query(const Scope &)
{
    return [trace = viewport().state().trace](const std::stop_token &) { return TableContent{problemTable(*trace)}; };
}

QString ProblemsPanel::captionOf(const Scope &) const
{
    return tr("Whole run: what was skipped, repaired or inferred");
}

QString ProblemsPanel::emptyReason() const
{
    return tr("The run was read without problems.");
}

const Problem &ProblemsPanel::problemOf(const TableRow &row) const
{
    // For a moment, the rows on screen may be of a trace that had other problems.
    static const Problem gone;
    const Cell &kind = row.cells[*columnOf(view().pager().content().table->columns(), "kind")];
    const std::vector<Problem> &problems = shownState().trace->problems;
    const auto found = std::ranges::find(problems, std::get<std::string>(kind), &Problem::kind);
    return found == problems.end() ? gone : *found;
}

bool ProblemsPanel::canLead(const TableRow &row) const
{
    return problemOf(row).time || problemOf(row).lane;
}

// The table does not depend on the visible range, so a click may move the timeline.
void ProblemsPanel::lead(const TableRow &row, Lead)
{
    if (!canLead(row))
        return;
    const Trace &trace = viewport().trace();
    const Problem &problem = problemOf(row);
    const bool hasTime = problem.time.has_value();
    const Time time = problem.time ? sinceShown().time(*problem.time) : viewport().state().visible.begin;
    const std::optional<LaneId> lane = sinceShown().lane(problem.lane);
    if (const auto state = hasTime && lane ? stateAround(trace, *lane, time) : std::nullopt)
        viewport().reveal(*state);
    viewport().revealTime(time, lane);
    if (!hasTime)
        viewport().setHover({});
}

} // namespace wideshot
