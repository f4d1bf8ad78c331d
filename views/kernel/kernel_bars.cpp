#include "views/kernel/kernel_bars.h"

#include "model/analysis/arithmetic.h"
#include "model/analysis/kernel_table.h"
#include "model/analysis/profile_asides.h"
#include "model/analysis/recorded_kernel.h"
#include "model/text.h"
#include "views/chart/chart_text.h"
#include "views/common/kernel_parts.h"
#include "views/common/qt_text.h"
#include "views/common/text_line.h"

#include <QPainter>

namespace wideshot {
namespace {

// Grey, so that the kernel's parts stand out.
QRgb userModeColour(const Theme &theme)
{
    return theme.isDark ? qRgb(0x5c, 0x63, 0x6e) : qRgb(0xc3, 0xc9, 0xd1);
}

QRgb unsplitColour(const Theme &theme)
{
    return theme.grid.rgb();
}

// A profile keeps the names that KTAU gave, whose groups are wider: SCHED has preemption in it.
QString kernelPartWords(std::size_t part, const Trace &trace)
{
    static constexpr std::array<const char *, kernelPartCount> words{
        "System calls", "Interrupts", "Softirqs", "Asleep or blocked", "Page faults", "Signals",
        "Sockets",      "TCP",        "ICMP",     "Preempted"};
    return trace.storedProfile ? plainText(kernelPartName(part)) : QString::fromLatin1(words.at(part));
}

QString shareOrNothing(std::optional<Time> part, std::optional<Time> whole)
{
    const std::optional<double> share = knownRatio(part, whole);
    return share ? shareText(share) : QString();
}

} // namespace

KernelBars::KernelBars(ViewState state, const Scope &scope, Children children, const NameSet *names,
                       const std::stop_token &stop)
    : m_state(std::move(state))
{
    const Trace &trace = *m_state.trace;
    const UserFunctions functions = userFunctionsOf(trace, m_state.metric);
    const KernelProfile profile = kernelProfile(trace, scope, stop, functions);
    if (profile.hasGroups || !profile.symbols.empty())
        addParts(profile);
    else
        addRoutines(scope);
    for (const KernelFunction &function : profile.functions)
        addFunction(profile, function.name, function.split(children));
    if (profile.outside)
        addFunction(profile, std::nullopt, *profile.outside);
    std::erase_if(m_rows, [&](const Row &row) { return names != nullptr && !(row.name && (*names)[*row.name]); });
    // Such as the callers in sampled stacks.
    std::erase_if(m_rows, [](const Row &row) { return row.time == 0 && row.inKernel == 0; });
    std::ranges::stable_sort(m_rows, std::greater(), [](const Row &row) { return std::pair(row.inKernel, row.time); });
    for (const Row &row : m_rows) {
        m_longest = std::max({m_longest, row.time.value_or(0), row.inKernel.value_or(0)});
        for (std::size_t part = 0; part < row.amounts.size(); ++part)
            m_parts[part].isUsed = m_parts[part].isUsed || row.amounts[part] > 0;
    }
    if (!trace.storedProfile)
        m_notes = kernelNotes(trace, scope.lanes, functions);
    if (std::ranges::any_of(m_rows, [](const Row &row) { return !row.inKernel; })) {
        m_parts.push_back({"Split unknown", {}, unsplitColour(theme()), true});
        m_notes.emplace_back(
            "Some bars cannot be split: the run lacks the call paths, or the exclusive times, that it would take.");
    }
}

void KernelBars::addParts(const KernelProfile &profile)
{
    const bool isWhole =
        profile.hasGroups && (m_state.trace->storedProfile || unrecordedGroups(*m_state.trace).empty());
    m_headings = {"Function", "Time", isWhole ? "Kernel" : profile.hasGroups ? "Known part" : "Symbols", "Share"};
    const QString rest = isWhole ? "User mode" : "All else";
    m_parts.push_back({rest, rest, userModeColour(theme())});
    for (std::size_t part = 0; part < (profile.hasGroups ? kernelPartCount : profile.symbols.size()); ++part) {
        m_parts.push_back({profile.hasGroups ? kernelPartWords(part, *m_state.trace) : plainText(profile.symbols[part]),
                           plainText(profile.hasGroups ? kernelPartText(part) : profile.symbols[part]),
                           profile.hasGroups ? kernelPartColour(part, theme()) : Palette::seriesColour(part, theme())});
    }
}

// Inclusive times overlap, so only exclusive ones are stacked.
void KernelBars::addFunction(const KernelProfile &profile, std::optional<NameId> name, const KernelSplit &split)
{
    Row &row = m_rows.emplace_back(Row{name, split.time, split.all.exclusive, {0}});
    if (profile.hasGroups)
        std::ranges::copy(timesOfParts(split), std::back_inserter(row.amounts));
    for (const KernelSums &sums : profile.hasGroups ? std::span<const KernelSums>() : split.symbols) {
        row.amounts.push_back(sums.exclusive.value_or(0));
        if (sums.exclusive)
            row.inKernel = saturatingAdd(row.inKernel.value_or(0), *sums.exclusive);
    }
    if (!row.inKernel)
        row.amounts.clear();
    else
        row.amounts.front() = std::max<Time>(row.time.value_or(0) - *row.inKernel, 0);
}

void KernelBars::addRoutines(const Scope &scope)
{
    m_headings = {"Routine", "Exclusive"};
    m_parts.push_back({"Kernel", "Kernel", Palette::categoryColour(Category::Kernel, theme())});
    for (const AsideSum &sum : sumAsides(*m_state.trace, scope.lanes, AsideKind::KernelRoutine))
        m_rows.push_back({sum.name, sum.exclusive, sum.exclusive, {sum.exclusive}});
}

QString KernelBars::labelOf(const Row &row) const
{
    return row.name ? m_state.palette->label(*row.name) : plainText(outsideFunctions);
}

QString KernelBars::toolTip(std::size_t index) const
{
    const Row &row = m_rows[index];
    QString text = QStringLiteral("<b>%1</b> %2<table>").arg(htmlText(labelOf(row)), durationText(row.time));
    for (std::size_t place = 0; place < row.amounts.size(); ++place) {
        const Part &part = m_parts[place];
        if (row.amounts[place] > 0) {
            text += swatchRow(part.colour, part.text,
                              durationText(row.amounts[place]) + "  " + shareOrNothing(row.amounts[place], row.time));
        }
    }
    return text + "</table>";
}

BarRow KernelBars::barOf(const Row &row) const
{
    BarRow bar{
        labelOf(row), {}, {durationText(row.time), durationText(row.inKernel), shareOrNothing(row.inKernel, row.time)}};
    bar.figures.resize(m_headings.size() - 1);
    for (std::size_t part = 0; part < row.amounts.size(); ++part) {
        if (row.amounts[part] > 0)
            bar.segments.push_back({static_cast<double>(row.amounts[part]), m_parts[part].colour});
    }
    if (!row.inKernel && row.time > 0)
        bar.segments.push_back({static_cast<double>(*row.time), unsplitColour(theme())});
    return bar;
}

std::vector<std::vector<const KernelBars::Part *>> KernelBars::legendLines(const QFontMetrics &metrics, int width) const
{
    std::vector<std::vector<const Part *>> lines;
    if (!m_state.showsLegend)
        return lines;
    int room = 0;
    for (const Part &part : m_parts | std::views::filter(&Part::isUsed)) {
        const int wanted = TextLine::widthOf(metrics, part.name, true);
        if (lines.empty() || wanted > room) {
            lines.emplace_back();
            room = width;
        }
        lines.back().push_back(&part);
        room -= wanted;
    }
    return lines;
}

int KernelBars::headHeight(const QFontMetrics &metrics, int width) const
{
    return (static_cast<int>(legendLines(metrics, width).size()) + 1) * BarList::lineHeight(metrics);
}

std::size_t KernelBars::rowsIn(QSize size, const QFontMetrics &metrics) const
{
    return BarList::rowsIn(size.height() - headHeight(metrics, size.width()) + BarList::lineHeight(metrics), metrics);
}

void KernelBars::paint(QPainter &painter, const QRect &area, std::size_t first, bool isStretched) const
{
    const QFontMetrics metrics = painter.fontMetrics();
    QRect rest = area;
    for (const std::vector<const Part *> &parts : legendLines(metrics, area.width())) {
        TextLine line(painter, QRect(rest.topLeft(), QSize(rest.width(), BarList::lineHeight(metrics))));
        for (const Part *part : parts)
            line.addEntry(part->colour, part->name, theme().text);
        rest.setTop(rest.top() + BarList::lineHeight(metrics));
    }
    const std::size_t count = BarList::rowsIn(rest.height(), metrics);
    const auto barsFrom = [&](std::size_t from) {
        std::vector<BarRow> bars;
        for (std::size_t row = from; row < std::min(from + count, m_rows.size()); ++row)
            bars.push_back(barOf(m_rows[row]));
        return bars;
    };
    BarList list{m_headings, m_parts.size() > 1 ? "Split" : "", static_cast<double>(m_longest)};
    list.fitLabels(barsFrom(0), metrics); // so that the columns stay put while it scrolls
    list.paint(painter, theme(), rest, barsFrom(first), isStretched);
}

} // namespace wideshot
