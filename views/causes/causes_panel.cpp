#include "views/causes/causes_panel.h"

#include "model/analysis/causes/cause_tables.h"
#include "model/analysis/causes/waits.h"
#include "model/analysis/profile.h"
#include "views/common/qt_text.h"
#include "views/common/text_line.h"
#include "views/common/viewport.h"
#include "views/panel/pattern_edit.h"
#include "views/table/table_view.h"

#include <QBoxLayout>
#include <QButtonGroup>
#include <QCheckBox>

namespace wideshot {
namespace {

// The pages before it are those of WaitsBy.
constexpr int criticalPathPage = 4;

WaitKind waitKindOfRow(const std::vector<TableColumn> &columns, const TableRow &row)
{
    const Cell &key = row.cells[columnOf(columns, "kind").value_or(0)];
    std::size_t index = waitKindCount - 1;
    while (index > 0 && key != Cell(std::string(waitKindKey(static_cast<WaitKind>(index)))))
        --index;
    return static_cast<WaitKind>(index);
}

// The table of the kinds alone has room to say what each one means.
CellPainter waitKindPainter(const Viewport &viewport, bool explains)
{
    constexpr int nameWidth = 110;
    const QFontMetrics metrics(viewport.state().theme.font);
    int helpWidth = 0;
    for (std::size_t kind = 0; explains && kind < waitKindCount; ++kind)
        helpWidth =
            std::max(helpWidth, metrics.horizontalAdvance(plainText(waitKindHelp(static_cast<WaitKind>(kind)))));
    const auto paint = [&viewport](QPainter &painter, const QRect &area, const std::vector<TableColumn> &columns,
                                   const TableRow &row) {
        const WaitKind kind = waitKindOfRow(columns, row);
        const Theme &theme = viewport.state().theme;
        TextLine(painter, area).add(plainText(waitKindName(kind)), theme.text);
        if (columnOf(columns, "kind") == 0U)
            TextLine(painter, area.adjusted(nameWidth, 0, 0, 0)).add(plainText(waitKindHelp(kind)), theme.mutedText);
    };
    const auto toolTip = [](const std::vector<TableColumn> &columns, const TableRow &row) {
        return plainToolTip(plainText(waitKindHelp(waitKindOfRow(columns, row))));
    };
    return {.paint = paint, .toolTip = toolTip, .width = nameWidth + helpWidth};
}

} // namespace

CausesPanel::CausesPanel(Viewport &viewport)
    : TablePanel(viewport, tr("Causes")),
      m_pages(addChoices({tr("Waits"), tr("By Lane"), tr("By Call"), tr("Delay Costs"), tr("Critical Path")},
                         {tr("How long calls waited for a partner, by the kind of waiting"), tr("Who waited"),
                          tr("Which calls waited, by their call paths"),
                          tr("Whose excess work made others wait, and for how long in all"),
                          tr("The work that the run's end had to wait for: shortening it shortens the run")}))
{
    addSwitch(tr("Shade waits"), tr("Shades the wait states on the timeline (Shift+W)"), &ViewState::showsWaits,
              &Viewport::setShowsWaits);
    addSwitch(tr("Draw path"), tr("Draws the critical path over the timeline (Shift+P)"), &ViewState::showsCriticalPath,
              &Viewport::setShowsCriticalPath);
    offerPicture();
    filter().setMaximumWidth(110);
    connect(m_pages, &QButtonGroup::idToggled, this, [this] { view().pager().scrollTo(0); });
}

PictureMaker CausesPanel::pictureMaker()
{
    ViewState state = viewport().state();
    state.showsWaits = state.showsCriticalPath = true;
    return viewPictureMaker(PictureView::Timeline, std::move(state));
}

void CausesPanel::addSwitch(const QString &text, const QString &toolTip, bool ViewState::*isOn,
                            void (Viewport::*set)(bool))
{
    auto *box = new QCheckBox(text);
    box->setToolTip(toolTip);
    box->setChecked(viewport().state().*isOn);
    connect(box, &QCheckBox::toggled, &viewport(), set);
    connect(&viewport(), &Viewport::looksChanged, box,
            [this, box, isOn] { box->setChecked(viewport().state().*isOn); });
    bar().insertWidget(bar().count() - 1, box);
    bar().insertSpacing(bar().count() - 1, 8);
}

TablePanel::Query CausesPanel::query(const Scope &scope)
{
    view().setCellPainter("description",
                          waitKindPainter(viewport(), m_pages->checkedId() == static_cast<int>(WaitsBy::Kind)));
    return [trace = viewport().state().trace, scope, page = m_pages->checkedId()](const std::stop_token &stop) {
        if (page == criticalPathPage)
            return TableContent{criticalPathTable(trace, scope, nullptr, stop), "seconds"};
        const auto by = static_cast<WaitsBy>(page);
        return TableContent{waitsTable(trace, scope, by, nullptr, stop), by == WaitsBy::Kind ? "" : "seconds"};
    };
}

QString CausesPanel::emptyReason() const
{
    if (m_pages->checkedId() == criticalPathPage)
        return tr("The critical path does not pass through these lanes in this range.");
    const Waits *waits = finishedWaitsOf(*shownState().trace);
    return waits != nullptr && waits->ofAllKinds() != Knowledge::Whole
               ? tr("No wait states were found here, but the file does not tell them all.")
               : tr("No call waited for another in this range.");
}

bool CausesPanel::canLead(const TableRow &row) const
{
    return row.subject.lane && row.subject.range;
}

void CausesPanel::lead(const TableRow &row, Lead how)
{
    if (!row.subject.lane || !row.subject.range)
        return;
    const LaneId lane = *row.subject.lane;
    const TimeRange range = *row.subject.range;
    if (how == Lead::Reveal) {
        viewport().revealRange(sinceShown().range(range), {});
        if (const std::optional<LaneId> present = sinceShown().lane(lane))
            viewport().scrollToLane(*present);
    }
    // The range of a delay is all since the two lanes were in step, and holds other names too.
    leadTo(
        [trace = shownState().trace, lane, range, name = row.subject.name](const std::stop_token &) {
            const std::optional<State> state =
                longestState(*trace, {range, {lane}}, [&](PathId path) { return trace->paths[path].name == name; });
            return state ? Selection(*state) : Selection();
        },
        how);
}

void CausesPanel::followSelection()
{
    const auto *selected = std::get_if<State>(&shownState().selection);
    if (selected == nullptr || m_pages->checkedId() == static_cast<int>(WaitsBy::Kind))
        return;
    // On the other pages, a row's lane is only that of its worst instance.
    const bool isByLane = m_pages->checkedId() == static_cast<int>(WaitsBy::Lane) ||
                          m_pages->checkedId() == static_cast<int>(WaitsBy::Cause);
    const auto isItsRow = [state = *selected, isByLane](const RowSubject &row) {
        return row.name.value_or(state.name) == state.name && (!isByLane || row.lane == state.lane) &&
               (isByLane || (row.name && row.path.value_or(state.path) == state.path));
    };
    if (const TableRow *current = view().pager().currentRow(); current == nullptr || !isItsRow(current->subject))
        view().pager().seek(isItsRow);
}

} // namespace wideshot
