#include "views/counters/graph_canvas.h"

#include "views/common/qt_text.h"
#include "views/common/succession.h"
#include "views/common/time_navigator.h"
#include "views/common/viewport.h"

#include <QCoreApplication>
#include <QMenu>
#include <QMouseEvent>
#include <QPainter>
#include <QScrollBar>
#include <QToolTip>

#include <cmath>

namespace wideshot {

GraphCanvas::GraphCanvas(Viewport &viewport, QWidget *parent)
    : QWidget(parent), m_viewport(viewport),
      m_navigator(new TimeNavigator(viewport, this, [this] { return scene().axis; })),
      m_scrollBar(new QScrollBar(Qt::Vertical, this)), m_cache(viewport.state().trace)
{
    setAccessibleName(tr("Counter graphs"));
    setAttribute(Qt::WA_OpaquePaintEvent);
    setMouseTracking(true);
    m_scrollBar->setSingleStep(20);
    m_scrollBar->setCursor(Qt::ArrowCursor);
    rebuildLayout();

    for (const auto signal : {&Viewport::graphsChanged, &Viewport::lanesChanged, &Viewport::looksChanged})
        connect(&viewport, signal, this, &GraphCanvas::rebuildLayout);
    for (const auto signal : {&Viewport::visibleChanged, &Viewport::marginsChanged})
        connect(&viewport, signal, this, &GraphCanvas::invalidate);
    for (const auto signal : {&Viewport::hoverChanged, &Viewport::selectionChanged, &Viewport::marksChanged})
        connect(&viewport, signal, this, qOverload<>(&QWidget::update));
    connect(&viewport, &Viewport::visibleChanged, this, [this] {
        if (m_pointer)
            followPointer();
    });
    connect(&viewport, &Viewport::traceChanged, this, &GraphCanvas::followTrace);
    connect(&m_cache, &PlotCache::measured, this, &GraphCanvas::invalidate);
    connect(m_scrollBar, &QScrollBar::valueChanged, this, &GraphCanvas::invalidate);
    connect(m_navigator, &TimeNavigator::menuRequested, this, &GraphCanvas::showMenu);
    connect(m_navigator, &TimeNavigator::clicked, this, [this] { m_viewport.setSelection({}); });
    connect(m_navigator, &TimeNavigator::draggedDown, this,
            [this](double distance) { m_scrollBar->setValue(m_scrollBar->value() - qRound(distance)); });
}

GraphScene GraphCanvas::scene() const
{
    const ViewState &state = m_viewport.state();
    return {state, *m_layout, m_viewport.axis(state.visible, *this), size(), m_scrollBar->value()};
}

void GraphCanvas::followTrace(const Succession &succession)
{
    m_cache.setTrace(m_viewport.state().trace,
                     succession.from().counters.size() == succession.to().counters.size() && succession.keepsNumbers());
    rebuildLayout();
    if (isVisible())
        m_cache.request(scene().requests());
    m_awaitsPlots = m_cache.isBusy();
    if (m_pointer)
        followPointer();
}

void GraphCanvas::rebuildLayout()
{
    const std::vector<CounterGraph> &graphs = m_viewport.state().graphs;
    const bool hasOneMore = graphs.size() == m_graphNames.size() + 1;
    const std::size_t added = std::ranges::mismatch(graphs, m_graphNames, {}, &CounterGraph::name).in1 - graphs.begin();
    m_graphNames.resize(graphs.size());
    std::ranges::transform(graphs, m_graphNames.begin(), &CounterGraph::name);

    m_layout = std::make_unique<GraphLayout>(m_viewport.state());
    Q_EMIT layoutChanged();
    fitLayout();
    if (hasOneMore)
        m_scrollBar->setValue(std::ranges::find(m_layout->rows(), added, &GraphLayout::Row::graph)->top);
}

void GraphCanvas::fitLayout()
{
    m_layout->stretchTo(height());
    const int barWidth = m_scrollBar->sizeHint().width();
    m_scrollBar->setGeometry(width() - barWidth, 0, barWidth, height());
    m_scrollBar->setRange(0, std::max(0, m_layout->height() - height()));
    m_scrollBar->setPageStep(height());
    m_scrollBar->setVisible(m_scrollBar->maximum() > 0);
    invalidate();
}

void GraphCanvas::invalidate()
{
    m_awaitsPlots = false;
    m_areGraphsStale = true;
    update();
}

void GraphCanvas::resizeEvent(QResizeEvent *)
{
    fitLayout();
}

std::optional<std::size_t> GraphCanvas::rowAt(QPoint position) const
{
    const std::size_t row = m_layout->rowAt(position.y() + m_scrollBar->value());
    return row < m_layout->rows().size() ? std::optional(row) : std::nullopt;
}

std::vector<GraphControl> GraphCanvas::controlsOf(std::size_t row) const
{
    if (!m_layout->rows()[row].isHeading)
        return {};
    const int right = width() - std::max(m_viewport.rightMargin(), m_scrollBar->width());
    return headingControls(m_viewport.state(), m_layout->rows()[row], right);
}

std::optional<GraphControl> GraphCanvas::controlAt(QPoint position) const
{
    if (const std::optional<std::size_t> row = rowAt(position)) {
        for (const GraphControl &control : controlsOf(*row)) {
            if (control.area.contains(position + QPoint(0, m_scrollBar->value())))
                return control;
        }
    }
    return std::nullopt;
}

std::optional<PlotCursor> GraphCanvas::cursorOn(std::size_t row) const
{
    const std::optional<Time> time = m_viewport.hoverTime();
    const auto plot = m_cache.plots().find(row);
    if (!time || !m_viewport.state().visible.contains(*time) || plot == m_cache.plots().end() || m_areGraphsStale)
        return std::nullopt;
    const bool hasPointer = m_pointer && rowAt(*m_pointer) == row;
    return PlotCursor(scene(), m_layout->rows()[row], plot->second, *time,
                      hasPointer ? std::optional(m_pointer->y() + m_scrollBar->value()) : std::nullopt);
}

QString GraphCanvas::readoutText(std::size_t row) const
{
    const std::optional<PlotCursor> cursor = cursorOn(row);
    return cursor ? cursor->text() : QString();
}

QString GraphCanvas::toolTipAt(QPoint position) const
{
    if (const std::optional<GraphControl> control = controlAt(position))
        return control->help;
    const std::optional<std::size_t> index = rowAt(position);
    if (!index)
        return {};
    if (const std::optional<PlotCursor> cursor = cursorOn(*index))
        return cursor->toolTip();
    const GraphLayout::Row &row = m_layout->rows()[*index];
    if (row.series.empty())
        return {};
    const Counter &first = m_viewport.trace().counters[row.series.front()];
    if (!row.isHeading && row.series.size() == 1)
        return plainToolTip(seriesLabel(first));
    return QStringLiteral("<b>%1</b><div>%2</div>").arg(htmlText(first.name), htmlText(first.description));
}

bool GraphCanvas::event(QEvent *event)
{
    if (event->type() != QEvent::ToolTip)
        return QWidget::event(event);
    const auto &help = dynamic_cast<QHelpEvent &>(*event);
    QToolTip::showText(help.globalPos(), toolTipAt(help.pos()), this, QRect(help.pos() - QPoint(2, 2), QSize(5, 5)));
    return true;
}

void GraphCanvas::wheelEvent(QWheelEvent *event)
{
    QCoreApplication::sendEvent(m_scrollBar, event);
    event->accept();
}

void GraphCanvas::mouseMoveEvent(QMouseEvent *event)
{
    m_pointer = event->position().toPoint();
    followPointer();
}

void GraphCanvas::followPointer()
{
    const TimeAxis axis = scene().axis;
    const bool isOnAxis =
        m_pointer && m_pointer->x() >= axis.left() && m_pointer->x() < axis.right() && !controlAt(*m_pointer);
    m_viewport.setHover(isOnAxis ? std::optional(axis.time(m_pointer->x() + 0.5)) : std::nullopt);
    update();
}

void GraphCanvas::leaveEvent(QEvent *)
{
    m_pointer.reset();
    followPointer();
}

void GraphCanvas::mousePressEvent(QMouseEvent *event)
{
    const QPoint position = event->position().toPoint();
    const std::optional<std::size_t> row = rowAt(position);
    if (const std::optional<GraphControl> control = controlAt(position); control && row) {
        if (event->button() == Qt::LeftButton)
            m_viewport.setGraphs(control->applyTo(m_viewport.state().graphs, m_layout->rows()[*row].graph));
    } else if (position.x() >= m_viewport.leftMargin()) {
        startRangeDrag(*event);
    }
}

void GraphCanvas::startRangeDrag(const QMouseEvent &press)
{
    const bool zooms = press.button() == Qt::MiddleButton || m_viewport.pointerPreferences().dragZooms;
    const auto timeAt = [this](QPointF position) {
        const TimeAxis axis = scene().axis;
        return std::clamp(axis.time(position.x()), axis.range().begin, axis.range().end);
    };
    const auto move = [this, timeAt, anchor = timeAt(press.position())](QPointF position) {
        const Time time = timeAt(position);
        m_draggedRange = TimeRange{std::min(anchor, time), std::max(anchor, time)};
        m_viewport.setHover(time);
        update();
    };
    const auto drop = [this] {
        update();
        return std::exchange(m_draggedRange, std::nullopt).value_or(TimeRange{});
    };
    const auto finish = [this, drop, zooms] {
        Scope area{drop(), m_viewport.state().shownLanes()};
        std::ranges::sort(area.lanes);
        if (area.range.isEmpty())
            return;
        if (zooms)
            m_viewport.setVisible(area.range);
        else
            m_viewport.setSelection(std::move(area));
    };
    m_navigator->startDrag(press, {.move = move, .finish = finish, .abort = drop});
}

void GraphCanvas::showMenu(QPoint position)
{
    auto *menu = new QMenu(this);
    menu->setAttribute(Qt::WA_DeleteOnClose);
    if (const std::optional<std::size_t> row = rowAt(position)) {
        const std::size_t graph = m_layout->rows()[*row].graph;
        const auto heading = std::ranges::find(m_layout->rows(), graph, &GraphLayout::Row::graph);
        addGraphActions(*menu, m_viewport, *heading);
    }
    menu->addAction(tr("Choose Counters…"), this, &GraphCanvas::chooserRequested);
    menu->popup(mapToGlobal(position));
}

void GraphCanvas::redrawGraphs(const GraphScene &shown)
{
    const QSize pixels = (QSizeF(size()) * devicePixelRatioF()).toSize();
    if (m_graphs.size() == pixels && (!m_areGraphsStale || m_awaitsPlots))
        return;
    if (m_graphs.size() != pixels)
        m_graphs = QPixmap(pixels);
    m_graphs.setDevicePixelRatio(devicePixelRatioF());
    m_cache.request(shown.requests());
    paintGraphs(m_graphs, m_plotPainter, shown, m_cache.plots(),
                headingControlsWidth(shown.state.theme) + m_scrollBar->width());
    m_areGraphsStale = false;
}

void GraphCanvas::paintOverPlot(QPainter &painter, const GraphScene &shown, std::size_t row) const
{
    const Theme &theme = shown.state.theme;
    const GraphLayout::Row &place = m_layout->rows()[row];
    const QRectF area(shown.axis.left(), place.top, shown.axis.width(), place.height);
    const auto leftOf = [&](Time time) { return shown.axis.columnX(shown.axis.columnOf(time)); };
    const auto paintLine = [&](Time time, const QColor &colour) {
        if (shown.axis.range().contains(time))
            painter.fillRect(QRectF(leftOf(time), area.top(), 1, area.height()), colour);
    };
    for (const Mark &mark : shown.state.marks) {
        for (const Time time : {mark.range.begin, mark.range.end})
            paintLine(time, mark.isKept ? theme.mark : theme.mutedText);
    }
    if (const std::optional<TimeRange> range = m_draggedRange ? m_draggedRange : m_viewport.selectedRange()) {
        // Of one state or message, the extent is only hinted at.
        const bool isArea = m_draggedRange || std::holds_alternative<Scope>(shown.state.selection);
        const QRectF band(QPointF(leftOf(range->begin), area.top()), QPointF(leftOf(range->end), area.bottom()));
        painter.fillRect(band & area, withAlpha(theme.accent, isArea ? 0.16F : 0.07F));
        for (const Time time : {range->begin, range->end})
            paintLine(time, withAlpha(theme.accent, isArea ? 1 : 0.35F));
    }
    if (const std::optional<Time> time = m_viewport.hoverTime())
        paintLine(*time, withAlpha(theme.text, 0.55F));
    if (const std::optional<PlotCursor> cursor = cursorOn(row))
        cursor->paint(painter);
}

void GraphCanvas::paintEvent(QPaintEvent *)
{
    const GraphScene shown = scene();
    redrawGraphs(shown);
    QPainter painter(this);
    painter.drawPixmap(0, 0, m_graphs);
    painter.translate(0, -shown.scroll);
    for (const std::size_t row : shown.rowsInSight()) {
        if (!m_layout->rows()[row].isHeading)
            paintOverPlot(painter, shown, row);
        for (const GraphControl &control : controlsOf(row)) {
            paintControl(painter, shown.state.theme, control,
                         m_pointer && control.area.contains(*m_pointer + QPoint(0, shown.scroll)));
        }
    }
}

} // namespace wideshot
