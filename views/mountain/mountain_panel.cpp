#include "views/mountain/mountain_panel.h"

#include "model/analysis/charts/chart_tables.h"
#include "model/text.h"
#include "views/common/qt_text.h"
#include "views/common/viewport.h"
#include "views/mountain/mountain_canvas.h"
#include "views/mountain/mountain_painting.h"

namespace wideshot {

MountainPanel::MountainPanel(Viewport &viewport)
    : ChartPanel(viewport, tr("Mountain")), m_canvas(new MountainCanvas(viewport))
{
    setCanvas(m_canvas);
    addButton(m_canvas->actions().constFirst());
    addActions(m_canvas->actions());
    offerTable();
    offerPicture();

    connect(m_canvas, &MountainCanvas::spotChosen, this, [this] { lead(Lead::Select); });
    connect(m_canvas, &MountainCanvas::spotActivated, this, [this] { lead(Lead::Reveal); });
    connect(m_canvas, &MountainCanvas::axisResized, this, &MountainPanel::refreshAtRest);
    for (const auto changed : {&Viewport::visibleChanged, &Viewport::marginsChanged})
        connect(&viewport, changed, this, &MountainPanel::refreshAtRest);
    connect(&viewport, &Viewport::looksChanged, this, &MountainPanel::refreshSoon);
}

TableMaker MountainPanel::tableMaker()
{
    return [state = viewport().state()](const std::stop_token &stop) {
        constexpr int slices = 1000;
        std::vector<Time> edges = TimeAxis({0, state.visible.length()}, 0, slices).columnEdges();
        for (Time &edge : edges)
            edge += state.visible.begin;
        return mountainTable(state.trace, std::make_shared<Mountain>(shownMountain(state, std::move(edges), stop)));
    };
}

PictureMaker MountainPanel::pictureMaker()
{
    return viewPictureMaker(PictureView::Mountain, viewport().state());
}

ChartPanel::Query MountainPanel::query(const Scope & /*scope*/)
{
    return [this, state = viewport().state(),
            axis = viewport().axis(viewport().state().visible, *m_canvas)](const std::stop_token &stop) {
        const auto mountain = std::make_shared<const Mountain>(shownMountain(state, axis.columnEdges(), stop));
        return ChartContent{[this, mountain] { m_canvas->setMountain(mountain, shownState()); }};
    };
}

Scope MountainPanel::scope() const
{
    return {viewport().state().visible, mountainLanes(viewport().state())};
}

// A selected area narrows the lanes, but the axis stays the timeline's.
QString MountainPanel::captionOf(const Scope &scope) const
{
    if (!std::holds_alternative<Scope>(viewport().state().selection))
        return ChartPanel::captionOf(scope);
    return tr("Visible: %1")
        .arg(plainText(formatRange(scope.range) + ", " + formatCountOf(scope.lanes.size(), "selected lane")));
}

void MountainPanel::lead(Lead how)
{
    leadTo(
        [trace = shownState().trace, mountain = m_canvas->mountain(),
         spot = *m_canvas->chosen()](const std::stop_token &) {
            const std::optional<State> longest = longestInBand(*trace, *mountain, spot.column, *spot.band);
            return longest ? Selection(*longest) : Selection();
        },
        how);
}

} // namespace wideshot
