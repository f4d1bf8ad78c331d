#include "views/export/profile_picture.h"

#include "model/analysis/profile.h"
#include "model/stored_profile.h"
#include "model/text.h"
#include "views/common/qt_text.h"
#include "views/common/text_line.h"
#include "views/common/view_state.h"
#include "views/export/picture_frame.h"
#include "views/profile/bar_list.h"

#include <QPainter>

namespace wideshot {
namespace {

BarRow barOfName(const ViewState &state, const NameProfile &entry, double total)
{
    const auto amount = static_cast<double>(entry.totals.exclusive);
    const std::optional<std::int64_t> calls = entry.totals.calls();
    return {state.palette->label(entry.name),
            {{amount, state.palette->colour(entry.name)}},
            {plainText(formatAmount(metricsOf(*state.trace)[state.metric], entry.totals.exclusive)),
             knowsNesting(*state.trace) ? plainText(formatShare(amount / total)) : QStringLiteral("–"),
             calls ? plainText(formatCount(*calls)) : QStringLiteral("–")}};
}

QString profileSubject(const ViewState &state, const Scope &scope)
{
    std::string subject = (knowsNesting(*state.trace) ? "Exclusive " : "Inclusive ") +
                          metricsOf(*state.trace)[state.metric].name + " on " +
                          formatCountOf(profiledLanes(*state.trace, scope.lanes, state.metric).size(), "lane");
    if (state.trace->hasTimeAxis())
        subject += ", " + formatRange(scope.range);
    return plainText(subject);
}

} // namespace

void paintProfilePicture(QPainter &painter, const ViewState &state, QSize size, const std::optional<NameSet> &names,
                         const std::stop_token &stop)
{
    const Scope scope = state.scope();
    std::vector<NameProfile> profile =
        profileByName(*state.trace, profileByPath(*state.trace, scope, stop, state.metric), state.metric);
    std::ranges::stable_sort(profile, std::greater(), [](const NameProfile &entry) { return entry.totals.exclusive; });
    std::erase_if(profile, [](const NameProfile &entry) { return entry.totals.exclusive == 0; });
    std::vector<NameTime> times;
    double total = 0;
    for (const NameProfile &entry : profile) {
        times.push_back({entry.name, entry.totals.exclusive});
        total += static_cast<double>(entry.totals.exclusive);
    }
    if (names)
        std::erase_if(profile, [&](const NameProfile &entry) { return !(*names)[entry.name]; });

    const PictureFrame frame(state, size, PictureFrame::Legend::Categories);
    const QRect area = frame.body().adjusted(PictureFrame::indent, 2, -PictureFrame::indent, -2);
    painter.setFont(state.theme.font);
    std::vector<BarRow> rows;
    for (const NameProfile &entry : profile | std::views::take(BarList::rowsIn(area.height(), painter.fontMetrics())))
        rows.push_back(barOfName(state, entry, total));
    frame.paintTitle(painter, state, profileSubject(state, scope), shownNote(rows.size(), profile.size(), "name"));
    if (profile.empty()) {
        TextLine(painter, area).add(QStringLiteral("No state takes time here."), state.theme.mutedText);
    } else {
        BarList list{.headings = {"Name", knowsNesting(*state.trace) ? "Exclusive" : "Inclusive", "Share", "Calls"},
                     .longest = static_cast<double>(profile.front().totals.exclusive)};
        list.fitLabels(rows, painter.fontMetrics());
        list.paint(painter, state.theme, area, rows, true);
    }
    frame.paintLegend(painter, state, times);
}

} // namespace wideshot
