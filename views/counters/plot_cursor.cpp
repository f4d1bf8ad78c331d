#include "views/counters/plot_cursor.h"

#include "model/text.h"
#include "views/common/fill_rects.h"
#include "views/common/qt_text.h"
#include "views/common/text_line.h"
#include "views/counters/plot_painter.h"

#include <QPainter>

#include <cmath>

namespace wideshot {

namespace {

constexpr std::size_t mostListedSeries = 4;
constexpr std::size_t mostToolTipRows = 10;

} // namespace

PlotCursor::PlotCursor(const GraphScene &scene, const GraphLayout::Row &row, const PlotData &plot, Time time,
                       std::optional<int> pointerY)
    : m_state(scene.state), m_row(row), m_plot(plot), m_axis(scene.axis), m_time(time)
{
    const TimeRange column = m_axis.columnRange(m_axis.columnOf(time));
    for (std::size_t series = 0; series < row.series.size(); ++series) {
        const ValueBand band = bandIn(m_state.trace->counters[row.series[series]], plot.request.quantity, column);
        if (!band.isEmpty())
            m_readings.push_back({series, band});
    }
    if (pointerY && row.series.size() > 1 && !m_readings.empty()) {
        m_picked = std::ranges::min(m_readings, {}, [&](const Reading &reading) {
            return std::max({yOf(reading.band.max) - *pointerY, *pointerY - yOf(reading.band.min), 0.0});
        });
    }
}

const Counter &PlotCursor::counterOf(const Reading &reading) const
{
    return m_state.trace->counters[m_row.series[reading.series]];
}

QRgb PlotCursor::colourOf(const Reading &reading) const
{
    const std::size_t inCrowd = m_picked && m_picked->series == reading.series ? 1 : 0;
    return Palette::seriesColour(m_plot.request.isCrowd() ? inCrowd : reading.series, m_state.theme);
}

QString PlotCursor::textOf(ValueBand band, std::span<const CounterId> series) const
{
    const std::string unit = plottedUnit(*m_state.trace, series, m_plot.request.quantity);
    const std::string low = plottedText(band.min, unit);
    const std::string high = plottedText(band.max, unit);
    return plainText(low == high ? low : low + " to " + high);
}

QString PlotCursor::textOf(const Reading &reading) const
{
    return textOf(reading.band, m_row.series.subspan(reading.series, 1));
}

double PlotCursor::yOf(double value) const
{
    return m_row.curveTop() + ((1 - m_plot.scale.fraction(value)) * m_row.curveHeight()) + 0.5;
}

std::vector<PlotCursor::Piece> PlotCursor::pieces() const
{
    if (m_readings.empty())
        return {};
    if (m_row.series.size() == 1)
        return {{std::nullopt, textOf(m_readings.front())}};
    std::vector<Piece> pieces;
    if (m_row.series.size() <= mostListedSeries) {
        for (const Reading &reading : m_readings)
            pieces.push_back({colourOf(reading), textOf(reading)});
        return pieces;
    }
    if (m_picked)
        pieces.push_back({colourOf(*m_picked), seriesLabel(counterOf(*m_picked)) + ": " + textOf(*m_picked)});
    ValueBand all;
    for (const Reading &reading : m_readings)
        all.merge(reading.band);
    pieces.push_back({std::nullopt, "all: " + textOf(all, m_row.series)});
    return pieces;
}

QString PlotCursor::text() const
{
    QStringList texts;
    for (const Piece &piece : pieces())
        texts << piece.text;
    return texts.join(QStringLiteral(", "));
}

QString PlotCursor::toolTip() const
{
    std::vector<Reading> readings = m_readings;
    std::ranges::stable_sort(readings, std::greater(), [](const Reading &reading) { return reading.band.max; });
    QString rows;
    for (const Reading &reading : readings | std::views::take(mostToolTipRows))
        rows += swatchRow(colourOf(reading), seriesLabel(counterOf(reading)), textOf(reading));

    const Counter &first = m_state.trace->counters[m_row.series.front()];
    QString text = QStringLiteral("<nobr><b>%1</b>%2 at %3</nobr><table>%4</table>")
                       .arg(htmlText(first.name), m_plot.request.quantity == Quantity::Rate ? ", rate" : "",
                            htmlText(formatMoment(m_time, std::llround(m_axis.timePerPixel()) + 1)), rows);
    if (readings.empty())
        text += QStringLiteral("<div>Nothing is known here</div>");
    if (readings.size() > mostToolTipRows)
        text += QStringLiteral("<div>The highest of %1</div>").arg(htmlText(formatCount(std::ssize(readings))));
    if (!first.description.empty())
        text += QStringLiteral("<div><i>%1</i></div>").arg(htmlText(first.description));
    return text;
}

void PlotCursor::paintCurves(QPainter &painter) const
{
    if (m_picked && m_plot.request.axis == m_axis) {
        const QSizeF unit(m_axis.columnWidth(), -1.0 * m_row.curveHeight() / m_plot.request.levels);
        std::vector<QRectF> rects =
            stepRects(measureSeries(counterOf(*m_picked), m_plot.request, m_plot.scale),
                      QPointF(m_axis.left(), m_row.curveTop() + m_row.curveHeight()), unit, m_axis.columnWidth());
        for (QRectF &rect : rects)
            rect.adjust(0, -1, 1, 0);
        fillRects(painter, rects, colourOf(*m_picked));
    }
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(m_state.theme.background);
    for (const Reading &reading : m_readings) {
        if (!m_plot.request.isCrowd() || (m_picked && m_picked->series == reading.series)) {
            painter.setBrush(QColor(colourOf(reading)));
            painter.drawEllipse(QPointF(std::floor(m_axis.x(m_time)) + 0.5, yOf(reading.band.max)), 3.5, 3.5);
        }
    }
}

void PlotCursor::paint(QPainter &painter) const
{
    constexpr int padding = 6;
    constexpr int distance = 10;
    const std::vector<Piece> shown = pieces();
    if (shown.empty())
        return;
    const Theme &theme = m_state.theme;
    painter.save();
    paintCurves(painter);

    painter.setFont(theme.font);
    int width = 0;
    for (const Piece &piece : shown)
        width += TextLine::widthOf(painter.fontMetrics(), piece.text, piece.swatch.has_value());
    const int x = qRound(m_axis.x(m_time));
    // Tooltips open to the right.
    const int left = x - distance - width >= m_axis.left()
                         ? x - distance - width
                         : std::max(0, std::min(x + distance, qRound(m_axis.right()) - width));
    const int height = painter.fontMetrics().height() + 4;
    const int dot = qRound(yOf(m_picked.value_or(m_readings.front()).band.max));
    const int above = dot - padding - height;
    const QRect box(left, above >= m_row.top ? above : std::min(dot + padding, m_row.bottom() - height), width, height);
    painter.setPen(theme.border);
    painter.setBrush(withAlpha(theme.background, 0.92F));
    painter.drawRoundedRect(QRectF(box).adjusted(0.5, 0.5, -0.5, -0.5), 3, 3);
    TextLine line(painter, box.adjusted(padding, 0, 0, 0));
    for (const Piece &piece : shown) {
        if (piece.swatch)
            line.addEntry(*piece.swatch, piece.text, theme.text);
        else
            line.add(piece.text, theme.text);
    }
    painter.restore();
}

} // namespace wideshot
