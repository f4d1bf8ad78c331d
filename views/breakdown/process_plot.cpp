#include "views/breakdown/process_plot.h"

#include "model/text.h"
#include "views/breakdown/breakdown_text.h"
#include "views/chart/plot_theme.h"
#include "views/common/palette.h"
#include "views/common/qt_text.h"
#include "views/common/text_line.h"
#include "views/common/time_axis.h"

#include <qcustomplot.h>

namespace wideshot {
namespace {

constexpr int narrowestBin = 3;
constexpr int narrowestSpacedBar = 7;
constexpr int widestProcessBar = 72;
constexpr int widestProcessLabel = 150;

void setTextTicks(QCPAxis &axis, const std::vector<std::pair<double, QString>> &ticks)
{
    const auto ticker = QSharedPointer<QCPAxisTickerText>::create();
    for (const auto &[place, label] : ticks)
        ticker->addTick(place, label);
    axis.setTicker(ticker);
}

QString labelOfBar(const ProcessBars &bars, std::size_t bar, const QFontMetrics &metrics)
{
    return metrics.elidedText(plainText(bars.bars()[bar].processor.label), Qt::ElideMiddle, widestProcessLabel);
}

// Of a sample of them.
int widestLabelOf(const ProcessBars &bars, BarSpan span, const QFontMetrics &metrics)
{
    int widest = metrics.horizontalAdvance(labelOfBar(bars, span.end() - 1, metrics));
    for (std::size_t bar = span.first; bar < span.end(); bar += (span.count / 32) + 1)
        widest = std::max(widest, metrics.horizontalAdvance(labelOfBar(bars, bar, metrics)));
    return widest;
}

// Under the first bar of each rank, as far as there is room. None unless the ranks have several bars, side by side.
std::vector<std::pair<double, QString>> rankLabels(const ProcessBars &bars, const ProcessLayout &layout,
                                                   const QFontMetrics &metrics)
{
    const auto rankOf = [&](std::size_t bar) { return bars.bars()[bar].processor.rank; };
    std::vector<std::pair<double, QString>> labels;
    std::size_t ranks = 0;
    double free = 0;
    for (std::size_t first = layout.span.first, last = first; first < layout.span.end(); first = last, ++ranks) {
        while (last < layout.span.end() && rankOf(last) == rankOf(first))
            ++last;
        const double place = static_cast<double>(first) + 0.5;
        if (layout.x(place) < free)
            continue;
        const QString label = QStringLiteral("rank %1").arg(rankOf(first));
        const int width = metrics.horizontalAdvance(label);
        free = layout.x(place) + width + 24;
        if (layout.x(place) + (width / 2.0) <= layout.size.width())
            labels.emplace_back(place, label);
    }
    if (bars.choice().isSorted || ranks == 1 || ranks == layout.span.count)
        labels.clear();
    return labels;
}

// Every bar's if there is room, else every rank's, or every second bar's, fourth and so on.
std::vector<std::pair<double, QString>> processLabels(const ProcessBars &bars, const ProcessLayout &layout,
                                                      const QFontMetrics &metrics)
{
    const BarSpan span = layout.span;
    const int widest = widestLabelOf(bars, span, metrics);
    const double pitch = layout.x(1) - layout.x(0);
    const std::size_t step = std::bit_ceil(static_cast<std::size_t>(std::ceil((widest + 12) / pitch)));
    std::vector<std::pair<double, QString>> labels;
    if (step > 1)
        labels = rankLabels(bars, layout, metrics);
    if (!labels.empty())
        return labels;
    for (std::size_t bar = (span.first + step - 1) / step * step; bar < span.end(); bar += step) {
        const double place = static_cast<double>(bar) + 0.5;
        if (layout.x(place) + (widest / 2.0) <= layout.size.width() && layout.x(place) >= widest / 2.0)
            labels.emplace_back(place, labelOfBar(bars, bar, metrics));
    }
    return labels;
}

void setProcessAxes(QCustomPlot &plot, const ProcessBars &bars, const ProcessLayout &layout, const Theme &theme)
{
    const QRect &area = layout.area;
    plot.axisRect()->setMargins(
        {area.left(), area.top(), layout.size.width() - area.right() - 1, layout.size.height() - area.bottom() - 1});
    plot.xAxis->setRange(layout.placeAt(area.left()), layout.placeAt(area.right() + 1));
    plot.yAxis->setRange(0, layout.top);
    setTextTicks(*plot.xAxis, processLabels(bars, layout, QFontMetrics(theme.smallFont())));
    setTextTicks(*plot.yAxis, layout.ticks);
    for (QCPAxis *axis : {plot.xAxis, plot.yAxis})
        themeAxis(*axis, theme);
    plot.xAxis->setBasePen(QPen(theme.border));
}

double middleOfBin(const ProcessBin &bin)
{
    return static_cast<double>(bin.span.first) + (static_cast<double>(bin.span.count) / 2);
}

// QCustomPlot's bars have one width, so bins of another size, which lie at the ends, get bars of their own.
void addProcessBars(QCustomPlot &plot, const ProcessLayout &layout, std::span<const ProcessBin> bins,
                    std::span<const QRgb> colours)
{
    // Bars that stand apart lie on whole pixels, or they and their parts would differ in width.
    const double pitch = layout.x(1) - layout.x(0);
    const bool hasGaps = pitch >= narrowestSpacedBar;
    const double width = hasGaps ? std::min<double>(std::floor(pitch * 0.8), widestProcessBar)
                                 : pitch * static_cast<double>(bins.front().span.count);
    QVector<double> places;
    for (const ProcessBin &bin : bins) {
        const double left = layout.x(middleOfBin(bin)) - (width / 2);
        places.append(layout.placeAt((hasGaps ? std::round(left) : left) + (width / 2)));
    }
    QCPBars *below = nullptr;
    for (std::size_t part = 0; part < colours.size(); ++part) {
        QVector<double> heights;
        for (const ProcessBin &bin : bins)
            heights.append(bin.means.at(part));
        if (std::ranges::max(heights) <= 0)
            continue;
        auto *layer = new QCPBars(plot.xAxis, plot.yAxis);
        layer->setPen(Qt::NoPen);
        layer->setBrush(QColor(colours[part]));
        layer->setStackingGap(0);
        layer->setWidth(width / pitch);
        layer->setData(places, heights, true);
        layer->moveAbove(std::exchange(below, layer));
    }
}

void addWhiskers(QCustomPlot &plot, const ProcessBars &bars, const ProcessLayout &layout, const Theme &theme)
{
    auto *ends = new QCPGraph(plot.xAxis, plot.yAxis);
    ends->setLineStyle(QCPGraph::lsNone);
    auto *whiskers = new QCPErrorBars(plot.xAxis, plot.yAxis);
    whiskers->setDataPlottable(ends);
    whiskers->setPen(QPen(theme.text, 1));
    whiskers->setSymbolGap(0);
    whiskers->setWhiskerWidth(0);
    for (const ProcessBin &bin : layout.bins) {
        if (!bin.lowest || !bin.highest)
            continue;
        const auto low = static_cast<double>(bars.keyOf(*bin.lowest).value_or(0));
        const auto high = static_cast<double>(bars.keyOf(*bin.highest).value_or(0));
        if ((high - low) * layout.area.height() >= 2 * layout.top) {
            ends->addData(middleOfBin(bin), (low + high) / 2);
            whiskers->addData((high - low) / 2);
        }
    }
}

// Among hundreds of lines, the eye needs help to find those that the heading names.
void markExtremes(QCustomPlot &plot, const ProcessBars &bars, const ProcessLayout &layout, const Theme &theme)
{
    const ProcessBin all = bars.binOf(layout.span);
    if (!all.highest || !all.lowest || bars.keyOf(*all.highest) == bars.keyOf(*all.lowest))
        return;
    auto *marks = new QCPGraph(plot.xAxis, plot.yAxis);
    marks->setLineStyle(QCPGraph::lsNone);
    marks->setScatterStyle({QCPScatterStyle::ssCircle, QPen(theme.background, 1), theme.text, 7});
    for (const std::size_t bar : {*all.lowest, *all.highest}) {
        if (const ProcessBin *bin = layout.binAt(layout.x(static_cast<double>(bar) + 0.5)))
            marks->addData(middleOfBin(*bin), static_cast<double>(bars.keyOf(bar).value_or(0)));
    }
}

// Names the extremes, and says how to read bins.
void paintProcessHeading(QPainter &painter, const ProcessBars &bars, const ProcessLayout &layout, const Theme &theme)
{
    painter.setFont(theme.smallFont());
    TextLine line(painter, {8, 1, layout.area.right() - 8, layout.area.top() - 3});
    QString extremes;
    const ProcessBin all = bars.binOf(layout.span);
    const auto named = [&](std::size_t bar) {
        return QStringLiteral("%1 on %2")
            .arg(durationText(bars.keyOf(bar)), plainText(bars.bars()[bar].processor.label));
    };
    if (all.highest && all.lowest && bars.keyOf(*all.highest) != bars.keyOf(*all.lowest))
        extremes = QStringLiteral("%1: most %2, least %3").arg(bars.keyName(), named(*all.highest), named(*all.lowest));
    line.add(extremes, theme.text);
    const auto size = static_cast<std::int64_t>(layout.bins[layout.bins.size() / 2].span.count);
    const QString key = plainText("Bars: means of " + formatCount(size) + "; lines: their range");
    if (size > 1 && TextLine::widthOf(painter.fontMetrics(), extremes + key, false) <= layout.area.width())
        line.addLast(key, theme.mutedText);
}

} // namespace

ProcessLayout::ProcessLayout(const ProcessBars &bars, BarSpan shown, QSize whole, const Theme &theme)
    : span(shown), size(whole)
{
    const QFontMetrics metrics(theme.smallFont());
    area = QRect(QPoint(), size).adjusted(0, metrics.height() + 7, -10, -metrics.height() - 9);
    area.setHeight(std::max(area.height(), 1));

    Time highest = 1;
    for (std::size_t bar = span.first; bar < span.end(); ++bar)
        highest = std::max(highest, bars.heightOf(bar));
    // The axis ends just above the highest bar, and not at a round value, as a low panel has no height to spare.
    top = static_cast<double>(highest) * (1 + (4.0 / area.height()));
    const double spacing = std::max(1.5 * metrics.height(), area.height() / 8.0);
    int labelWidth = 0;
    const Ruler ruler(TimeAxis({0, std::min(highest, maxTime) + 1}, 0, area.height()), spacing);
    for (const Ruler::Tick &tick : ruler.ticks) {
        ticks.emplace_back(static_cast<double>(tick.time), plainText(tick.label));
        labelWidth = std::max(labelWidth, metrics.horizontalAdvance(ticks.back().second));
    }
    area.setLeft(labelWidth + 16);
    area.setWidth(std::max(area.width(), narrowestBin));

    const double widestPitch = std::max(widestProcessBar, widestLabelOf(bars, span, metrics)) + 18;
    margin = std::max(0.0, (area.width() / widestPitch) - static_cast<double>(span.count)) / 2;
    bins = bars.binsOf(span, static_cast<std::size_t>(area.width() / narrowestBin));
}

double ProcessLayout::x(double place) const
{
    return area.left() + ((place - static_cast<double>(span.first) + margin) * area.width() /
                          (static_cast<double>(span.count) + (2 * margin)));
}

double ProcessLayout::placeAt(double x) const
{
    return (x - this->x(0)) / (this->x(1) - this->x(0));
}

const ProcessBin *ProcessLayout::binAt(double x) const
{
    const double place = placeAt(x);
    const auto found = std::ranges::upper_bound(
        bins, place, {}, [](const ProcessBin &bin) { return static_cast<double>(bin.span.end()); });
    return found == bins.end() || place < static_cast<double>(span.first) ? nullptr : &*found;
}

QRectF ProcessLayout::columnOf(BarSpan bars) const
{
    return {QPointF(x(static_cast<double>(bars.first)), area.top()),
            QPointF(x(static_cast<double>(bars.end())), area.bottom() + 1)};
}

ProcessPlot::ProcessPlot() : m_plot(std::make_unique<QCustomPlot>())
{
    m_plot->setViewport({0, 0, 1, 1});
    m_plot->setBackground(QBrush(Qt::NoBrush));
    m_plot->setNotAntialiasedElements(QCP::aeAll);
    m_plot->setAntialiasedElement(QCP::aeScatters);
    m_plot->setAutoAddPlottableToLegend(false);
    m_plot->axisRect()->setAutoMargins(QCP::msNone);
    m_plot->axisRect()->setMinimumSize(1, 1);
    for (QCPAxis *axis : {m_plot->xAxis, m_plot->yAxis}) {
        axis->setSubTicks(false);
        axis->setTickLength(0, 3);
        axis->setTickLabelPadding(3);
        axis->setNumberFormat(QStringLiteral("g")); // or a label such as "node1e5" would be set as a power
        axis->grid()->setZeroLinePen(Qt::NoPen);
    }
    m_plot->yAxis->setBasePen(Qt::NoPen);
    m_plot->xAxis->grid()->setVisible(false);
}

ProcessPlot::~ProcessPlot() = default;

void ProcessPlot::paint(QPaintDevice &device, const ProcessBars &bars, const ProcessLayout &layout, const Theme &theme)
{
    setProcessAxes(*m_plot, bars, layout, theme);
    std::vector<QRgb> colours;
    if (const std::optional<Characteristic> which = bars.choice().characteristic)
        colours.push_back(characteristicColour(*which, theme));
    for (const TimePart part : std::span(timeParts).first(colours.empty() ? timePartCount : 0))
        colours.push_back(timePartColour(part, theme));
    for (auto first = layout.bins.begin(); first != layout.bins.end();) {
        const auto last = std::find_if(first, layout.bins.end(),
                                       [&](const ProcessBin &bin) { return bin.span.count != first->span.count; });
        addProcessBars(*m_plot, layout, {first, last}, colours);
        first = last;
    }
    addWhiskers(*m_plot, bars, layout, theme);
    if (layout.bins.size() > 64)
        markExtremes(*m_plot, bars, layout, theme);

    QCPPainter painter(&device);
    painter.save();
    m_plot->toPainter(&painter, layout.size.width(), layout.size.height());
    painter.restore();
    paintProcessHeading(painter, bars, layout, theme);
    m_plot->clearPlottables();
}

QRgb characteristicColour(Characteristic which, const Theme &theme)
{
    using enum Characteristic;
    switch (which) {
    case Productive:
    case UserCpu:
    case ThreadsUser:
    case Overlap:
        return timePartColour(TimePart::Productive, theme);
    case SystemCpu:
        return Palette::categoryColour(Category::Runtime, theme);
    case Io:
        return Palette::categoryColour(Category::Io, theme);
    case GpuProductive:
        return Palette::categoryColour(Category::Gpu, theme);
    case Communication:
    case Starts:
        return timePartColour(TimePart::Communication, theme);
    case RealSynchronization:
    case Synchronization:
    case ThreadsSystem:
        return timePartColour(TimePart::Waiting, theme);
    case InsufficientUser:
    case InsufficientSystem:
        return timePartColour(TimePart::Insufficient, theme);
    case Idle:
        return timePartColour(TimePart::Idle, theme);
    default: // sums of several parts, and what is no part
        return theme.isDark ? 0xff76828f : 0xff8593a5;
    }
}

} // namespace wideshot
