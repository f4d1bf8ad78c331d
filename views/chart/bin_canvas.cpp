#include "views/chart/bin_canvas.h"

#include "views/chart/chart_keys.h"
#include "views/chart/chart_painting.h"

#include <QAction>
#include <QGuiApplication>
#include <QPainter>

namespace wideshot {

BinCanvas::BinCanvas(const QString &revealText)
    : m_keys(new ChartKeys(this, [this](QPoint direction) { step(direction.x()); })),
      m_reveal(m_keys->addReveal(revealText, [this] { activate(); }))
{
    m_reveal->setEnabled(false);
}

void BinCanvas::setChart(BinChart chart)
{
    m_chart = std::move(chart);
    redraw();
}

void BinCanvas::setChosen(std::optional<ValueRange> values)
{
    if (std::exchange(m_chosen, values) == values)
        return;
    m_reveal->setEnabled(values.has_value());
    update();
    Q_EMIT chosenChanged();
}

void BinCanvas::setSelected(std::optional<std::int64_t> value)
{
    m_selected = value;
    update();
}

std::optional<std::size_t> BinCanvas::binNear(QPoint point) const
{
    const BinGeometry geometry = binGeometry();
    if (m_chart.bins.empty() || !geometry.body().adjusted(-4, -4, 4, 8).contains(point))
        return std::nullopt;
    for (const int offset : {0, -2, 2, -4, 4}) {
        if (const std::size_t bin = geometry.binAt(point.x() + offset); m_chart.bins[bin].count > 0)
            return bin;
    }
    return std::nullopt;
}

QString BinCanvas::toolTipAt(QPoint point) const
{
    const std::optional<std::size_t> bin = binNear(point);
    return bin ? m_chart.toolTip(m_chart.bins[*bin]) : QString();
}

void BinCanvas::paintChart(QPainter &painter) const
{
    paintBinChart(painter, m_chart, theme(), rect());
}

void BinCanvas::paintMarks(QPainter &painter) const
{
    if (m_chart.bins.empty())
        return;
    const BinGeometry geometry = binGeometry();
    if (const std::optional<QRect> area = dragged()) {
        drawDragged(painter,
                    geometry.columnOf(geometry.binAt(area->left())) | geometry.columnOf(geometry.binAt(area->right())),
                    theme());
    } else if (const auto bin = pointer() ? binNear(*pointer()) : std::nullopt) {
        painter.fillRect(geometry.columnOf(*bin), withAlpha(theme().text, 0.08F));
    }
    QRectF chosen;
    for (std::size_t bin = 0; m_chosen && bin < m_chart.bins.size(); ++bin) {
        if (m_chart.bins[bin].values.low < m_chosen->high && m_chosen->low < m_chart.bins[bin].values.high)
            chosen |= geometry.columnOf(bin);
    }
    if (!chosen.isNull())
        drawDragged(painter, chosen.adjusted(0, -1, 1, 1), theme());
    if (const auto x = m_selected ? geometry.xOf(*m_selected) : std::nullopt) {
        const QPointF tip(*x, geometry.body().bottom());
        painter.setRenderHint(QPainter::Antialiasing);
        painter.setPen(Qt::NoPen);
        painter.setBrush(theme().accent);
        painter.drawPolygon(QPolygonF({tip, tip + QPointF(5, 7), tip + QPointF(-5, 7)}));
    }
}

void BinCanvas::chooseAt(QPoint point)
{
    const std::optional<std::size_t> bin = binNear(point);
    const bool isInChosen = bin && m_chosen && m_chosen->contains(m_chart.bins[*bin].values.low);
    // The menu of a right click is for all that is chosen.
    if (!isInChosen || !QGuiApplication::mouseButtons().testFlag(Qt::RightButton))
        setChosen(bin ? std::optional(m_chart.bins[*bin].values) : std::nullopt);
}

void BinCanvas::activate()
{
    if (m_chosen)
        Q_EMIT activated();
}

void BinCanvas::finishDrag(const QRect &area)
{
    if (m_chart.bins.empty())
        return;
    const BinGeometry geometry = binGeometry();
    setChosen(ValueRange{m_chart.bins[geometry.binAt(area.left())].values.low,
                         m_chart.bins[geometry.binAt(area.right())].values.high});
}

// To the next bin that holds anything. The first step to the left begins at the far end, where the outliers are.
void BinCanvas::step(int direction)
{
    const std::size_t count = direction == 0 ? 0 : m_chart.bins.size();
    for (std::size_t place = 0; place < count; ++place) {
        const std::size_t index = direction > 0 ? place : count - 1 - place;
        const Bin &bin = m_chart.bins[index];
        if (bin.count > 0 &&
            (!m_chosen || (direction > 0 ? bin.values.low >= m_chosen->high : bin.values.high <= m_chosen->low))) {
            setChosen(bin.values);
            describeAt(*this, binGeometry().columnOf(index).center().toPoint(), m_chart.toolTip(bin));
            return;
        }
    }
}

} // namespace wideshot
