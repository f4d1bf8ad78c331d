#include "views/compare/scaling_plot.h"

#include "model/analysis/compare/comparison_text.h"
#include "model/short_name.h"
#include "model/text.h"
#include "views/chart/plot_theme.h"
#include "views/common/palette.h"
#include "views/common/print_colours.h"
#include "views/common/qt_text.h"
#include "views/export/picture_frame.h"

#include <qcustomplot.h>

#include <QPicture>
#include <QToolTip>

namespace wideshot {
namespace {

// The two halves of the plot.
enum class ScalingMeasure : std::uint8_t { SpeedUp, Efficiency };
constexpr std::array scalingMeasures{ScalingMeasure::SpeedUp, ScalingMeasure::Efficiency};

std::optional<double> measured(const Scaling &scaling, ScalingMeasure measure, IntervalId interval, std::size_t run)
{
    if (measure == ScalingMeasure::SpeedUp)
        return scaling.speedUp(interval, run);
    const std::optional<double> share = scaling.efficiency(interval, run);
    return share ? std::optional(100 * *share) : std::nullopt;
}

// With its parent's, if another curve has the same name.
QString curveName(const ScalingCurves &curves, IntervalId id)
{
    const RunTimes &run = curves.scaling->smallest();
    const TimedInterval &interval = run.intervals[id];
    const auto isNamesake = [&](IntervalId other) { return other != id && run.intervals[other].name == interval.name; };
    QString name = plainText(shortName(run.names[interval.name]));
    if (!interval.parent || std::ranges::none_of(curves.intervals, isNamesake))
        return name;
    return plainText(shortName(run.names[run.intervals[*interval.parent].name])) + " > " + name;
}

class ScalingPlotter
{
public:
    ScalingPlotter(QCustomPlot &plot, const ScalingCurves &curves, const Theme &theme)
        : m_plot(plot), m_curves(curves), m_scaling(*curves.scaling), m_theme(theme)
    {
        for (const ScaledRun &run : m_scaling.runs) {
            if (run.times->size() > 0)
                m_sizes.push_back(run.times->size());
        }
        // Sizes usually double, and the small ones would crowd together.
        m_isLogarithmic = m_sizes.size() > 2 && m_sizes.back() >= 16 * m_sizes.front();
    }

    // A narrow plot has its legend below.
    enum class Legend : std::uint8_t { Beside, Below, None };

    // With the legend below, the plots may also stand one above the other.
    void plot(Legend place = Legend::Beside, Qt::Orientation orientation = Qt::Horizontal)
    {
        m_plot.clearPlottables();
        m_plot.plotLayout()->clear();
        m_plot.setAutoAddPlottableToLegend(false);
        m_plot.setBackground(m_theme.background);
        m_plot.setPlottingHint(QCP::phCacheLabels, false);
        if (m_sizes.empty())
            return;
        QCPLegend *legend = place == Legend::None ? nullptr : &addLegend(place);
        auto *plots = place == Legend::Below ? new QCPLayoutGrid : m_plot.plotLayout();
        if (place == Legend::Below)
            m_plot.plotLayout()->addElement(0, 0, plots);
        for (const ScalingMeasure measure : scalingMeasures) {
            auto *rect = new QCPAxisRect(&m_plot);
            rect->setMinimumMargins({12, 14, 16, 8});
            const auto index = static_cast<int>(measure);
            plots->addElement(orientation == Qt::Vertical ? index : 0, orientation == Qt::Vertical ? 0 : index, rect);
            addCurves(*rect, measure, measure == ScalingMeasure::SpeedUp ? legend : nullptr);
            setSizeAxis(*rect->axis(QCPAxis::atBottom));
            setMeasureAxis(*rect->axis(QCPAxis::atLeft), measure);
        }
    }

private:
    QCPLegend &addLegend(Legend place)
    {
        auto *legend = new QCPLegend;
        if (place == Legend::Below) {
            m_plot.plotLayout()->addElement(1, 0, legend);
            m_plot.plotLayout()->setRowStretchFactor(1, 0.001);
            legend->setFillOrder(QCPLayoutGrid::foColumnsFirst);
            legend->setWrap(2);
            legend->setRowSpacing(0);
        } else {
            auto *column = new QCPLayoutGrid;
            m_plot.plotLayout()->addElement(0, 2, column);
            m_plot.plotLayout()->setColumnStretchFactor(2, 0.001);
            column->setMargins({0, 8, 8, 0});
            column->addElement(0, 0, legend);
            column->addElement(1, 0, new QCPLayoutElement(&m_plot));
            column->setRowStretchFactor(0, 0.001);
        }
        m_widestName = place == Legend::Below ? 24 : m_widestName;
        legend->setLayer(QStringLiteral("legend"));
        legend->setFont(m_theme.font);
        legend->setTextColor(m_theme.text);
        legend->setBorderPen(Qt::NoPen);
        legend->setBrush(Qt::NoBrush);
        return *legend;
    }

    void addCurves(QCPAxisRect &rect, ScalingMeasure measure, QCPLegend *legend)
    {
        const auto addGraph = [&](const QString &name, const QPen &pen) {
            QCPGraph *graph = m_plot.addGraph(rect.axis(QCPAxis::atBottom), rect.axis(QCPAxis::atLeft));
            const QFontMetrics metrics(m_theme.font);
            graph->setName(metrics.elidedText(name, Qt::ElideMiddle, m_widestName * metrics.averageCharWidth()));
            graph->setPen(pen);
            if (legend != nullptr)
                graph->addToLegend(legend);
            return graph;
        };
        QCPGraph *ideal = addGraph(ScalingPlot::tr("Ideal"), QPen(m_theme.mutedText, 1, Qt::DashLine));
        for (const double size : m_sizes)
            ideal->addData(size, measure == ScalingMeasure::SpeedUp ? size / m_sizes.front() : 100);

        constexpr std::array shapes{QCPScatterStyle::ssCircle, QCPScatterStyle::ssSquare, QCPScatterStyle::ssDiamond,
                                    QCPScatterStyle::ssTriangle, QCPScatterStyle::ssTriangleInverted};
        for (std::size_t place = 0; place < m_curves.intervals.size(); ++place) {
            const IntervalId interval = m_curves.intervals[place];
            const bool isFaint = m_curves.chosen && m_curves.chosen != interval;
            const QColor own = place == 0 ? m_theme.text : QColor(Palette::seriesColour(place - 1, m_theme));
            const QColor colour = withAlpha(own, isFaint ? 0.35F : 1);
            QCPGraph *graph = addGraph(curveName(m_curves, interval),
                                       seriesPen(place, m_theme, colour, m_curves.chosen == interval ? 3 : 2));
            graph->setScatterStyle(QCPScatterStyle(shapes.at(place % shapes.size()), Qt::transparent, colour, 8));
            for (std::size_t run = 0; run < m_sizes.size(); ++run)
                graph->addData(m_sizes[run], measured(m_scaling, measure, interval, run).value_or(qQNaN()));
        }
    }

    void style(QCPAxis &axis, const QString &label) const
    {
        axis.setLayer(QStringLiteral("axes"));
        axis.grid()->setLayer(QStringLiteral("grid"));
        axis.setLabel(label);
        axis.setLabelFont(m_theme.font);
        axis.setLabelColor(m_theme.text);
        themeAxis(axis, m_theme);
        axis.setBasePen(QPen(m_theme.border));
        axis.setTickLength(0, 4);
        axis.setSubTicks(false);
        axis.grid()->setZeroLinePen(Qt::NoPen);
    }

    void setSizeAxis(QCPAxis &axis) const
    {
        constexpr double leastGap = 0.07; // between labels, as a share of the axis
        style(axis, m_scaling.smallest().processors > 0 ? ScalingPlot::tr("Processors") : ScalingPlot::tr("GPUs"));
        const auto place = [this](double size) { return m_isLogarithmic ? std::log(size) : size; };
        const double span = place(m_sizes.back()) - place(m_sizes.front());
        const auto ticker = QSharedPointer<QCPAxisTickerText>::create();
        for (const double size : m_sizes) {
            if (ticker->ticks().isEmpty() || place(size) - place(ticker->ticks().lastKey()) > leastGap * span)
                ticker->addTick(size, plainText(formatCount(std::llround(size))));
        }
        axis.setTicker(ticker);
        if (m_isLogarithmic) {
            axis.setScaleType(QCPAxis::stLogarithmic);
            axis.setRange(m_sizes.front() / std::exp(span / 25), m_sizes.back() * std::exp(span / 25));
        } else {
            const double margin = span > 0 ? span / 25 : 1;
            axis.setRange(m_sizes.front() - margin, m_sizes.back() + margin);
        }
    }

    void setMeasureAxis(QCPAxis &axis, ScalingMeasure measure) const
    {
        const bool isSpeedUp = measure == ScalingMeasure::SpeedUp;
        style(axis, isSpeedUp ? ScalingPlot::tr("Speed-up") : ScalingPlot::tr("Efficiency (%)"));
        axis.setNumberFormat(QStringLiteral("g"));
        axis.rescale();
        if (isSpeedUp && m_isLogarithmic) {
            axis.setScaleType(QCPAxis::stLogarithmic);
            axis.setTicker(QSharedPointer<QCPAxisTickerLog>::create());
            axis.ticker().staticCast<QCPAxisTickerLog>()->setLogBase(2);
            axis.setNumberPrecision(4);
            axis.setRange(axis.range().lower / 1.25, axis.range().upper * 1.25);
        } else {
            axis.ticker()->setTickStepStrategy(QCPAxisTicker::tssReadability);
            axis.setRange(0, std::min(axis.range().upper, highestShown(measure)) * 1.06);
        }
    }

    // An interval far above the ideal would flatten all others, so it leaves the plot unless it is chosen.
    [[nodiscard]] double highestShown(ScalingMeasure measure) const
    {
        double highest = 1.5 * (measure == ScalingMeasure::SpeedUp ? m_sizes.back() / m_sizes.front() : 100);
        for (const IntervalId interval : {IntervalId{0}, m_curves.chosen.value_or(0)}) {
            for (std::size_t run = 0; run < m_sizes.size(); ++run)
                highest = std::max(highest, measured(m_scaling, measure, interval, run).value_or(0));
        }
        return highest;
    }

    QCustomPlot &m_plot;
    const ScalingCurves &m_curves;
    const Scaling &m_scaling;
    const Theme &m_theme;
    std::vector<double> m_sizes; // of the runs whose time is known
    bool m_isLogarithmic = false;
    int m_widestName = 32; // in characters
};

std::optional<QPointF> pixelOf(const QCustomPlot &plot, const Scaling &scaling, ScalingMeasure measure,
                               IntervalId interval, std::size_t run)
{
    const auto *rect = qobject_cast<QCPAxisRect *>(plot.plotLayout()->elementAt(static_cast<int>(measure)));
    const std::optional<double> value = measured(scaling, measure, interval, run);
    if (rect == nullptr || !value)
        return std::nullopt;
    return QPointF(rect->axis(QCPAxis::atBottom)->coordToPixel(scaling.runs[run].times->size()),
                   rect->axis(QCPAxis::atLeft)->coordToPixel(*value));
}

QString pointToolTip(const ScalingCurves &curves, IntervalId interval, std::size_t place)
{
    const Scaling &scaling = *curves.scaling;
    const ScaledRun &run = scaling.runs[place];
    return ScalingPlot::tr("<b>%1</b><br>%2<br>%3 on %4<br>Speed-up %5, efficiency %6")
        .arg(htmlText(curveName(curves, interval)), htmlText(run.title),
             htmlText(formatDuration(run.executions[interval].value_or(0))), htmlText(sizeText(*run.times)),
             htmlText(formatQuantity(scaling.speedUp(interval, place).value_or(0), "")),
             htmlText(formatShare(scaling.efficiency(interval, place).value_or(0))));
}

} // namespace

ScalingPlot::ScalingPlot() : m_plot(new QCustomPlot)
{
    auto *layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->addWidget(m_plot);
    m_plot->setFocusPolicy(Qt::NoFocus);
    m_plot->installEventFilter(this);
    setMinimumHeight(160);
}

void ScalingPlot::setCurves(ScalingCurves curves, const Theme &theme)
{
    m_curves = std::move(curves);
    ScalingPlotter(*m_plot, m_curves, theme).plot();
    m_plot->replot();
}

std::optional<QPointF> ScalingPlot::positionOf(IntervalId interval, std::size_t run) const
{
    return pixelOf(*m_plot, *m_curves.scaling, ScalingMeasure::SpeedUp, interval, run);
}

std::optional<std::pair<IntervalId, std::size_t>> ScalingPlot::pointAt(QPointF position) const
{
    std::optional<std::pair<IntervalId, std::size_t>> nearest;
    double least = 12;
    for (const IntervalId interval : m_curves.intervals) {
        for (std::size_t run = 0; run < m_curves.scaling->runs.size(); ++run) {
            for (const ScalingMeasure measure : scalingMeasures) {
                const std::optional<QPointF> point = pixelOf(*m_plot, *m_curves.scaling, measure, interval, run);
                if (const double distance = point ? QLineF(*point, position).length() : least; distance < least) {
                    least = distance;
                    nearest = {interval, run};
                }
            }
        }
    }
    return nearest;
}

bool ScalingPlot::eventFilter(QObject * /*watched*/, QEvent *event)
{
    if (event->type() == QEvent::ToolTip) {
        const auto &help = static_cast<const QHelpEvent &>(*event);
        const auto point = pointAt(help.pos());
        QToolTip::showText(help.globalPos(), point ? pointToolTip(m_curves, point->first, point->second) : "", m_plot);
        return true;
    }
    if (event->type() == QEvent::MouseButtonPress) {
        if (const auto point = pointAt(static_cast<const QMouseEvent &>(*event).position()))
            Q_EMIT intervalChosen(point->first);
    }
    return false;
}

Picture scalingPicture(const ScalingCurves &curves, const Theme &theme, QSize size, const PictureStyle &style)
{
    constexpr int leastForLegendBeside = 640;
    using enum ScalingPlotter::Legend;
    const Theme look = style.appliedTo(theme);
    const QString heading = style.heading.value_or(plainText(curves.scaling->headline()));
    const int top = PictureFrame::titleHeight(look, heading);
    const bool isUpright = size.height() > size.width();
    QPicture recording;
    {
        QCustomPlot plot;
        ScalingPlotter(plot, curves, look)
            .plot(!style.showsLegend                                 ? None
                  : isUpright || size.width() < leastForLegendBeside ? Below
                                                                     : Beside,
                  isUpright ? Qt::Vertical : Qt::Horizontal);
        QCPPainter painter(&recording);
        plot.toPainter(&painter, size.width(), size.height() - top);
    }
    return {size, [replay = replayOf(recording, {0, top}), heading, look, size](QPainter &painter) {
                painter.fillRect(QRect(QPoint(), size), look.background);
                replay(painter);
                PictureFrame::paintHeading(painter, look, size.width(), heading);
            }};
}

} // namespace wideshot
