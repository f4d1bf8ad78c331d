#include "views/timeline/shown_causes.h"

#include "model/analysis/causes/critical_path.h"
#include "model/analysis/causes/waits.h"
#include "views/common/view_state.h"

#include <QStringList>

namespace wideshot {
namespace {

QString noteOnWaits(const Waits *waits)
{
    if (waits == nullptr)
        return QStringLiteral("finding wait states…");
    const Knowledge knowledge = waits->ofAllKinds();
    if (std::ranges::any_of(waits->lanes, [](const Waits::OfLane &lane) { return lane.waits.size() > 0; }))
        return knowledge == Knowledge::Whole ? QStringLiteral("amber: waiting")
                                             : QStringLiteral("amber: waiting, as far as the file tells");
    return knowledge == Knowledge::Whole ? QStringLiteral("no wait states in this run")
                                         : QStringLiteral("this file does not tell its wait states");
}

QString noteOnCriticalPath(const CriticalPath *path, const Theme &theme)
{
    if (path == nullptr)
        return QStringLiteral("finding the critical path…");
    if (path->pieces.empty())
        return QStringLiteral("no critical path in this run");
    return theme.isDark ? QStringLiteral("white line: critical path") : QStringLiteral("black line: critical path");
}

} // namespace

bool areShownCausesFound(const ViewState &state)
{
    return (!state.showsWaits || finishedWaitsOf(*state.trace) != nullptr) &&
           (!state.showsCriticalPath || finishedCriticalPathOf(*state.trace) != nullptr);
}

void findShownCauses(const ViewState &state, const std::stop_token &stop)
{
    if (state.showsWaits)
        std::ignore = waitsOf(*state.trace, stop);
    if (state.showsCriticalPath)
        std::ignore = criticalPathOf(*state.trace, stop);
}

QString causesNote(const ViewState &state)
{
    QStringList parts;
    if (state.showsWaits)
        parts << noteOnWaits(finishedWaitsOf(*state.trace));
    if (state.showsCriticalPath)
        parts << noteOnCriticalPath(finishedCriticalPathOf(*state.trace), state.theme);
    return parts.join(QStringLiteral(" · "));
}

} // namespace wideshot
