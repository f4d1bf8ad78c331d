#include "views/profile/profile_panel.h"

#include "model/analysis/profile.h"
#include "model/analysis/profile_asides.h"
#include "model/analysis/profile_cells.h"
#include "views/common/selected_event.h"
#include "views/common/viewport.h"
#include "views/profile/metric_chooser.h"
#include "views/source/source_action.h"
#include "views/table/table_view.h"

#include <QAbstractButton>
#include <QButtonGroup>

namespace wideshot {

Search longestSearch(std::shared_ptr<const Trace> trace, Scope scope, const RowSubject &subject,
                     std::optional<MetricId> metric)
{
    if (subject.lane)
        scope.lanes = {*subject.lane};
    return [trace = std::move(trace), scope = std::move(scope), subject, metric](const std::stop_token &stop) {
        if (subject.event)
            return selectionOf(*trace, *subject.event);
        const auto isWanted = [&](const Path &path, PathId id) {
            return subject.path ? id == *subject.path : path.name == subject.name.value_or(trace->names.size());
        };
        const std::optional<State> longest =
            metric ? longestProfiled(*trace, scope, *metric, isWanted, stop)
                   : longestState(*trace, scope, [&](PathId id) { return isWanted(trace->paths[id], id); });
        return longest ? Selection(*longest) : Selection();
    };
}

ProfilePanel::ProfilePanel(Viewport &viewport)
    : TablePanel(viewport, tr("Profile")),
      m_shapes(addChoices({tr("Flat"), tr("Call Tree"), tr("By Lane"), tr("Samples"), tr("Parts"), tr("Launches")},
                          {tr("A row per name."), tr("A row per call path."), tr("A row per name and lane."),
                           tr("What the sampler found running."), tr("The calls of a name by argument or call site."),
                           tr("Each GPU kernel with its operator and its launch delay.")}))
{
    for (const auto &[by, kind] :
         {std::pair{ProfileBy::Sample, AsideKind::Sample}, {ProfileBy::Part, AsideKind::Part}}) {
        if (!hasAsides(viewport.trace(), kind))
            delete m_shapes->button(static_cast<int>(by));
    }
    if (!findMetric(viewport.trace(), "gpu"))
        delete m_shapes->button(static_cast<int>(ProfileBy::Launch));
    if (QWidget *chooser = metricChooser(viewport))
        addControl(chooser);
    connect(m_shapes, &QButtonGroup::idToggled, this, [this] {
        view().pager().scrollTo(0);
        refreshAndFollow();
    });
    connect(&viewport, &Viewport::metricChanged, this, &ProfilePanel::refreshSoon);
    view().insertAction(action(Export::TableCopy), new SourceAction(this, [this] { return currentSource(); }));
    offerPicture();
}

SourceRequest ProfilePanel::currentSource() const
{
    const TableRow *row = view().pager().currentRow();
    if (row == nullptr)
        return {};
    return summedSource(shownState().trace, {.name = row->subject.name, .path = row->subject.path},
                        longestSearch(shownState().trace, shownScope(), row->subject, shownState().metric));
}

PictureMaker ProfilePanel::pictureMaker()
{
    return viewPictureMaker(PictureView::Profile, viewport().state());
}

TablePanel::Query ProfilePanel::query(const Scope &scope)
{
    const auto by = static_cast<ProfileBy>(m_shapes->checkedId());
    return
        [trace = viewport().state().trace, scope, by, metric = viewport().state().metric](const std::stop_token &stop) {
            const std::string weight = by == ProfileBy::Path ? "inclusive" : "exclusive";
            return TableContent{profileTable(trace, scope, by, nullptr, stop, metric),
                                by == ProfileBy::Launch ? "time_s"
                                                        : amountColumn(metricsOf(*trace)[metric], weight, {}, {}).key};
        };
}

bool ProfilePanel::canLead(const TableRow & /*row*/) const
{
    return viewport().trace().stateCount > 0;
}

QString ProfilePanel::emptyReason() const
{
    if (viewport().trace().storedProfile)
        return tr("These lanes have no such rows.");
    if (m_shapes->checkedId() == static_cast<int>(ProfileBy::Launch) ||
        isGpuMetric(viewport().trace(), viewport().state().metric))
        return tr("No GPU stream among these lanes works in this range.");
    return viewport().trace().stateCount == 0 ? tr("This run has no states.") : tr("No states in this range.");
}

void ProfilePanel::lead(const TableRow &row, Lead how)
{
    if (canLead(row))
        leadTo(longestSearch(shownState().trace, shownScope(), row.subject, shownState().metric), how);
}

void ProfilePanel::followSelection()
{
    const auto *selected = std::get_if<State>(&shownState().selection);
    if (!selected)
        return;
    view().pager().seek([state = *selected, path = profiledPath(*shownState().trace, *selected, shownState().metric)](
                            const RowSubject &row) {
        return row.name == state.name && row.path.value_or(path) == path && row.lane.value_or(state.lane) == state.lane;
    });
}

} // namespace wideshot
