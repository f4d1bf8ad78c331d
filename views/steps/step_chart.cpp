#include "views/steps/step_chart.h"

#include "model/text.h"
#include "model/trace.h"
#include "views/breakdown/loss_colours.h"
#include "views/common/fill_rects.h"
#include "views/common/qt_text.h"
#include "views/common/text_line.h"
#include "views/common/time_axis.h"

#include <QCoreApplication>
#include <QPainter>

#include <cmath>

namespace wideshot {

namespace {

constexpr int stepChartMargin = 10;
constexpr double widestStepBar = 90;
constexpr double slowMarkSize = 4;

QString stepText(const char *text)
{
    return QCoreApplication::translate("Steps", text);
}

// The first of 1, 2, 5, 10, 20 and so on that divides `whole` into pieces at least `spacing` long in `length`.
Time roundPiece(Time whole, double length, double spacing)
{
    return Ruler(TimeAxis({0, std::max<Time>(1, whole)}, 0, std::max(1.0, length)), spacing).step;
}

} // namespace

StepChart::StepChart(std::shared_ptr<const Steps> steps, StepSpan shown, const QRect &area, Theme theme,
                     qreal pixelRatio, Heading heading)
    : m_steps(std::move(steps)), m_theme(std::move(theme)), m_heading(heading), m_area(area),
      m_line(QFontMetrics(m_theme.font).height())
{
    const int labels = QFontMetrics(m_theme.smallFont()).horizontalAdvance(QStringLiteral("00.00 ms")) + 6;
    m_plot = area.adjusted(stepChartMargin + labels, (heading == Heading::None ? 0 : m_line) + 20, -stepChartMargin,
                           -m_line - 8);
    m_plot.setSize(m_plot.size().expandedTo({1, 1}));
    const std::span part = std::span(m_steps->steps).subspan(shown.first, shown.size());
    m_top = std::max<Time>(1, std::ranges::max_element(part, {}, &StepTimes::duration)->duration);
    m_tick = roundPiece(m_top, m_plot.height(), 1.6 * m_line);
    makeBars(shown, pixelRatio);
}

void StepChart::makeBars(StepSpan shown, qreal pixelRatio)
{
    const std::size_t count = std::min(shown.size(), static_cast<std::size_t>(std::ceil(m_plot.width() * pixelRatio)));
    const double width = std::min(widestStepBar, m_plot.width() / static_cast<double>(count));
    const double gap = width >= 12 ? std::round(width / 6) : width >= 4 ? 1 : 0;
    const double left = m_plot.left() + std::round((m_plot.width() - (width * static_cast<double>(count))) / 2);
    const auto edge = [&](std::size_t index) {
        return left + (std::round(static_cast<double>(index) * width * pixelRatio) / pixelRatio);
    };
    for (std::size_t index = 0; index < count; ++index) {
        const StepSpan span{shown.first + (index * shown.size() / count),
                            shown.first + ((index + 1) * shown.size() / count)};
        Bar bar{.span = span,
                .longest = span.first,
                .division = m_steps->steps[span.first].division,
                .left = edge(index) + gap,
                .right = edge(index + 1)};
        bar.division.times = {};
        for (std::size_t at = span.first; at < span.last; ++at) {
            const StepTimes &step = m_steps->steps[at];
            bar.longest = step.duration > m_steps->steps[bar.longest].duration ? at : bar.longest;
            bar.slowCount += step.isSlow ? 1 : 0;
            bar.meanDuration += static_cast<double>(step.duration) / static_cast<double>(span.size());
            std::ranges::transform(bar.division.times, step.division.times, bar.division.times.begin(), saturatingAdd);
        }
        m_bars.push_back(bar);
    }
}

double StepChart::yOf(double duration) const
{
    return std::round(m_plot.bottom() + 1 - (m_plot.height() * duration / static_cast<double>(m_top)));
}

const StepChart::Bar *StepChart::barAt(QPointF point) const
{
    if (point.x() < m_bars.front().left - slowMarkSize || point.x() > m_bars.back().right + slowMarkSize ||
        point.y() < m_area.top() + m_line + 6)
        return nullptr;
    const Bar *found = &*std::min(std::ranges::upper_bound(m_bars, point.x(), {}, &Bar::right), m_bars.end() - 1);
    for (const Bar &bar : m_bars) {
        if (bar.slowCount > 0 && std::abs(((bar.left + bar.right) / 2) - point.x()) <= slowMarkSize &&
            m_steps->steps[bar.longest].duration > m_steps->steps[found->longest].duration)
            found = &bar;
    }
    return found;
}

const StepChart::Bar *StepChart::barOf(std::size_t step) const
{
    const auto found = std::ranges::upper_bound(m_bars, step, {}, [](const Bar &bar) { return bar.span.last; });
    return found != m_bars.end() && found->span.contains(step) ? &*found : nullptr;
}

QString StepChart::toolTipOf(const Bar &bar, const Trace &trace) const
{
    const std::vector<StepTimes> &steps = m_steps->steps;
    const StepTimes &step = steps[bar.longest];
    QString text = stepText("<b>Step %1</b>: %2").arg(step.number).arg(htmlText(formatDuration(step.duration)));
    if (step.isSlow && m_steps->median > 0)
        text += stepText(", %1 times the median")
                    .arg(static_cast<double>(step.duration) / static_cast<double>(m_steps->median), 0, 'f', 1);
    if (bar.span.size() > 1) {
        text += stepText("<br>The longest of steps %1 to %2, whose mean is %3")
                    .arg(steps[bar.span.first].number)
                    .arg(steps[bar.span.last - 1].number)
                    .arg(htmlText(formatDuration(std::llround(bar.meanDuration))));
    }
    QString rows;
    for (const TimePart part : timeParts) {
        if (step.division[part] > 0)
            rows += swatchRow(timePartColour(part, m_theme), plainText(step.division.titleOf(part)),
                              plainText(formatShare(step.division.share(step.division[part]))));
    }
    return stepText("%1<table>%2</table>Busiest: %3").arg(text, rows, htmlText(trace.lanes[step.busiestLane].label));
}

void StepChart::paint(QPainter &painter, const Emphasis &emphasis, bool hasLegend) const
{
    if (m_heading != Heading::None)
        paintKey(painter, hasLegend);
    paintEmphasis(painter, emphasis);
    paintAxes(painter);
    paintBars(painter);
    paintSlowMarks(painter);
    const double median = yOf(static_cast<double>(m_steps->median));
    if (m_steps->steps.size() > 2 && median >= m_plot.top()) {
        painter.setPen(QPen(withAlpha(m_theme.text, 0.6F), 1, Qt::DashLine));
        painter.drawLine(QLineF(m_plot.left(), median, m_plot.right(), median));
    }
}

std::vector<std::pair<QRgb, QString>> StepChart::keyEntries() const
{
    std::vector<std::pair<QRgb, QString>> entries;
    for (const TimePart part : timeParts) {
        if (std::ranges::any_of(m_bars, [&](const Bar &bar) { return bar.division.share(bar.division[part]) > 0.001; }))
            entries.emplace_back(timePartColour(part, m_theme), timePartName(part));
    }
    if (m_bars.back().span.size() > 1)
        entries.emplace_back(m_theme.border.rgb(), stepText("Longest in a bar"));
    return entries;
}

void StepChart::paintKey(QPainter &painter, bool hasLegend) const
{
    painter.setFont(m_theme.font);
    const auto entries = hasLegend ? keyEntries() : std::vector<std::pair<QRgb, QString>>();
    int width = 0;
    for (const auto &[colour, name] : entries)
        width += TextLine::widthOf(painter.fontMetrics(), name, true);
    const QRect line(m_area.left() + stepChartMargin, m_area.top() + 2, m_area.width() - (2 * stepChartMargin),
                     m_line + 2);
    if (width > line.width() * 3 / 5) // the bars cannot be read without the key, so it takes the line
        width = line.width() + stepChartMargin;
    else
        TextLine(painter, line.adjusted(0, 0, -width - stepChartMargin, 0))
            .add(plainText(m_steps->overview), m_theme.text);
    TextLine key(painter, line.adjusted(line.width() - width + stepChartMargin, 0, stepChartMargin, 0));
    for (const auto &[colour, name] : entries)
        key.addEntry(colour, name, m_theme.mutedText);
}

void StepChart::paintAxes(QPainter &painter) const
{
    painter.setFont(m_theme.smallFont());
    painter.setPen(m_theme.mutedText);
    for (Time duration = 0; duration <= m_top; duration += m_tick) {
        const double y = yOf(static_cast<double>(duration));
        painter.fillRect(QRectF(m_plot.left(), y, m_plot.width(), 1), duration == 0 ? m_theme.border : m_theme.grid);
        painter.drawText(QRectF(m_area.left(), y - m_line, m_plot.left() - m_area.left() - 6, 2 * m_line),
                         Qt::AlignRight | Qt::AlignVCenter, plainText(formatMoment(duration, m_tick)));
    }
    const std::vector<StepTimes> &steps = m_steps->steps;
    const StepSpan shown{m_bars.front().span.first, m_bars.back().span.last};
    const int widest = painter.fontMetrics().horizontalAdvance(QString::number(steps[shown.last - 1].number));
    const std::int64_t numbers = steps[shown.last - 1].number - steps[shown.first].number + 1;
    const std::int64_t every = roundPiece(numbers, m_bars.back().right - m_bars.front().left, (1.5 * widest) + 14);
    double free = m_area.left();
    for (const Bar &bar : m_bars) {
        // The first multiple from this bar's first step on, if that is before the next bar's.
        const std::int64_t number = (steps[bar.span.first].number + every - 1) / every * every;
        const QRectF label(((bar.left + bar.right - widest) / 2) - 4, m_plot.bottom() + 4, widest + 8, m_line);
        const bool isOwn = number <= steps[bar.span.last - 1].number;
        if (isOwn && label.left() >= free && label.right() <= m_area.right() + 4) {
            painter.drawText(label, Qt::AlignHCenter | Qt::AlignTop, QString::number(number));
            free = label.right();
        }
    }
}

void StepChart::paintBars(QPainter &painter) const
{
    std::array<std::vector<QRectF>, timePartCount> ofParts;
    std::vector<QRectF> longest;
    for (const Bar &bar : m_bars) {
        const auto between = [&](double low, double high) {
            return QRectF(QPointF(bar.left, yOf(high)), QPointF(bar.right, yOf(low)));
        };
        double done = 0;
        for (const TimePart part : timeParts) {
            const double next = done + (bar.meanDuration * bar.division.share(bar.division[part]));
            if (!between(done, next).isEmpty())
                ofParts.at(static_cast<std::size_t>(part)).push_back(between(done, next));
            done = next;
        }
        if (const QRectF rest = between(done, static_cast<double>(m_steps->steps[bar.longest].duration));
            bar.span.size() > 1 && !rest.isEmpty())
            longest.push_back(rest);
    }
    fillRects(painter, longest, m_theme.border);
    for (const TimePart part : timeParts)
        fillRects(painter, ofParts.at(static_cast<std::size_t>(part)), timePartColour(part, m_theme));
}

void StepChart::paintSlowMarks(QPainter &painter) const
{
    painter.save();
    painter.setPen(Qt::NoPen);
    painter.setBrush(m_theme.warning);
    for (const Bar &bar : m_bars) {
        if (bar.slowCount == 0)
            continue;
        const QPointF tip((bar.left + bar.right) / 2,
                          yOf(static_cast<double>(m_steps->steps[bar.longest].duration)) - 2);
        painter.setRenderHint(QPainter::Antialiasing, false);
        if (bar.span.size() > 1)
            painter.drawRect(QRectF(QPointF(bar.left, tip.y() + 2), QPointF(bar.right, yOf(bar.meanDuration))));
        painter.setRenderHint(QPainter::Antialiasing);
        painter.drawPolygon(QPolygonF{tip, tip + QPointF(-slowMarkSize, -1.6 * slowMarkSize),
                                      tip + QPointF(slowMarkSize, -1.6 * slowMarkSize)});
    }
    painter.restore();
}

void StepChart::paintEmphasis(QPainter &painter, const Emphasis &emphasis) const
{
    const auto shade = [&](std::optional<std::size_t> step, float alpha) {
        if (const Bar *bar = step ? barOf(*step) : nullptr) {
            const double margin = std::clamp((bar->right - bar->left) / 10, 2.0, 6.0);
            painter.fillRect(QRectF(QPointF(bar->left - margin, m_plot.top() - 10),
                                    QPointF(bar->right + margin, m_area.bottom() - 2)),
                             withAlpha(m_theme.accent, alpha));
        }
    };
    shade(emphasis.hovered, 0.08F);
    shade(emphasis.current, 0.16F);
    if (!emphasis.visible)
        return;
    const auto isVisible = [&](const Bar &bar) {
        return m_steps->steps[bar.span.first].range.begin < emphasis.visible->end &&
               m_steps->steps[bar.span.last - 1].range.end > emphasis.visible->begin;
    };
    const auto first = std::ranges::find_if(m_bars, isVisible);
    if (first == m_bars.end() || std::ranges::all_of(m_bars, isVisible))
        return;
    const double right = std::find_if(m_bars.rbegin(), m_bars.rend(), isVisible)->right;
    painter.fillRect(QRectF(first->left, m_plot.bottom() + 2, std::max(2.0, right - first->left), 2), m_theme.accent);
}

} // namespace wideshot
