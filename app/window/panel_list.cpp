#include "app/window/panel_list.h"

#include "model/metric.h"
#include "views/breakdown/breakdown_panel.h"
#include "views/causes/causes_panel.h"
#include "views/collectives/collectives_panel.h"
#include "views/counters/counters_panel.h"
#include "views/details/details_panel.h"
#include "views/events/events_panel.h"
#include "views/facts/facts_panel.h"
#include "views/flame/flame_panel.h"
#include "views/histogram/histogram_panel.h"
#include "views/kernel/kernel_panel.h"
#include "views/legend/legend_panel.h"
#include "views/messages/traffic_panel.h"
#include "views/mountain/mountain_panel.h"
#include "views/notes/notes_panel.h"
#include "views/output/run_contents.h"
#include "views/problems/problems_panel.h"
#include "views/profile/profile_panel.h"
#include "views/steps/step_map_panel.h"
#include "views/summary/summary_panel.h"

namespace wideshot {
namespace {

template <typename Kind>
Panel *makePanel(Viewport &viewport)
{
    return new Kind(viewport);
}

// A profile of counts opens on its table.
bool hasTimeToDivide(const Trace &trace)
{
    return hasBreakdown(trace) && hasTimes(trace);
}

bool hasCollectives(const Trace &trace)
{
    return hasWholeTrace(trace) && !trace.collectives.empty();
}

constexpr auto allPanelKinds = std::to_array<PanelKind>({
    {"Summary", makePanel<SummaryPanel>, hasTimeToDivide, "Ctrl+8"},
    {"Profile", makePanel<ProfilePanel>, hasProfile, "Ctrl+1"},
    {"Breakdown", makePanel<BreakdownPanel>, hasTimeToDivide, "Ctrl+9"},
    {"Causes", makePanel<CausesPanel>, hasWholeTrace, "Alt+1"},
    {"Steps", makeStepPages, hasWholeTrace, "Alt+2"},
    {"Flame", makePanel<FlamePanel>, hasProfile, "Alt+3"},
    {"Histogram", makePanel<HistogramPanel>, hasStates, "Alt+4"},
    {"Mountain", makePanel<MountainPanel>, hasStates, "Alt+5"},
    {"Messages", makePanel<TrafficPanel>, hasMessages, "Ctrl+3"},
    {"Collectives", makePanel<CollectivesPanel>, hasCollectives, "Alt+8"},
    {"Kernel", makePanel<KernelPanel>, hasKernelData, "Alt+6"},
    {"Events", makePanel<EventsPanel>, hasTimeline, "Ctrl+2"},
    {"Counters", makePanel<CountersPanel>, hasCounters, "Ctrl+4"},
    {"Facts", makePanel<FactsPanel>, hasFacts, "Alt+7"},
    {"Problems", makePanel<ProblemsPanel>, anyRun, "Ctrl+5"},

    {"Details", makePanel<DetailsPanel>, anyRun, "Ctrl+6", true},
    {"Legend", makePanel<LegendPanel>, hasNames, "Ctrl+7", true},
    {"Notes", makePanel<NotesPanel>, anyRun, "Alt+9", true, true},
});

} // namespace

std::span<const PanelKind> panelKinds()
{
    return allPanelKinds;
}

void takePanelSettings(QWidget &widget, QWidget &before)
{
    for (Panel *panel : panelsIn(widget)) {
        for (const Panel *old : panelsIn(before)) {
            if (typeid(*old) == typeid(*panel) && old->windowTitle() == panel->windowTitle())
                panel->takeSettings(*old);
        }
    }
}

} // namespace wideshot
