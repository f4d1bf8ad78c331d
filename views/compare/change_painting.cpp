#include "views/compare/change_painting.h"

#include "model/analysis/compare/comparison_text.h"
#include "model/text.h"
#include "views/breakdown/loss_colours.h"
#include "views/chart/chart_painting.h"
#include "views/common/qt_text.h"
#include "views/common/text_line.h"
#include "views/compare/compared_runs.h"
#include "views/flame/flame_painting.h"

#include <QCoreApplication>
#include <QPainter>

#include <cmath>

namespace wideshot {
namespace {

constexpr int headlinePadding = 8;
constexpr int legendSteps = 9;
constexpr int legendStepWidth = 10;

QString changeWords(const char *text)
{
    return QCoreApplication::translate("Comparison", text);
}

QFont headlineFont(const Theme &theme)
{
    QFont font = theme.font;
    font.setPointSizeF(QFontInfo(font).pointSizeF() * 1.25);
    font.setWeight(QFont::DemiBold);
    return font;
}

int runLineHeight(const Theme &theme)
{
    return QFontMetrics(theme.font).height() + 4;
}

// Both runs' bars have the same parts, so what one cannot tell apart the other does not either.
TimeSplit asCoarseAs(TimeSplit split, const TimeSplit &change)
{
    if (!change.computation)
        split.computation.reset();
    if (!change.waiting)
        split.waiting.reset();
    return split;
}

void paintChangeLine(QPainter &painter, QRect area, const Comparison &comparison, const Theme &theme)
{
    painter.setFont(headlineFont(theme));
    const QString text = plainText(changeText(comparison));
    TextLine(painter, area).add(text, theme.text);
    area.setLeft(area.left() + painter.fontMetrics().horizontalAdvance(text) + 24);
    painter.setFont(theme.font);
    TextLine line(painter, area);
    if (!comparison.hasAnythingInCommon)
        line.addBold(changeWords("The runs have nothing in common."), theme.warning);
    if (const std::optional<TimesOfBoth> whole = comparison.whole(); whole && whole->change().computation) {
        for (const SplitPart &part : partsOf(whole->change(), theme))
            line.addEntry(part.colour, part.name + u' ' + plainText(formatChange(part.time)), theme.text);
    }
}

void paintRunLines(QPainter &painter, const QRect &area, const ComparedRuns &runs, const Theme &theme)
{
    const Comparison &comparison = *runs.comparison;
    painter.setFont(theme.font);
    const QFontMetrics metrics = painter.fontMetrics();
    const auto widest = [&](const OfBothRuns<QString> &texts) {
        const int width = std::max(metrics.horizontalAdvance(texts[runA]), metrics.horizontalAdvance(texts[runB]));
        return std::min(width + 2, area.width() * 2 / 5);
    };
    const OfBothRuns<QString> times{timeAndScopeText(*comparison.runs[runA]), timeAndScopeText(*comparison.runs[runB])};
    const int titleLeft = area.left() + metrics.height() + 2;
    const int timeLeft = titleLeft + widest(runs.titles) + 16;
    const int barLeft = timeLeft + widest(times) + 16;
    for (const std::size_t run : bothRuns) {
        const int height = runLineHeight(theme);
        const QRect line(area.left(), area.top() + (static_cast<int>(run) * height), area.width(), height);
        TextLine(painter, line).addBold(letterOfRun(run), theme.text);
        TextLine(painter, QRect(titleLeft, line.top(), widest(runs.titles), height))
            .add(metrics.elidedText(runs.titles[run], Qt::ElideMiddle, widest(runs.titles)), theme.text);
        TextLine(painter, QRect(timeLeft, line.top(), widest(times), height)).add(times[run], theme.mutedText);
        if (const RunBar bar = barOfRun(comparison, run, theme); !bar.segments.empty())
            paintStackedBar(painter, QRect(barLeft, line.top() + 3, line.right() + 1 - barLeft, height - 6),
                            bar.segments, bar.whole);
    }
}

Time changeOfFrame(const FlameSums &sums)
{
    return std::llround(sums.weight) - std::llround(sums.baseline);
}

QString frameChange(const FlameSums &sums, const std::optional<Metric> &metric)
{
    const Time change = changeOfFrame(sums);
    if (change == 0)
        return changeWords("no change");
    const std::string share =
        sums.baseline > 0 ? formatRelativeChange((sums.weight - sums.baseline) / sums.baseline) : "only in B";
    return plainText(formatChange(change, metric) + " (" + share + ')');
}

QString frameToolTip(const FlameFrame &frame, const std::optional<Metric> &metric)
{
    const auto row = [&](const char *name, double time) {
        return figureRow(changeWords(name), plainText(formatCompared(std::llround(time), metric)));
    };
    return figureTable(row(metric ? "A" : "A, per processor", frame.sums.baseline) +
                       row(metric ? "B" : "B, per processor", frame.sums.weight) +
                       figureRow(changeWords("Change"), frameChange(frame.sums, metric)));
}

} // namespace

QColor differentialColour(double share, const Theme &theme)
{
    using Ends = std::array<QRgb, 3>; // faster, the same, slower
    const Ends usual = theme.isDark ? Ends{0x3f83d6, 0x3c4048, 0xd9534a} : Ends{0x3a7fd5, 0xe6e7ea, 0xe0483c};
    // In grey, both ends of those look alike. These go one way from pale to strong.
    const Ends inPrint = theme.isDark ? Ends{0x173f6e, 0x74777c, 0xffc489} : Ends{0xcfeaff, 0xa6a8ac, 0x8c2d04};
    const auto [faster, same, slower] = theme.isPrintSafe ? inPrint : usual;
    // Small changes must show, and twice or half the time is as strong as it gets.
    const auto strength = static_cast<float>(std::pow(std::min(std::abs(share) * 2, 1.0), 0.7));
    return blend(same, share > 0 ? slower : faster, strength);
}

std::vector<SplitPart> partsOf(const TimeSplit &split, const Theme &theme)
{
    const auto colour = [&](TimePart part) { return timePartColour(part, theme); };
    if (!split.computation)
        return {{changeWords("Time"), split.time, theme.mutedText.rgb()}};
    const SplitPart computation{changeWords("Computation"), *split.computation, colour(TimePart::Productive)};
    const Time rest = split.time - *split.computation;
    if (!split.waiting)
        return {computation, {changeWords("Waiting and transfer"), rest, colour(TimePart::Communication)}};
    return {computation,
            {changeWords("Waiting"), *split.waiting, colour(TimePart::Waiting)},
            {changeWords("Transfer"), rest - *split.waiting, colour(TimePart::Communication)}};
}

RunBar barOfRun(const Comparison &comparison, std::size_t run, const Theme &theme)
{
    const Time longest = std::max(comparison.runs[runA]->whole.value_or(TimeSplit()).time,
                                  comparison.runs[runB]->whole.value_or(TimeSplit()).time);
    const std::optional<TimeSplit> &whole = comparison.runs[run]->whole;
    if (!whole || longest == 0)
        return {};
    RunBar bar{.whole = static_cast<double>(longest)};
    const TimeSplit change = comparison.whole().value_or(TimesOfBoth()).change();
    for (const SplitPart &part : partsOf(asCoarseAs(*whole, change), theme))
        bar.segments.push_back({static_cast<double>(part.time), part.colour});
    return bar;
}

Time reachOf(const TimeSplit &change)
{
    const Time computation = change.computation.value_or(0);
    const Time waiting = change.waiting.value_or(0);
    Time added = 0;
    for (const Time part : {computation, waiting, change.time - computation - waiting})
        added = saturatingAdd(added, std::max<Time>(part, 0));
    return std::max(added, saturatingAdd(added, -change.time));
}

void paintChange(QPainter &painter, const QRect &area, const TimeSplit &change, Time fullReach, const Theme &theme,
                 const std::optional<Metric> &metric)
{
    const int textWidth = QFontMetrics(theme.font).horizontalAdvance(QStringLiteral("+8.88 ms"));
    painter.setFont(theme.font);
    painter.setPen(theme.text);
    painter.drawText(QRect(area.left(), area.top() - 4, textWidth, area.height() + 8),
                     Qt::AlignRight | Qt::AlignVCenter | Qt::TextDontClip,
                     plainText(formatChange(change.time, metric)));
    const int half = (area.width() - textWidth - 10) / 2;
    const int middle = area.right() - half;
    const double scale = half / static_cast<double>(std::max<Time>(fullReach, 1));
    std::array<double, 2> reached{}; // to the left, and to the right
    for (const SplitPart &part : partsOf(change, theme)) {
        double &reach = reached.at(part.time > 0 ? 1 : 0);
        const int from = qRound(reach);
        reach += std::abs(static_cast<double>(part.time)) * scale;
        const int width = qRound(reach) - from;
        painter.fillRect(part.time > 0 ? middle + 1 + from : middle - from - width, area.top(), width, area.height(),
                         QColor(part.colour));
    }
    painter.fillRect(middle, area.top() - 4, 1, area.height() + 8, theme.border);
}

int headlineHeight(const Theme &theme)
{
    return QFontMetrics(headlineFont(theme)).height() + 6 + (2 * runLineHeight(theme)) + (2 * headlinePadding);
}

void paintHeadline(QPainter &painter, const QRect &area, const ComparedRuns &runs, const Theme &theme, int reserved)
{
    painter.fillRect(area, theme.background);
    painter.fillRect(area.left(), area.bottom(), area.width(), 1, theme.border);
    const QRect inner = area.adjusted(headlinePadding, headlinePadding, -headlinePadding, -headlinePadding);
    const int lineHeight = QFontMetrics(headlineFont(theme)).height();
    paintChangeLine(painter, QRect(inner.topLeft(), QSize(inner.width() - reserved, lineHeight)), *runs.comparison,
                    theme);
    paintRunLines(painter, inner.adjusted(0, lineHeight + 6, 0, 0), runs, theme);
}

QString timeAndScopeText(const RunTimes &run)
{
    const bool isWhole = run.steps || !run.trace->hasTimeAxis() || run.scope.range == run.trace->range();
    return plainText(timeText(run) + (isWhole ? "" : ", from " + formatRange(run.scope.range)));
}

FlameLook differentialLook(const Theme &theme, const std::optional<Metric> &metric)
{
    const auto colour = [theme](const FlameLayout &, const FlameFrame &frame) {
        const double weight = frame.sums.weight;
        const double baseline = frame.sums.baseline;
        return differentialColour((weight - baseline) / std::max({weight, baseline, 1.0}), theme);
    };
    const auto figure = [metric](const FlameFrame &frame) {
        return plainText(formatChange(changeOfFrame(frame.sums), metric));
    };
    const auto toolTip = [metric](const FlameLayout &, const FlameFrame &frame) { return frameToolTip(frame, metric); };
    return {theme, colour, figure, toolTip};
}

void paintDifferentialLegend(QPainter &painter, const QRect &area, const Theme &theme)
{
    painter.setFont(theme.font);
    painter.setPen(theme.mutedText);
    painter.drawText(area, Qt::AlignLeft | Qt::AlignVCenter, changeWords("Faster"));
    painter.drawText(area, Qt::AlignRight | Qt::AlignVCenter, changeWords("Slower"));
    const int left = area.left() + painter.fontMetrics().horizontalAdvance(changeWords("Faster")) + 6;
    for (int step = 0; step < legendSteps; ++step) {
        painter.fillRect(left + (step * legendStepWidth), area.center().y() - 4, legendStepWidth, 10,
                         differentialColour((step / (legendSteps - 1.0)) - 0.5, theme));
    }
}

int differentialLegendWidth(const Theme &theme)
{
    return QFontMetrics(theme.font).horizontalAdvance(changeWords("Faster") + changeWords("Slower")) + 12 +
           (legendSteps * legendStepWidth);
}

} // namespace wideshot
