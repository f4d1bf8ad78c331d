#include "views/mountain/mountain_canvas.h"

#include "model/text.h"
#include "views/chart/chart_keys.h"
#include "views/chart/chart_painting.h"
#include "views/common/qt_text.h"
#include "views/common/succession.h"
#include "views/common/time_navigator.h"
#include "views/common/viewport.h"
#include "views/mountain/mountain_painting.h"

#include <QAction>
#include <QContextMenuEvent>
#include <QCoreApplication>
#include <QPainter>

#include <numeric>

namespace wideshot {

MountainCanvas::MountainCanvas(Viewport &viewport)
    : m_viewport(viewport), m_reveal((new ChartKeys(this, [this](QPoint direction) {
                                         step(direction);
                                     }))->addReveal(tr("Show in &Timeline"), [this] { activate(); }))
{
    m_reveal->setEnabled(false);
    auto *navigator = new TimeNavigator(viewport, this, [this] { return axis(); });
    navigator->setZoomArea([](QPointF) { return true; });
    connect(navigator, &TimeNavigator::menuRequested, this, [this](QPoint position, bool isAtPointer) {
        if (isAtPointer)
            chooseAt(position);
        QContextMenuEvent request(QContextMenuEvent::Other, mapToParent(position), mapToGlobal(position));
        QCoreApplication::sendEvent(parentWidget(), &request);
    });
    for (const auto changed : {&Viewport::visibleChanged, &Viewport::marginsChanged})
        connect(&viewport, changed, this, &MountainCanvas::redraw);
    for (const auto changed : {&Viewport::hoverChanged, &Viewport::selectionChanged})
        connect(&viewport, changed, this, qOverload<>(&QWidget::update));
}

void MountainCanvas::setMountain(std::shared_ptr<const Mountain> mountain, ViewState state)
{
    if (!m_mountain || m_mountain->edges != mountain->edges || m_mountain->bands != mountain->bands)
        choose({});
    m_mountain = std::move(mountain);
    m_state = std::move(state);
    setTheme(m_viewport.state().theme);
}

TimeAxis MountainCanvas::axis() const
{
    // At the end of a growing run, it is some way behind.
    return m_viewport.axis(m_state && m_viewport.isFollowing() ? m_state->visible : m_viewport.state().visible, *this);
}

QRectF MountainCanvas::plot() const
{
    return mountainPlot(theme(), axis(), rect());
}

std::optional<MountainCanvas::Spot> MountainCanvas::spotAt(QPoint point) const
{
    const QRectF area = plot();
    if (!m_mountain || !area.contains(point))
        return std::nullopt;
    const TimeAxis shown = axis();
    const int shownColumn =
        std::min(static_cast<int>((point.x() - shown.left()) / shown.columnWidth()), shown.columnCount() - 1);
    const auto edge = std::ranges::upper_bound(m_mountain->edges, shown.columnRange(shownColumn).begin);
    if (edge == m_mountain->edges.begin() || edge == m_mountain->edges.end())
        return std::nullopt;
    Spot spot{static_cast<std::size_t>(edge - m_mountain->edges.begin()) - 1};
    double above = (area.bottom() - point.y() - 0.5) / area.height() * static_cast<double>(m_mountain->lanes.size());
    for (std::size_t band = 0; band < m_mountain->bands.size() && !spot.band; ++band) {
        const double count = m_mountain->countsOf(spot.column)[band];
        above -= count;
        if (count > 0 && above < 0)
            spot.band = band;
    }
    return spot;
}

QPointF MountainCanvas::pointOf(Spot spot) const
{
    const std::span<const double> counts = m_mountain->countsOf(spot.column).first(spot.band ? *spot.band + 1 : 0);
    const double middle = counts.empty() ? 0 : std::reduce(counts.begin(), counts.end()) - (counts.back() / 2);
    const TimeRange range = m_mountain->rangeOf(spot.column);
    return {std::midpoint(axis().x(range.begin), axis().x(range.end)),
            plot().bottom() -
                (plot().height() * middle / static_cast<double>(std::max<std::size_t>(m_mountain->lanes.size(), 1)))};
}

// From the top, as they are drawn.
QString MountainCanvas::toolTipOf(Spot spot) const
{
    const ViewState &state = *m_state;
    const std::span<const double> counts = m_mountain->countsOf(spot.column);
    const auto figureOf = [](double count) {
        return count < 0.005 ? QStringLiteral("<0.01")
                             : QString::number(count, 'f', count == std::round(count) ? 0 : 2);
    };
    const double idle = static_cast<double>(m_mountain->lanes.size()) - std::reduce(counts.begin(), counts.end());
    QString rows = idle > 1e-6 ? swatchRow(state.theme.background.rgb(), tr("no state"), figureOf(idle)) : QString();
    for (std::size_t band = counts.size(); band-- > 0;) {
        if (counts[band] <= 0)
            continue;
        QString row = swatchRow(bandColour(state, m_mountain->bands[band]).rgb(),
                                bandLabel(state, m_mountain->bands[band]), figureOf(counts[band]));
        rows += band == spot.band ? row.replace(u"<tr style='"_qs, u"<tr style='font-weight:bold;"_qs) : row;
    }
    const TimeRange range = m_mountain->rangeOf(spot.column);
    const bool isMean = std::ranges::any_of(counts, [](double count) { return count != std::round(count); });
    return tipTitle(tr("Lanes at %1").arg(plainText(formatMoment(range.begin, range.length())))) + figureTable(rows) +
           (isMean ? tipHint(tr("Means over %1.").arg(plainText(formatDuration(range.length())))) : QString());
}

QString MountainCanvas::toolTipAt(QPoint point) const
{
    const std::optional<Spot> spot = spotAt(point);
    return spot ? toolTipOf(*spot) : QString();
}

void MountainCanvas::paintChart(QPainter &painter) const
{
    if (m_mountain)
        paintMountain(painter, *m_state, *m_mountain, axis(), rect());
}

void MountainCanvas::paintMarks(QPainter &painter) const
{
    const QRectF area = plot();
    const TimeAxis shown = axis();
    const auto between = [&](double left, double right) {
        return QRectF(std::floor(left), area.top(), std::max(1.0, std::round(right - left)), area.height()) & area;
    };
    if (const std::optional<QRect> drag = dragged())
        drawDragged(painter, between(drag->left(), drag->right()), theme());
    else if (const std::optional<TimeRange> range = m_viewport.selectedRange();
             range && !between(shown.x(range->begin), shown.x(range->end)).isEmpty())
        drawOutline(painter, between(shown.x(range->begin), shown.x(range->end)), theme().text);
    if (const std::optional<Time> time = m_viewport.hoverTime())
        painter.fillRect(between(shown.x(*time), shown.x(*time)), withAlpha(theme().text, 0.6F));
    if (m_chosen && area.contains(pointOf(*m_chosen))) {
        painter.setRenderHint(QPainter::Antialiasing);
        painter.setPen(QPen(theme().background, 1.5));
        painter.setBrush(theme().accent);
        painter.drawEllipse(pointOf(*m_chosen), 4, 4);
    }
}

void MountainCanvas::choose(std::optional<Spot> spot)
{
    m_chosen = spot;
    m_reveal->setEnabled(spot && spot->band);
    update();
    if (m_reveal->isEnabled())
        Q_EMIT spotChosen();
}

void MountainCanvas::chooseAt(QPoint point)
{
    const std::optional<Spot> spot = spotAt(point);
    choose(spot && spot->band ? spot : std::nullopt);
}

void MountainCanvas::activate()
{
    if (m_reveal->isEnabled())
        Q_EMIT spotActivated();
}

void MountainCanvas::finishDrag(const QRect &area)
{
    const TimeRange visible = m_viewport.state().visible;
    const TimeRange range{std::max(visible.begin, axis().time(area.left())),
                          std::min(visible.end, axis().time(area.right()))};
    if (range.isEmpty())
        return;
    if (m_viewport.pointerPreferences().dragZooms)
        m_viewport.setVisible(range);
    else
        m_viewport.setSelection(Scope{range, m_viewport.state().scope().lanes});
}

// Sideways by a hundredth of the width, and up or down to the next band that is there.
void MountainCanvas::step(QPoint direction)
{
    if (!m_mountain || m_mountain->bands.empty())
        return;
    const auto columns = static_cast<int>(m_mountain->columnCount());
    const auto bands = static_cast<int>(m_mountain->bands.size());
    const int from = m_chosen ? static_cast<int>(m_chosen->column) : columns / 2;
    Spot spot{
        static_cast<std::size_t>(std::clamp(from + (direction.x() * std::max(1, columns / 100)), 0, columns - 1))};
    const int first = m_chosen && m_chosen->band ? static_cast<int>(*m_chosen->band) - direction.y() : 0;
    for (int offset = 0; offset < bands && !spot.band; ++offset) {
        const auto band = static_cast<std::size_t>((first + bands + (direction.y() > 0 ? -offset : offset)) % bands);
        if (m_mountain->countsOf(spot.column)[band] > 0)
            spot.band = band;
    }
    choose(spot);
    m_viewport.setHover(m_mountain->rangeOf(spot.column).begin);
    describeAt(*this, pointOf(spot).toPoint(), toolTipOf(spot));
}

void MountainCanvas::mouseMoveEvent(QMouseEvent *event)
{
    ChartCanvas::mouseMoveEvent(event);
    const std::optional<Spot> spot = spotAt(event->pos());
    m_viewport.setHover(spot ? std::optional(axis().time(event->position().x())) : std::nullopt,
                        spot && spot->band
                            ? Succession(*m_state->trace, m_viewport.trace()).name(m_mountain->bands[*spot->band].name)
                            : std::nullopt);
}

void MountainCanvas::leaveEvent(QEvent * /*event*/)
{
    m_viewport.setHover({});
}

void MountainCanvas::resizeEvent(QResizeEvent *event)
{
    if (event->size().width() != event->oldSize().width())
        Q_EMIT axisResized();
}

} // namespace wideshot
