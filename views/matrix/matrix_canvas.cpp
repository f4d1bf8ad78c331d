#include "views/matrix/matrix_canvas.h"

#include "views/chart/chart_keys.h"
#include "views/chart/chart_painting.h"
#include "views/common/succession.h"
#include "views/matrix/matrix_tips.h"
#include "views/panel/discard.h"

#include <QAction>
#include <QPainter>
#include <QWheelEvent>

#include <cmath>

namespace wideshot {

namespace {

// From a pair, the nearest one in a direction: along its row, or in the next row that has any.
const Traffic *pairBeside(std::span<const Traffic> pairs, MatrixCanvas::Pair from, QPoint direction)
{
    const auto lanesOf = [](const Traffic &pair) { return std::pair(pair.from, pair.to); };
    const auto [first, last] = direction.x() != 0 ? std::ranges::equal_range(pairs, from, {}, lanesOf)
                                                  : std::ranges::equal_range(pairs, from.first, {}, &Traffic::from);
    const bool isBackwards = direction.x() + direction.y() < 0;
    if (isBackwards ? first == pairs.begin() : last == pairs.end())
        return nullptr;
    const Traffic &next = isBackwards ? *(first - 1) : *last;
    if (direction.x() != 0)
        return next.from == from.first ? &next : nullptr;
    const auto row = std::ranges::equal_range(pairs, next.from, {}, &Traffic::from);
    return &*std::ranges::min_element(
        row, {}, [&](const Traffic &pair) { return std::abs(std::int64_t{pair.to} - from.second); });
}

} // namespace

MatrixCanvas::MatrixCanvas(std::shared_ptr<const Trace> trace) : m_trace(std::move(trace))
{
    auto *keys = new ChartKeys(this, [this](QPoint direction) { step(direction); });
    m_reveal = keys->addReveal(tr("Show Slowest in &Timeline"), [this] { activate(); });
    m_zoomOut = keys->addZoomOut([this] { zoomAboutChosen(2); });
    m_zoomIn = keys->addZoomIn([this] { zoomAboutChosen(0.5); });
    m_whole = keys->addWhole([this] { setWindow({}); });
    setAccessibleName(tr("Message matrix"));
    updateActions();
}

void MatrixCanvas::setMatrix(std::shared_ptr<const Trace> trace, std::shared_ptr<const MessageMatrix> matrix,
                             MatrixAmount amount)
{
    if (m_chosen && m_matrixTrace) {
        const Succession succession(*m_matrixTrace, *trace);
        const std::vector<LaneId> ends = succession.lanes(std::vector{m_chosen->first, m_chosen->second});
        m_chosen = ends.size() == 2 ? std::optional(Pair(ends[0], ends[1])) : std::nullopt;
    }
    m_matrixTrace = std::move(trace);
    m_matrix = std::move(matrix);
    m_amount = amount;
    cut();
}

void MatrixCanvas::setChosen(std::optional<Pair> pair)
{
    m_chosen = pair;
    updateActions();
    update();
}

void MatrixCanvas::cut()
{
    if (!m_matrix)
        return;
    m_job.start(
        [matrix = m_matrix, amount = m_amount, window = m_window, most = MatrixGeometry::mostCellsIn(theme(), size())](
            const std::stop_token &) { return std::make_shared<const MatrixCells>(matrix, amount, window, most); },
        [this](std::shared_ptr<const MatrixCells> cells) {
            m_trace = m_matrixTrace;
            discard(std::exchange(m_cells, std::move(cells)));
            updateActions();
            redraw();
        });
}

void MatrixCanvas::setWindow(MatrixWindow window)
{
    const auto laneCount = static_cast<int>(m_matrix->lanes.size());
    m_window = window.size >= laneCount ? MatrixWindow() : window.within(laneCount);
    updateActions();
    cut();
}

void MatrixCanvas::zoom(double factor, QPointF about)
{
    const MatrixWindow old = m_window.within(static_cast<int>(m_matrix->lanes.size()));
    const int size = std::max(2, static_cast<int>(std::ceil(old.size * factor)));
    const auto firstOf = [&](double place, int oldFirst) {
        const int kept = static_cast<int>(place);
        return std::clamp<int>(std::lround(place - ((place - oldFirst) * size / old.size)), kept + 1 - size, kept);
    };
    setWindow({firstOf(about.y(), old.firstRow), firstOf(about.x(), old.firstColumn), size});
}

void MatrixCanvas::zoomAboutChosen(double factor)
{
    zoom(factor, m_chosen ? QPointF(m_matrix->placeOf(m_chosen->second) + 0.5, m_matrix->placeOf(m_chosen->first) + 0.5)
                          : placeAt(cellGeometry().grid().center()));
}

void MatrixCanvas::updateActions()
{
    m_reveal->setEnabled(m_chosen && m_trace->messageCount > 0);
    m_zoomIn->setEnabled(m_cells && m_cells->window.size > 2);
    m_zoomOut->setEnabled(m_window != MatrixWindow());
    m_whole->setEnabled(m_window != MatrixWindow());
}

QPointF MatrixCanvas::placeAt(QPointF point) const
{
    const QRect grid = cellGeometry().grid();
    const auto placeOf = [this](double offset, int length) {
        return std::clamp(offset / length * m_cells->side * m_cells->lanesPerCell, 0.0, m_cells->window.size - 0.001);
    };
    return {m_cells->window.firstColumn + placeOf(point.x() - grid.left(), grid.width()),
            m_cells->window.firstRow + placeOf(point.y() - grid.top(), grid.height())};
}

std::optional<QPoint> MatrixCanvas::cellNear(QPoint point) const
{
    constexpr int reach = 3;
    if (!m_cells || m_cells->side == 0)
        return std::nullopt;
    const MatrixGeometry geometry = cellGeometry();
    if (!geometry.grid().adjusted(-1, -1, 1, 1).contains(point))
        return std::nullopt;
    const auto pairIn = [this](QPoint cell) { return m_cells->at(cell.y(), cell.x()).greatest; };
    if (pairIn(geometry.cellAt(point)) != nullptr)
        return geometry.cellAt(point);
    std::optional<QPoint> best;
    for (int y = -reach; y <= reach; ++y) {
        for (int x = -reach; x <= reach; ++x) {
            const QPoint cell = geometry.cellAt(point + QPoint(x, y));
            if (pairIn(cell) != nullptr &&
                (!best || amountOf(*pairIn(cell), m_cells->amount) > amountOf(*pairIn(*best), m_cells->amount)))
                best = cell;
        }
    }
    return best;
}

QString MatrixCanvas::toolTipAt(QPoint point) const
{
    const std::optional<QPoint> cell = cellNear(point);
    return cell ? matrixToolTip(*m_trace, *m_cells, *cell) : QString();
}

void MatrixCanvas::paintChart(QPainter &painter) const
{
    if (m_cells)
        paintMatrix(painter, *m_trace, *m_cells, theme(), rect());
}

void MatrixCanvas::paintMarks(QPainter &painter) const
{
    if (!m_cells || m_cells->side == 0)
        return;
    const MatrixGeometry geometry = cellGeometry();
    const QRect grid = geometry.grid();
    if (const std::optional<QRect> area = dragged()) {
        drawDragged(painter, *area & grid, theme());
    } else if (const auto cell = pointer() ? cellNear(*pointer()) : std::nullopt) {
        const QRect rect = geometry.rectOf(*cell);
        painter.fillRect(grid.left(), rect.top(), rect.left() - grid.left(), rect.height(),
                         withAlpha(theme().text, 0.1F));
        painter.fillRect(rect.left(), grid.top(), rect.width(), rect.top() - grid.top(), withAlpha(theme().text, 0.1F));
        drawOutline(painter, rect.adjusted(-1, -1, 1, 1), theme().text);
    }
    if (const auto cell = m_chosen ? cellOfPair(*m_cells, m_chosen->first, m_chosen->second) : std::nullopt) {
        drawOutline(painter, geometry.rectOf(*cell).adjusted(-1, -1, 1, 1), theme().background);
        drawOutline(painter, geometry.rectOf(*cell).adjusted(-3, -3, 3, 3), theme().accent, 2);
    }
}

void MatrixCanvas::choose(const Traffic &pair)
{
    setChosen(Pair(pair.from, pair.to));
    Q_EMIT pairChosen();
}

void MatrixCanvas::chooseAt(QPoint point)
{
    if (const std::optional<QPoint> cell = cellNear(point))
        choose(*m_cells->at(cell->y(), cell->x()).greatest);
}

void MatrixCanvas::activate()
{
    if (m_reveal->isEnabled())
        Q_EMIT pairActivated();
}

void MatrixCanvas::finishDrag(const QRect &area)
{
    if (!m_cells || m_cells->side == 0 || !area.intersects(cellGeometry().grid()))
        return;
    const auto laneAt = [this](QPoint point) {
        const QPointF place = placeAt(point);
        return QPoint(static_cast<int>(place.x()), static_cast<int>(place.y()));
    };
    const QRect lanes(laneAt(area.topLeft()), laneAt(area.bottomRight()));
    const int size = std::max(lanes.width(), lanes.height());
    setWindow({lanes.top() - ((size - lanes.height()) / 2), lanes.left() - ((size - lanes.width()) / 2), size});
}

// The first step goes to the greatest pair in sight.
void MatrixCanvas::step(QPoint direction)
{
    if (!m_cells)
        return;
    const Traffic *next = m_chosen ? pairBeside(m_cells->matrix->pairs, *m_chosen, direction) : nullptr;
    for (const MatrixCells::Cell &cell : m_cells->cells) {
        if (!m_chosen && cell.greatest != nullptr &&
            (next == nullptr || amountOf(*cell.greatest, m_cells->amount) > amountOf(*next, m_cells->amount)))
            next = cell.greatest;
    }
    if (next == nullptr)
        return;
    choose(*next);
    if (const std::optional<QPoint> cell = cellOfPair(*m_cells, next->from, next->to)) {
        describeAt(*this, cellGeometry().rectOf(*cell).center(), pairToolTip(*m_trace, *next));
        return;
    }
    const int size = m_cells->window.size;
    setWindow({m_matrix->placeOf(next->from) - (size / 2), m_matrix->placeOf(next->to) - (size / 2), size});
}

void MatrixCanvas::resizeEvent(QResizeEvent * /*event*/)
{
    cut();
}

void MatrixCanvas::wheelEvent(QWheelEvent *event)
{
    m_wheelSteps += event->angleDelta().y() / double{QWheelEvent::DefaultDeltasPerStep};
    const double steps = std::trunc(m_wheelSteps);
    m_wheelSteps -= steps;
    if (m_cells && m_cells->side > 0 && steps != 0)
        zoom(std::pow(0.5, std::clamp(steps, -8.0, 8.0)), placeAt(event->position()));
}

} // namespace wideshot
