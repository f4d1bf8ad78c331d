#include "views/kernel/kernel_bars.h"

#include "model/analysis/arithmetic.h"
#include "model/analysis/profile_asides.h"
#include "model/text.h"
#include "views/chart/chart_text.h"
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

// The seven hues of a graph's lines would come round again for TCP, which often stands beside SYSCALL.
QRgb kernelPartColour(std::size_t part, const Theme &theme)
{
    if (part == static_cast<std::size_t>(KernelGroup::Tcp))
        return theme.isDark ? qRgb(0xe8, 0x62, 0x55) : qRgb(0xb8, 0x2e, 0x26);
    return Palette::seriesColour(part, theme.isDark);
}

QRgb unsplitColour(const Theme &theme)
{
    return theme.grid.rgb();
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
    const KernelProfile profile = kernelProfile(*m_state.trace, scope, stop);
    if (profile.hasGroups || !profile.symbols.empty())
        addFunctions(profile, children);
    else
        addRoutines(scope);
    std::erase_if(m_rows, [&](const Row &row) { return names != nullptr && !(*names)[row.name]; });
    std::ranges::stable_sort(m_rows, std::greater(), [](const Row &row) { return std::pair(row.inKernel, row.time); });
    for (const Row &row : m_rows) {
        m_longest = std::max({m_longest, row.time.value_or(0), row.inKernel.value_or(0)});
        for (std::size_t part = 0; part < row.amounts.size(); ++part)
            m_parts[part].isUsed = m_parts[part].isUsed || row.amounts[part] > 0;
    }
    if (!notes().empty())
        m_parts.push_back({"Split unknown", {}, unsplitColour(theme()), true});
}

void KernelBars::addFunctions(const KernelProfile &profile, Children children)
{
    const auto addPart = [&](std::string_view name, std::string_view meaning) {
        m_parts.push_back({plainText(name), plainText(meaning), kernelPartColour(m_parts.size() - 1, theme())});
    };
    m_headings = {"Function", "Time", profile.hasGroups ? "Kernel" : "Symbols", "Share"};
    m_parts.push_back({profile.hasGroups ? "User mode" : "All else", {}, userModeColour(theme())});
    for (std::size_t index = 0; index < (profile.hasGroups ? kernelGroupCount : profile.symbols.size()); ++index) {
        const auto group = static_cast<KernelGroup>(index);
        if (profile.hasGroups)
            addPart(kernelGroupName(group), kernelGroupMeaning(group));
        else
            addPart(profile.symbols[index], {});
    }
    for (const KernelFunction &function : profile.functions) {
        const KernelSplit &split = function.split(children);
        Row &row = m_rows.emplace_back(Row{function.name, split.time, split.all.exclusive, {0}});
        // Inclusive times overlap, so only exclusive ones are stacked.
        for (const KernelSums &sums : profile.hasGroups ? std::span<const KernelSums>(split.groups) : split.symbols) {
            row.amounts.push_back(sums.exclusive.value_or(0));
            if (!profile.hasGroups && sums.exclusive)
                row.inKernel = saturatingAdd(row.inKernel.value_or(0), *sums.exclusive);
        }
        if (!row.inKernel)
            row.amounts.clear();
        else
            row.amounts.front() = std::max<Time>(row.time.value_or(0) - *row.inKernel, 0);
    }
}

void KernelBars::addRoutines(const Scope &scope)
{
    m_headings = {"Routine", "Exclusive"};
    m_parts.push_back({"Kernel", {}, Palette::categoryColour(Category::Kernel, theme().isDark)});
    for (const AsideSum &sum : sumAsides(*m_state.trace, scope.lanes, AsideKind::KernelRoutine))
        m_rows.push_back({sum.name, sum.exclusive, sum.exclusive, {sum.exclusive}});
}

std::vector<std::string> KernelBars::notes() const
{
    if (std::ranges::all_of(m_rows, [](const Row &row) { return row.inKernel.has_value(); }))
        return {};
    return {"Some bars cannot be split: the run lacks the call paths, or the exclusive times, that it would take."};
}

QString KernelBars::toolTip(std::size_t index) const
{
    const Row &row = m_rows[index];
    QString text =
        QStringLiteral("<b>%1</b> %2<table>").arg(htmlText(m_state.palette->label(row.name)), durationText(row.time));
    for (std::size_t place = 0; place < row.amounts.size(); ++place) {
        const Part &part = m_parts[place];
        if (row.amounts[place] > 0) {
            text += swatchRow(part.colour, part.meaning.isEmpty() ? part.name : part.name + ": " + part.meaning,
                              durationText(row.amounts[place]) + "  " + shareOrNothing(row.amounts[place], row.time));
        }
    }
    return text + "</table>";
}

BarRow KernelBars::barOf(const Row &row) const
{
    BarRow bar{m_state.palette->label(row.name),
               {},
               {durationText(row.time), durationText(row.inKernel), shareOrNothing(row.inKernel, row.time)}};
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
