#include "views/counters/plot_painter.h"

#include "views/chart/plot_theme.h"
#include "views/common/fill_rects.h"
#include "views/common/print_colours.h"
#include "views/common/qt_text.h"

#include <qcustomplot.h>

#include <array>
#include <cmath>
#include <numeric>

namespace wideshot {

// Puts the lines of the axes and the grid on whole pixels at every scale.
constexpr QPointF lineCentre(0.5, 0.5);

// Min-to-max steps, as rectangles: QCustomPlot's own graphs need every sample, and their fills are slow.
// Keys are the columns of the data, and values its levels.
class StepCurves final : public QCPAbstractPlottable
{
public:
    using QCPAbstractPlottable::QCPAbstractPlottable;

    void show(const PlotData &plot, const Theme &theme)
    {
        m_plot = &plot;
        m_theme = &theme;
        setVisible(true);
    }

    double selectTest(const QPointF &, bool, QVariant *) const override { return -1; }
    QCPRange getKeyRange(bool &isFound, QCP::SignDomain) const override
    {
        isFound = true;
        return {0, static_cast<double>(m_plot->request.axis.columnCount())};
    }
    QCPRange getValueRange(bool &isFound, QCP::SignDomain, const QCPRange &) const override
    {
        isFound = true;
        return {0, static_cast<double>(m_plot->request.levels)};
    }

protected:
    void drawLegendIcon(QCPPainter *, const QRectF &) const override {}

    void draw(QCPPainter *painter) override
    {
        constexpr std::array crowdStrengths{0.62F, 0.8F, 1.0F};
        painter->translate(-lineCentre);
        painter->setClipRect(clipRect().adjusted(0, -4, 0, 4));
        const QPointF origin = coordsToPixels(0, 0);
        const QPointF next = coordsToPixels(1, 1);
        const QSizeF unit(next.x() - origin.x(), next.y() - origin.y());
        for (std::size_t layer = 0; layer < m_plot->layers.size(); ++layer) {
            const std::span<const Step> steps = m_plot->layers[layer];
            if (m_plot->layers.size() == 1 && m_plot->scale.low() == 0)
                fillRects(*painter, areasUnder(steps, origin, unit), tint(0, 0.15F));
            const std::vector<QRectF> rects = stepRects(steps, origin, unit, m_plot->request.axis.columnWidth());
            if (m_plot->request.isCrowd())
                fillRects(*painter, rects, tint(0, crowdStrengths.at(layer)));
            else
                fillRects(*painter, dashedRects(rects, seriesDashes(layer, *m_theme)), tint(layer, 1));
        }
    }

private:
    // Opaque: Qt hands each tall translucent rectangle to its threads, which makes a noisy curve 100 times slower.
    [[nodiscard]] QColor tint(std::size_t series, float strength) const
    {
        const QColor full = Palette::seriesColour(series, *m_theme);
        const QColor &ground = m_theme->background;
        return QColor::fromRgbF(std::lerp(ground.redF(), full.redF(), strength),
                                std::lerp(ground.greenF(), full.greenF(), strength),
                                std::lerp(ground.blueF(), full.blueF(), strength));
    }

    // As lying slabs, which fill several times faster than one standing strip for each step would.
    static std::vector<QRectF> areasUnder(std::span<const Step> steps, QPointF origin, QSizeF unit)
    {
        std::vector<QRectF> areas;
        std::vector<Step> open; // the lowest first, each on top of the one before
        const auto lowerTo = [&](int level, int column) {
            for (; !open.empty() && open.back().high > level; open.pop_back()) {
                Step &slab = open.back();
                areas.emplace_back(origin + QPointF(slab.firstColumn * unit.width(), slab.high * unit.height()),
                                   origin + QPointF(column * unit.width(), std::max(slab.low, level) * unit.height()));
                if (slab.low < level) {
                    slab.high = level;
                    return;
                }
            }
        };
        int end = 0;
        for (const Step &step : steps) {
            lowerTo(step.firstColumn == end ? step.low : 0, end);
            if (const int reached = open.empty() ? 0 : open.back().high; reached < step.low)
                open.push_back({.firstColumn = step.firstColumn, .low = reached, .high = step.low});
            end = step.lastColumn;
        }
        lowerTo(0, end);
        return areas;
    }

    const PlotData *m_plot = nullptr;
    const Theme *m_theme = nullptr;
};

std::vector<QRectF> stepRects(std::span<const Step> steps, QPointF origin, QSizeF unit, double devicePixel)
{
    const double line = std::max(1.0, std::round(1 / devicePixel)) * devicePixel;
    std::vector<QRectF> rects;
    rects.reserve(steps.size());
    for (const Step &step : steps) {
        rects.emplace_back(origin.x() + (step.firstColumn * unit.width()), origin.y() + (step.high * unit.height()),
                           std::max((step.lastColumn - step.firstColumn) * unit.width(), line),
                           ((step.low - step.high) * unit.height()) + line);
    }
    if (rects.size() == 1 && rects.front().width() < 3) // a lone sample would be a speck
        rects.front().adjust(-2, -2, 2, 2);
    return rects;
}

std::vector<QRectF> dashedRects(std::span<const QRectF> rects, const QList<qreal> &dashes)
{
    constexpr double lineWidth = 2; // as the legend draws the dashes
    constexpr double highestBroken = 4;
    const double period = lineWidth * std::reduce(dashes.begin(), dashes.end());
    std::vector<QRectF> pieces;
    for (const QRectF &rect : rects) {
        if (dashes.isEmpty() || rect.height() > highestBroken || (rects.size() == 1 && rect.width() < period)) {
            pieces.push_back(rect);
            continue;
        }
        double left = std::floor(rect.left() / period) * period;
        for (qsizetype dash = 0; left < rect.right(); dash = (dash + 2) % dashes.size()) {
            if (const QRectF piece = rect & QRectF(left, rect.top(), lineWidth * dashes[dash], rect.height());
                !piece.isEmpty())
                pieces.push_back(piece);
            left += lineWidth * (dashes[dash] + dashes[dash + 1]);
        }
    }
    return pieces;
}

namespace {

QMap<double, QString> &ticksOf(const QCPAxis &axis)
{
    return axis.ticker().staticCast<QCPAxisTickerText>()->ticks();
}

void applyTheme(QCustomPlot &plot, const Theme &theme)
{
    themeAxis(*plot.yAxis, theme);
    plot.xAxis->grid()->setPen(QPen(theme.grid));
}

} // namespace

PlotPainter::PlotPainter()
    : m_plot(std::make_unique<QCustomPlot>()), m_curves(new StepCurves(m_plot->xAxis, m_plot->yAxis))
{
    // QCustomPlot draws itself once, unasked, when there is no data.
    m_curves->setVisible(false);
    m_plot->setViewport({0, 0, 1, 1});
    m_plot->setBackground(QBrush(Qt::NoBrush));
    m_plot->setNotAntialiasedElements(QCP::aeAll);
    m_plot->axisRect()->setAutoMargins(QCP::msNone);
    m_plot->axisRect()->setMinimumSize(1, 1);
    for (QCPAxis *axis : {m_plot->xAxis, m_plot->yAxis}) {
        axis->setTicker(QSharedPointer<QCPAxisTickerText>::create());
        axis->setSubTicks(false);
        axis->setBasePen(Qt::NoPen);
        axis->grid()->setZeroLinePen(Qt::NoPen);
    }
    m_plot->xAxis->setTickLabels(false);
    m_plot->xAxis->setTickPen(Qt::NoPen);
    m_plot->yAxis->setTickLength(0, 4);
    m_plot->yAxis->setTickLabelPadding(3);
}

PlotPainter::~PlotPainter() = default;

void PlotPainter::setTimeAxis(const TimeAxis &axis, const TimeAxis &measured)
{
    // Both axes are linear in time, so one time and their scales say which column lies at each pixel.
    const Time begin = axis.range().begin;
    const double keyOfBegin = (measured.exactX(begin) - measured.left()) / measured.columnWidth();
    const double keysPerPixel = axis.timePerPixel() / measured.timePerPixel() / measured.columnWidth();
    const auto keyAt = [&](double x) { return keyOfBegin + ((x - axis.exactX(begin)) * keysPerPixel); };
    m_plot->xAxis->setRange(keyAt(axis.left()), keyAt(axis.right()));

    QMap<double, QString> &ticks = ticksOf(*m_plot->xAxis);
    ticks.clear();
    for (const Ruler::Tick &tick : Ruler(axis).ticks)
        ticks.insert(keyAt(std::floor(axis.x(tick.time))), {});
}

void PlotPainter::setValueAxis(const ViewState &state, const GraphLayout::Row &row, const PlotData &plot)
{
    m_plot->yAxis->setRange(0, plot.request.levels);
    QMap<double, QString> &ticks = ticksOf(*m_plot->yAxis);
    ticks.clear();
    if (plot.isEmpty())
        return;
    const int most = 1 + (2 * row.curveHeight() / (3 * QFontMetrics(state.theme.smallFont()).height()));
    const std::string unit = plottedUnit(*state.trace, row.series, plot.request.quantity);
    for (const ValueScale::Tick &tick : plot.scale.ticks(most, unit))
        ticks.insert(tick.fraction * plot.request.levels, plainText(tick.label));
}

QPainter &PlotPainter::begin(QPaintDevice &device)
{
    m_painter = std::make_unique<QCPPainter>(&device);
    return *m_painter;
}

void PlotPainter::paint(const ViewState &state, const TimeAxis &axis, const GraphLayout::Row &row, int top,
                        const PlotData &plot)
{
    applyTheme(*m_plot, state.theme);
    setTimeAxis(axis, plot.request.axis);
    setValueAxis(state, row, plot);
    m_curves->show(plot, state.theme);
    const int above = row.curveTop() - row.top + 1; // QCustomPlot's top value lies just above its rectangle
    m_plot->axisRect()->setMargins({qRound(axis.left()), above, 0, row.height - above - row.curveHeight()});

    m_painter->save();
    m_painter->translate(lineCentre + QPointF(0, top));
    m_plot->toPainter(m_painter.get(), qRound(axis.right()), row.height);
    m_painter->restore();
    m_curves->setVisible(false);
}

} // namespace wideshot
