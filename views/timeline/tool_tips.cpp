#include "views/timeline/tool_tips.h"

#include "model/analysis/gpu/callers.h"
#include "model/analysis/gpu/launches.h"
#include "model/analysis/profile.h"
#include "model/analysis/recorded_kernel.h"
#include "model/text.h"
#include "model/thread_lanes.h"
#include "views/causes/state_waits.h"
#include "views/common/copied_regions.h"
#include "views/common/kernel_parts.h"
#include "views/common/qt_text.h"
#include "views/common/selected_event.h"
#include "views/timeline/lane_names.h"

#include <algorithm>
#include <map>

namespace wideshot {
namespace {

constexpr std::size_t mostShares = 5;

class ToolTip
{
public:
    explicit ToolTip(const QString &titleHtml)
        : m_html(QStringLiteral("<table cellspacing=0 cellpadding=1><tr><td colspan=2 style='white-space:pre'><b>") +
                 titleHtml + QStringLiteral("</b></td></tr>"))
    {
    }

    void addHtml(const QString &key, const QString &value)
    {
        m_html += QStringLiteral("<tr><td style='white-space:pre'>") + key +
                  QStringLiteral("  </td><td style='white-space:pre'>") + value + QStringLiteral("</td></tr>");
    }
    void add(std::string_view key, std::string_view value) { addHtml(htmlText(key), htmlText(value)); }
    void addNote(std::string_view text)
    {
        m_html += QStringLiteral("<tr><td colspan=2 style='white-space:pre'><i>") + htmlText(text) +
                  QStringLiteral("</i></td></tr>");
    }
    [[nodiscard]] QString html() const { return m_html + QStringLiteral("</table>"); }

private:
    QString m_html;
};

QString nameHtml(const Palette &palette, NameId name)
{
    return QStringLiteral("<span style='color:") + QColor(palette.colour(name)).name() + QStringLiteral("'>■</span> ") +
           htmlText(palette.label(name));
}

std::string exactMoment(Time time)
{
    return formatMoment(time, 1);
}

void addWaiting(ToolTip &tip, const Trace &trace, const State &state)
{
    const Waits *waits = finishedWaitsOf(trace);
    const StateWaits found = waits != nullptr ? waitsInState(trace, *waits, state) : StateWaits();
    if (found.own) {
        tip.add("Waited", formatDuration(found.time) + ", " + std::string(waitKindName(found.own->kind)));
        tip.add("For", trace.lanes[found.own->cause].label);
    } else if (found.count > 0) {
        tip.add("Waited", formatDuration(found.time) + " in " + formatCountOf(found.count, "call"));
    }
}

void addLaunch(ToolTip &tip, const ViewState &view, const State &state)
{
    const GpuWork *gpus = finishedGpuWorkOf(*view.trace);
    const std::optional<WorkRef> place = gpus != nullptr ? workOfState(*gpus, state) : std::nullopt;
    if (!place)
        return;
    const DeviceWork work = place->in(*gpus);
    tip.add("Launch delay", work.launch ? formatDuration(launchDelayOf(work).value_or(0)) : "unknown");
    if (const std::optional<State> caller =
            work.launch ? operatorAmong(*view.trace, CallerFinder(*view.trace).of(*work.launch)) : std::nullopt)
        tip.addHtml(QStringLiteral("Launched in"), nameHtml(*view.palette, caller->name));
}

// Of all the depths.
double waitedIn(const Trace &trace, const Summary &summary)
{
    const Waits *waits = finishedWaitsOf(trace);
    double waited = 0;
    for (const StackId stack : summary.strip.stacks) {
        if (const LaneId lane = trace.stacks[stack].lane; waits != nullptr && trace.lanes[lane].firstStack == stack) {
            const LaneWaits &ofLane = waits->lanes[lane].waits;
            waited +=
                static_cast<double>(ofLane.waitedBefore(summary.range.end) - ofLane.waitedBefore(summary.range.begin));
        }
    }
    return waited;
}

QString describe(const ViewState &view, const State &state)
{
    const Trace &trace = *view.trace;
    ToolTip tip(nameHtml(*view.palette, state.name));
    tip.add("Duration", formatDuration(state.duration()));
    if (state.descendants() > 0)
        tip.add("Exclusive", formatDuration(exclusiveTime(trace, state)));
    addWaiting(tip, trace, state);
    addLaunch(tip, view, state);
    tip.add("Begin", exactMoment(state.begin));
    if (const std::optional<std::size_t> part = kernelPartOf(trace.names[state.name]);
        part && trace.lanes[state.lane].thread)
        tip.add("Group", kernelPartText(*part));
    else
        tip.add("Category", categoryName(trace.names[state.name].category));
    if (const std::optional<State> function = functionAround(trace, state))
        tip.addHtml(QStringLiteral("During"), nameHtml(*view.palette, function->name));
    tip.add("Lane", trace.lanes[state.lane].label);
    if (const PathId parent = trace.paths[state.path].parent; parent != rootPath)
        tip.addHtml(QStringLiteral("Inside"), htmlText(view.palette->label(trace.paths[parent].name)));
    if (trace.lanes[state.lane].kind == LaneKind::Sampled)
        tip.addNote("Sampled: an estimate, which may span many calls.");
    if (isStillRunning(trace, state))
        tip.addNote("Still running: this is its time so far.");
    else if (isRepaired(trace, state))
        tip.addNote("Repaired: the file gives no sound end for it.");
    return tip.html();
}

std::string_view emptyTimeName(const Trace &trace, const Strip &strip)
{
    const bool isKernel = trace.lanes[trace.stacks[strip.stacks.front()].lane].kind == LaneKind::Kernel;
    const bool isWhole = strip.depth.value_or(0) == 0 && unrecordedGroups(trace).empty();
    return isKernel && isWhole ? "outside the kernel" : "nothing recorded";
}

QString describe(const ViewState &view, const Summary &summary)
{
    const Trace &trace = *view.trace;
    const std::optional<std::uint32_t> depth = summary.strip.depth;
    std::map<NameId, Time> times;
    std::uint64_t calls = 0;
    for (const auto &[path, totals] : profileOfStacks(trace, summary.strip.stacks, summary.range)) {
        const PathId shown = view.palette->visiblePath(path);
        if (shown == rootPath || (depth && (shown != path || trace.paths[path].length != *depth + 1)))
            continue;
        if (!depth && isCopiedRegion(trace, summary.strip.stacks.front(), shown))
            continue;
        Time &time = times[trace.paths[shown].name];
        time = saturatingAdd(time, depth ? totals.inclusive : totals.exclusive);
        calls += shown == path ? static_cast<std::uint64_t>(totals.calls().value_or(0)) : 0;
    }
    std::vector<std::pair<NameId, Time>> shares(times.begin(), times.end());
    std::erase_if(shares, [](const auto &share) { return share.second == 0; });
    std::ranges::stable_sort(shares, std::greater(), &std::pair<NameId, Time>::second);
    double recorded = 0;
    for (const auto &share : shares)
        recorded += static_cast<double>(share.second);
    const double whole =
        std::max(recorded, static_cast<double>(summary.range.length()) * static_cast<double>(summary.strip.laneCount));

    const std::string length = formatDuration(summary.range.length());
    ToolTip tip(htmlText(calls > 0 ? formatCountOf(calls, "state") + " in " + length
                                   : formatCountOf(summary.strip.laneCount, "lane") + " for " + length));
    for (const auto &[name, time] : std::span(shares).first(std::min(shares.size(), mostShares)))
        tip.addHtml(htmlText(formatShare(static_cast<double>(time) / whole)), nameHtml(*view.palette, name));
    if (shares.size() > mostShares)
        tip.add("", "and " + formatCountOf(shares.size() - mostShares, "other name"));
    if (recorded < whole)
        tip.add(formatShare(1 - recorded / whole), emptyTimeName(trace, summary.strip));
    if (const double waited = depth ? 0 : waitedIn(trace, summary); waited > 0)
        tip.add("Waiting", formatShare(waited / whole) + " of it all");
    tip.add("From", formatMoment(summary.range.begin, summary.range.length()));
    tip.addHtml(QStringLiteral("On"), summary.row->kind == Row::Kind::Lane
                                          ? htmlText(trace.lanes[summary.row->lanes.front()].label)
                                          : htmlText(rowTitle(trace, *summary.row)));
    tip.addNote("Double-click to zoom in.");
    return tip.html();
}

QString describe(const ViewState &view, const InstantMark &mark)
{
    const Lane &lane = view.trace->lanes[mark.lane];
    ToolTip tip(nameHtml(*view.palette, static_cast<NameId>(lane.instants.names[mark.position])));
    tip.add("Instant at", exactMoment(lane.instants.times[mark.position]));
    tip.add("Lane", lane.label);
    if (mark.count > 1)
        tip.addNote("And " + formatCountOf(mark.count - 1, "more instant") + ". Double-click to zoom in.");
    return tip.html();
}

std::string bytesText(std::optional<std::int64_t> bytes)
{
    return bytes ? formatBytes(*bytes) : "unknown";
}

QString describe(const ViewState &view, const Arrow &arrow)
{
    const Trace &trace = *view.trace;
    const Message &first = arrow.first;
    const bool isSingle = arrow.count == 1;
    ToolTip tip(!isSingle           ? htmlText(formatCountOf(arrow.count, "message"))
                : first.detail.name ? htmlText(view.palette->label(*first.detail.name))
                                    : QStringLiteral("Message"));
    tip.add(isSingle ? "From" : "First from", trace.lanes[first.from].label);
    tip.add("To", trace.lanes[first.to].label);
    tip.add("Size", bytesText(arrow.bytes));
    if (isSingle) {
        tip.add("Sent", exactMoment(first.sendTime));
        tip.add("Under way", formatDuration(first.receiveTime - first.sendTime));
        if (first.tag)
            tip.add("Tag", std::to_string(*first.tag));
    } else {
        tip.add("Time", formatRange(arrow.span));
    }
    if (arrow.isBackward())
        tip.addNote("Clock skew: received before it was sent.");
    return tip.html();
}

QString describe(const ViewState &view, const Burst &burst)
{
    std::optional<std::int64_t> bytes = 0;
    for (const LaneId lane : burst.row->lanes) {
        const Sends &sends = view.trace->lanes[lane].sends;
        sends.bytes.forEach(sends.times.lowerBound(burst.range.begin), sends.times.lowerBound(burst.range.end),
                            [&](std::size_t, std::int64_t size) { addBytes(bytes, size); });
    }
    ToolTip tip(htmlText(formatCountOf(burst.count, "message") + " sent"));
    tip.add("Size", bytesText(bytes));
    tip.add("Time", formatRange(burst.range));
    tip.addNote("Double-click to zoom in.");
    return tip.html();
}

QString describe(const ViewState & /*view*/, std::monostate /*nothing*/)
{
    return {};
}

} // namespace

QString toolTipOf(const ViewState &state, const Target &target)
{
    return std::visit([&](const auto &thing) { return describe(state, thing); }, target);
}

QString toolTipOf(const Trace &trace, const Row &row)
{
    const Lane &first = trace.lanes[row.lanes.front()];
    ToolTip tip(row.kind == Row::Kind::Lane ? htmlText(first.label) : htmlText(rowTitle(trace, row)));
    const std::string &host = trace.processes[first.process].host;
    if (!host.empty() && (row.kind == Row::Kind::Lane || row.kind == Row::Kind::Process))
        tip.add("Host", host);
    std::size_t events = 0;
    for (const LaneId lane : row.lanes) {
        for (const StackId stack : trace.lanes[lane].stacks())
            events += trace.stacks[stack].eventCount();
    }
    if (row.kind != Row::Kind::Lane)
        tip.add("Lanes", formatCount(static_cast<std::int64_t>(row.lanes.size())));
    tip.add("States", formatCount(static_cast<std::int64_t>(events / 2)));
    if (row.kind == Row::Kind::Lane && canToggle(trace, row))
        tip.addNote(row.depths > 0 ? "Click to collapse; drag to move." : "Click to expand; drag to move.");
    else if (canToggle(trace, row))
        tip.addNote(row.isHeader ? "Click to fold; drag to move." : "Click to unfold; drag to move.");
    return tip.html();
}

QString toolTipOf(const Mark &mark)
{
    ToolTip tip(mark.label.isEmpty() ? QStringLiteral("Mark") : htmlText(mark.label));
    tip.add("Duration", formatDuration(mark.range.length()));
    tip.add("Time", formatRange(mark.range));
    tip.addNote("Click to select; right-click to rename or remove.");
    return tip.html();
}

} // namespace wideshot
