#include "views/overview/overview_strip.h"

#include "model/text.h"
#include "views/common/fill_rects.h"
#include "views/common/latest_job.h"
#include "views/common/qt_text.h"
#include "views/common/text_line.h"
#include "views/common/time_navigator.h"
#include "views/common/top_names.h"
#include "views/common/viewport.h"
#include "views/overview/run_shares.h"

#include <QMouseEvent>
#include <QPainter>
#include <QToolTip>

#include <cmath>
#include <numeric>

namespace wideshot {

namespace {

constexpr int padding = 5;
constexpr double gripReach = 5;
constexpr double narrowestWindow = 3;

// From the bottom up, scaled so that the busiest column is full: most threads of a program are mostly idle.
QImage drawShares(const RunShares &shares, const Palette &palette, int height)
{
    double busiest = 0;
    for (std::size_t column = 0; column < shares.columnCount; ++column)
        busiest = std::max(busiest, std::reduce(shares.of(column).begin(), shares.of(column).end()));

    QImage image(static_cast<int>(shares.columnCount), height, QImage::Format_RGB32);
    image.fill(palette.groupColour(noGroup));
    for (int column = 0; column < image.width(); ++column) {
        const std::span<const double> parts = shares.of(column);
        double stacked = 0;
        int row = 0;
        for (std::size_t group = noGroup + 1; group < parts.size(); ++group) {
            if (parts[group] <= 0)
                continue;
            stacked += parts[group];
            const int top = std::clamp(static_cast<int>(std::lround(stacked / busiest * height)), 1, height);
            for (; row < top; ++row)
                image.setPixel(column, height - 1 - row, palette.groupColour(static_cast<GroupId>(group)));
        }
    }
    return image;
}

// The highest value of any series in each column.
QImage drawPeaks(const ViewState &state, const CounterGraph &graph, std::span<const Time> edges, int height)
{
    std::vector<double> peaks(edges.size() - 1);
    std::vector<ValueBand> bands;
    for (const Counter &counter : state.trace->counters) {
        if (counter.name != graph.name)
            continue;
        counterBands(counter, graph.quantity, edges, bands);
        for (std::size_t column = 0; column < peaks.size(); ++column) {
            if (std::isfinite(bands[column].max))
                peaks[column] = std::max(peaks[column], bands[column].max);
        }
    }
    QImage image(static_cast<int>(peaks.size()), height, QImage::Format_ARGB32);
    image.fill(Qt::transparent);
    const double highest = peaks.empty() ? 0 : std::ranges::max(peaks);
    for (int column = 0; highest > 0 && column < image.width(); ++column) {
        for (int row = 0; row < std::ceil(peaks[column] / highest * height); ++row)
            image.setPixelColor(column, height - 1 - row, withAlpha(state.theme.accent, 0.45F));
    }
    return image;
}

// The names that take most of a column's time.
QString describeColumn(const ViewState &state, TimeRange column, const std::stop_token &stop)
{
    constexpr std::size_t mostRows = 6;
    const Scope scope{column, state.workLanes()};
    const double laneTime = static_cast<double>(column.length()) * static_cast<double>(scope.lanes.size());
    const std::vector<NameTime> names = topNames(state, scope, stop);
    QString rows;
    for (const NameTime &entry : names | std::views::take(mostRows)) {
        rows += swatchRow(state.palette->colour(entry.name), state.palette->label(entry.name),
                          plainText(formatShare(static_cast<double>(entry.time) / laneTime)));
    }
    return QStringLiteral("<b>%1</b><table>%2</table>").arg(htmlText(formatRange(column)), rows);
}

} // namespace

OverviewStrip::OverviewStrip(Viewport &viewport, QWidget *parent)
    : QWidget(parent), m_viewport(viewport), m_navigator(new TimeNavigator(viewport, this, [this] { return axis(); })),
      m_chartJob(new LatestJob(this)), m_hitsJob(new LatestJob(this)), m_toolTipJob(new LatestJob(this))
{
    setAccessibleName(tr("Overview of the whole run"));
    setAttribute(Qt::WA_OpaquePaintEvent);
    setMouseTracking(true);
    setFixedHeight((2 * QFontMetrics(viewport.state().theme.font).height()) + (2 * padding) + 6);

    m_navigator->setZoomArea([](QPointF) { return true; });
    m_navigator->setDragsWindow(true);
    connect(m_navigator, &TimeNavigator::clicked, this, [this](QPointF position) { centreOn(position.x()); });
    for (const auto signal : {&Viewport::visibleChanged, &Viewport::selectionChanged, &Viewport::marksChanged})
        connect(&viewport, signal, this, qOverload<>(&QWidget::update));
    for (const auto signal :
         {&Viewport::lanesChanged, &Viewport::looksChanged, &Viewport::marginsChanged, &Viewport::graphsChanged})
        connect(&viewport, signal, this, &OverviewStrip::refreshChart);
    connect(&viewport, &Viewport::hitsChanged, this, &OverviewStrip::refreshHits);
    connect(&viewport, &Viewport::traceChanged, this, &OverviewStrip::followTrace);
}

TimeAxis OverviewStrip::axis() const
{
    return m_viewport.axis(m_viewport.trace().range(), *this);
}

bool OverviewStrip::isBusy() const
{
    return m_chartJob->isRunning() || m_hitsJob->isRunning();
}

QRectF OverviewStrip::chartArea() const
{
    const TimeAxis whole = axis();
    return {whole.left(), padding, whole.width(), height() - (2.0 * padding) - 1};
}

QRectF OverviewStrip::spanOf(TimeRange range, double leastWidth) const
{
    const TimeAxis whole = axis();
    const double begin = whole.x(range.begin);
    const double end = whole.x(range.end);
    const double width = std::max(std::round(end - begin), leastWidth);
    const double left = std::min(std::round((begin + end - width) / 2), whole.right() - width);
    return {std::max(left, whole.left()), padding, width, chartArea().height()};
}

void OverviewStrip::refreshChart()
{
    update();
    if (!isVisible())
        return;
    const ViewState &state = m_viewport.state();
    Subject subject{state.workLanes(), state.palette,
                    QSize(axis().columnCount(), qRound(chartArea().height() * devicePixelRatioF()))};
    if (state.trace->stateCount == 0 && !state.graphs.empty())
        subject.graph = state.graphs.front();
    if (subject == m_subject)
        return;
    if (subject.pixels != m_subject.pixels)
        refreshHits();
    m_subject = std::move(subject);
    m_chartJob->start(
        [state, edges = axis().columnEdges(), height = m_subject.pixels.height(),
         graph = m_subject.graph](const std::stop_token &stop) {
            return graph ? drawPeaks(state, *graph, edges, height)
                         : drawShares(measureRunShares(state, edges, stop), *state.palette, height);
        },
        [this](QImage chart) {
            m_chart = std::move(chart);
            update();
        });
}

// In a long run, most snapshots add too little to be seen here.
void OverviewStrip::followTrace()
{
    const Trace &trace = m_viewport.trace();
    update();
    if (trace.isGrowing && m_subject.palette && m_viewport.state().workLanes() == m_subject.lanes &&
        trace.duration - m_subject.palette->trace().duration < trace.duration / axis().columnCount() / 4)
        return;
    refreshChart();
    if (m_viewport.state().hits)
        refreshHits();
}

void OverviewStrip::refreshHits()
{
    const ViewState &state = m_viewport.state();
    m_hitsJob->start(
        [trace = state.trace, hits = state.hits, edges = axis().columnEdges()](const std::stop_token &) {
            std::vector<std::uint64_t> counts(edges.size() - 1);
            if (hits)
                hits->addColumnCounts(std::nullopt, edges, counts);
            return counts;
        },
        [this](std::vector<std::uint64_t> counts) {
            m_hits = std::move(counts);
            update();
        });
}

OverviewStrip::Grip OverviewStrip::gripAt(double x) const
{
    const QRectF window = spanOf(m_viewport.state().visible, narrowestWindow);
    if (x < window.left() - gripReach || x > window.right() + gripReach)
        return Grip::None;
    if (window.width() < 3 * gripReach) // too narrow to have edges of its own
        return Grip::Middle;
    if (x <= window.left() + gripReach)
        return Grip::Begin;
    if (x >= window.right() - gripReach)
        return Grip::End;
    return m_viewport.state().visible == m_viewport.trace().range() ? Grip::None : Grip::Middle;
}

void OverviewStrip::centreOn(double x)
{
    const TimeRange visible = m_viewport.state().visible;
    if (gripAt(x) == Grip::None)
        m_viewport.pan(axis().time(x) - std::midpoint(visible.begin, visible.end));
}

void OverviewStrip::mousePressEvent(QMouseEvent *event)
{
    const double x = event->position().x();
    const Grip grip = event->button() == Qt::LeftButton ? gripAt(x) : Grip::None;
    if (x < axis().left() - gripReach)
        return;
    if (grip == Grip::Middle) {
        m_navigator->startPan(*event);
        return;
    }
    const auto timeAt = [whole = axis()](double at) { return std::clamp<Time>(whole.time(at), 0, whole.range().end); };
    const TimeRange visible = m_viewport.state().visible;
    const Time anchor = grip == Grip::None ? timeAt(x) : (grip == Grip::Begin ? visible.end : visible.begin);
    const auto stretch = [this, anchor, timeAt](QPointF position) {
        const Time time = timeAt(position.x());
        m_viewport.setVisible({std::min(anchor, time), std::max(anchor, time)});
    };
    m_navigator->startDrag(*event, {.move = stretch, .cursor = Qt::SizeHorCursor});
}

void OverviewStrip::mouseMoveEvent(QMouseEvent *event)
{
    const Grip grip = gripAt(event->position().x());
    if (grip == Grip::None)
        unsetCursor();
    else
        setCursor(grip == Grip::Middle ? Qt::OpenHandCursor : Qt::SizeHorCursor);
}

void OverviewStrip::mouseDoubleClickEvent(QMouseEvent *event)
{
    if (event->button() == Qt::LeftButton)
        m_viewport.setVisible(m_viewport.trace().range());
}

void OverviewStrip::showToolTip(QPoint position)
{
    const TimeAxis whole = axis();
    const Time time = whole.time(position.x());
    if (!whole.range().contains(time)) {
        QToolTip::showText(mapToGlobal(position),
                           tr("Drag to choose the visible range. Double click to show the whole run."), this);
        return;
    }
    const auto column = static_cast<std::size_t>(whole.columnOf(time));
    const QString hits =
        column < m_hits.size() && m_hits[column] > 0 ? htmlText(formatCountOf(m_hits[column], "hit")) : QString();
    m_toolTipJob->start(
        [state = m_viewport.state(), range = whole.columnRange(whole.columnOf(time))](const std::stop_token &stop) {
            return describeColumn(state, range, stop);
        },
        [this, position, hits](const QString &text) { QToolTip::showText(mapToGlobal(position), text + hits, this); });
}

bool OverviewStrip::event(QEvent *event)
{
    if (event->type() == QEvent::ToolTip) {
        showToolTip(dynamic_cast<QHelpEvent &>(*event).pos());
        return true;
    }
    if (event->type() == QEvent::Leave)
        m_toolTipJob->cancel();
    if (event->type() == QEvent::Resize || event->type() == QEvent::Show)
        refreshChart();
    return QWidget::event(event);
}

void OverviewStrip::paintCaption(QPainter &painter) const
{
    const ViewState &state = m_viewport.state();
    const int lineHeight = qRound(chartArea().height() / 2);
    const auto addLine = [&](int line, const QString &label, Time length) {
        TextLine text(painter, QRect(8, padding + (line * lineHeight), m_viewport.leftMargin() - 18, lineHeight));
        text.addLast(plainText(formatDuration(length)), state.theme.text);
        text.add(label, state.theme.mutedText);
    };
    painter.setFont(state.theme.smallFont());
    addLine(0, tr("Run"), state.trace->duration);
    addLine(1, tr("View"), std::min(state.visible.length(), state.trace->duration));
}

void OverviewStrip::paintWindow(QPainter &painter) const
{
    const Theme &theme = m_viewport.state().theme;
    const QRectF chart = chartArea();
    const QRectF window = spanOf(m_viewport.state().visible, narrowestWindow);
    const QColor veil = withAlpha(theme.gutter, 0.55F);
    painter.fillRect(QRectF(chart.topLeft(), window.bottomLeft()), veil);
    painter.fillRect(QRectF(window.topRight(), chart.bottomRight()), veil);

    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(QPen(theme.accent, 1));
    painter.drawRect(window.adjusted(0.5, -0.5, -0.5, 0.5));
    if (window.width() >= 3 * gripReach) {
        painter.setPen(QPen(theme.background, 1));
        painter.setBrush(theme.accent);
        for (const double x : {window.left() + 0.5, std::min(window.right() - 0.5, width() - 3.5)})
            painter.drawRoundedRect(QRectF(x - 3, window.center().y() - 9, 6, 18), 2.5, 2.5);
    }
    painter.setRenderHint(QPainter::Antialiasing, false);
}

// Hits hang above the chart; marks and the selection stand below it.
void OverviewStrip::paintPlaces(QPainter &painter) const
{
    const ViewState &state = m_viewport.state();
    const QRectF chart = chartArea();
    std::vector<QRectF> hits;
    const double columnWidth = chart.width() / static_cast<double>(std::max<std::size_t>(m_hits.size(), 1));
    for (std::size_t column = 0; column < m_hits.size(); ++column) {
        if (m_hits[column] > 0)
            hits.emplace_back(chart.left() + (static_cast<double>(column) * columnWidth) - 0.5, 0, 2, padding + 2);
    }
    fillRects(painter, hits, state.theme.hit);

    const auto paintSpan = [&](TimeRange range, const QColor &colour) {
        const QRectF span = spanOf(range, 2);
        painter.fillRect(span, withAlpha(colour, span.width() > 2 ? 0.25F : 0.9F));
        painter.fillRect(QRectF(span.left(), span.bottom(), span.width(), padding), colour);
    };
    for (const Mark &mark : state.marks)
        paintSpan(mark.range, state.theme.mark);
    if (const std::optional<TimeRange> selected = m_viewport.selectedRange())
        paintSpan(*selected, state.theme.accent);
}

void OverviewStrip::paintEvent(QPaintEvent *)
{
    if (m_subject.pixels.width() != axis().columnCount()) // it is on another screen now
        refreshChart();
    const Theme &theme = m_viewport.state().theme;
    QPainter painter(this);
    painter.fillRect(rect(), theme.gutter);
    painter.fillRect(0, height() - 1, width(), 1, theme.border);
    painter.fillRect(chartArea(), theme.background);
    painter.drawImage(chartArea(), m_chart);
    paintCaption(painter);
    paintWindow(painter);
    paintPlaces(painter);
}

} // namespace wideshot
