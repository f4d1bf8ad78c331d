#include "views/profile/profile_panel.h"

#include "model/analysis/profile.h"
#include "views/common/viewport.h"
#include "views/panel/controls.h"
#include "views/table/table_view.h"

#include <QBoxLayout>
#include <QButtonGroup>
#include <QToolButton>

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

ProfilePanel::ProfilePanel(Viewport &viewport) : TablePanel(viewport, tr("Profile")), m_shapes(new QButtonGroup(this))
{
    const std::array shapes{std::pair{ProfileBy::Name, tr("Flat")}, std::pair{ProfileBy::Path, tr("Call Tree")},
                            std::pair{ProfileBy::Lane, tr("By Lane")}};
    int place = 0;
    for (const auto &[by, text] : shapes) {
        auto *button = new QToolButton;
        button->setText(text);
        button->setCheckable(true);
        button->setChecked(by == ProfileBy::Name);
        setRole(*button, "choice");
        m_shapes->addButton(button, static_cast<int>(by));
        bar().insertWidget(place++, button);
    }
    bar().insertSpacing(place, 8);
    connect(m_shapes, &QButtonGroup::idToggled, this, [this] {
        view().pager().scrollTo(0);
        refreshAndFollow();
    });
}

void ProfilePanel::takeSettings(const Panel &other)
{
    TablePanel::takeSettings(other);
    m_shapes->button(static_cast<const ProfilePanel &>(other).m_shapes->checkedId())->setChecked(true);
}

TablePanel::Query ProfilePanel::query(const Scope &scope)
{
    const auto by = static_cast<ProfileBy>(m_shapes->checkedId());
    return [trace = viewport().state().trace, scope, by](const std::stop_token &stop) {
        return TableContent{profileTable(trace, scope, by, nullptr, stop),
                            by == ProfileBy::Path ? "inclusive_s" : "exclusive_s"};
    };
}

QString ProfilePanel::emptyReason() const
{
    return viewport().trace().stateCount == 0 ? tr("This run has no states.") : tr("No states in this range.");
}

void ProfilePanel::lead(const TableRow &row, Lead how)
{
    leadTo(longestSearch(viewport().state().trace, shownScope(), row.subject), how);
}

void ProfilePanel::followSelection()
{
    const auto *selected = std::get_if<State>(&viewport().state().selection);
    if (!selected)
        return;
    view().pager().seek([state = *selected](const RowSubject &row) {
        return row.name == state.name && row.path.value_or(state.path) == state.path &&
               row.lane.value_or(state.lane) == state.lane;
    });
}

} // namespace wideshot
