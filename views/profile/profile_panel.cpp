#include "views/profile/profile_panel.h"

#include "model/analysis/profile.h"
#include "model/analysis/profile_asides.h"
#include "model/analysis/profile_cells.h"
#include "views/common/viewport.h"
#include "views/profile/metric_chooser.h"
#include "views/table/table_view.h"

#include <QAbstractButton>
#include <QButtonGroup>

namespace wideshot {

Search longestSearch(std::shared_ptr<const Trace> trace, Scope scope, const RowSubject &subject)
{
    if (subject.lane)
        scope.lanes = {*subject.lane};
    return [trace = std::move(trace), scope = std::move(scope), subject](const std::stop_token &) {
        const std::optional<State> longest = longestState(*trace, scope, [&](PathId path) {
            return subject.path ? path == *subject.path : trace->paths[path].name == subject.name;
        });
        return longest ? Selection(*longest) : Selection();
    };
}

ProfilePanel::ProfilePanel(Viewport &viewport)
    : TablePanel(viewport, tr("Profile")),
      m_shapes(addChoices({tr("Flat"), tr("Call Tree"), tr("By Lane"), tr("Samples"), tr("Parts")},
                          {tr("A row per name."), tr("A row per call path."), tr("A row per name and lane."),
                           tr("What the sampler found running."), tr("The calls of a name by argument or call site.")}))
{
    for (const auto &[by, kind] :
         {std::pair{ProfileBy::Sample, AsideKind::Sample}, {ProfileBy::Part, AsideKind::Part}}) {
        if (!hasAsides(viewport.trace(), kind))
            delete m_shapes->button(static_cast<int>(by));
    }
    if (QWidget *chooser = metricChooser(viewport))
        addControl(chooser);
    connect(m_shapes, &QButtonGroup::idToggled, this, [this] {
        view().pager().scrollTo(0);
        refreshAndFollow();
    });
    connect(&viewport, &Viewport::metricChanged, this, &ProfilePanel::refreshSoon);
    offerPicture();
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
                                amountColumn(metricsOf(*trace)[metric], weight, {}, {}).key};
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
    return viewport().trace().stateCount == 0 ? tr("This run has no states.") : tr("No states in this range.");
}

void ProfilePanel::lead(const TableRow &row, Lead how)
{
    if (canLead(row))
        leadTo(longestSearch(shownState().trace, profiledScope(*shownState().trace, shownScope(), shownState().metric),
                             row.subject),
               how);
}

void ProfilePanel::followSelection()
{
    const auto *selected = std::get_if<State>(&shownState().selection);
    if (!selected)
        return;
    view().pager().seek([state = *selected](const RowSubject &row) {
        return row.name == state.name && row.path.value_or(state.path) == state.path &&
               row.lane.value_or(state.lane) == state.lane;
    });
}

} // namespace wideshot
