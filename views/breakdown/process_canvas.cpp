#include "views/breakdown/process_canvas.h"

#include "model/text.h"
#include "views/breakdown/breakdown_text.h"
#include "views/chart/chart_keys.h"
#include "views/common/qt_text.h"

#include <QApplication>
#include <QPainter>

#include <cmath>

namespace wideshot {

namespace {

bool isWideEnoughToZoom(const QRect &dragged)
{
    return dragged.width() > QApplication::startDragDistance();
}

} // namespace

ProcessCanvas::ProcessCanvas(const Viewport &viewport)
    : BarCanvas(viewport, {.fewestBars = 4, .factorPerNotch = 0.7, .notchesPerPage = 8})
{
    keys().leaveVerticalArrows();
    setMinimumSize(160, 60);
}

ProcessCanvas::~ProcessCanvas() = default;

void ProcessCanvas::setBars(std::shared_ptr<const ProcessBars> bars)
{
    const bool keepsZoom =
        m_bars && m_bars->bars().size() == bars->bars().size() && m_bars->choice().isSorted == bars->choice().isSorted;
    m_bars = std::move(bars);
    if (keepsZoom)
        layOut();
    else
        setBarCount(m_bars->bars().size());
}

void ProcessCanvas::arrange()
{
    m_layout = std::make_unique<ProcessLayout>(*m_bars, span(), size(), theme());
}

const ProcessBin *ProcessCanvas::binAt(QPoint point) const
{
    return m_layout ? m_layout->binAt(point.x() + 0.5) : nullptr;
}

std::optional<std::size_t> ProcessCanvas::barAt(QPoint point) const
{
    const ProcessBin *bin = binAt(point);
    return bin != nullptr ? std::optional(bin->outlier) : std::nullopt;
}

std::optional<double> ProcessCanvas::placeAt(QPointF point) const
{
    return m_layout->placeAt(point.x() + 0.5);
}

void ProcessCanvas::makeCurrent(std::size_t bar, bool isActivated)
{
    const Processor processor = m_bars->bars()[bar].processor;
    m_currentLabel = processor.label;
    setAccessibleDescription(plainText(processor.label) + QStringLiteral(", ") + durationText(m_bars->keyOf(bar)));
    Q_EMIT processorChosen(processor, isActivated);
}

std::optional<std::size_t> ProcessCanvas::currentBar() const
{
    const std::vector<ProcessBar> &all = m_bars->bars();
    const auto found =
        std::ranges::find_if(all, [this](const ProcessBar &bar) { return bar.processor.label == m_currentLabel; });
    return found == all.end() ? std::nullopt : std::optional<std::size_t>(found - all.begin());
}

std::size_t ProcessCanvas::startingBar() const
{
    return m_bars->binOf(span()).outlier;
}

QString ProcessCanvas::toolTipAt(QPoint point) const
{
    if (binAt(point) == nullptr)
        return {};
    const ProcessBin &bin = *binAt(point);
    const ProcessBar &bar = m_bars->bars()[bin.outlier];
    const std::optional<Characteristic> which = m_bars->choice().characteristic;
    const QString rows =
        which ? swatchRow(characteristicColour(*which, theme()), m_bars->keyName(), durationText(bar.figures[*which]))
              : partRows(bar.figures, theme());
    QString html = QStringLiteral("<b>%1</b><table>%2</table>").arg(htmlText(bar.processor.label), rows);
    if (bin.span.count > 1 && bin.lowest && bin.highest) {
        const QString others =
            tr("The most unusual of the %1 in this bar.").arg(plainText(formatCountOf(bin.span.count, "processor")));
        const QString range = tr("%1: %2 to %3. Drag or turn the wheel to zoom.")
                                  .arg(m_bars->keyName(), durationText(m_bars->keyOf(*bin.lowest)),
                                       durationText(m_bars->keyOf(*bin.highest)));
        html +=
            QStringLiteral("<div style='white-space:pre'><i>%1<br>%2</i></div>").arg(htmlText(others), htmlText(range));
    }
    return html;
}

void ProcessCanvas::paintChart(QPainter &painter) const
{
    if (!m_layout)
        return;
    if (!m_plot)
        m_plot = std::make_unique<ProcessPlot>();
    // The plot brings its own painter, and a device takes only one.
    QPixmap picture(size() * devicePixelRatioF());
    picture.setDevicePixelRatio(devicePixelRatioF());
    picture.fill(theme().background);
    m_plot->paint(picture, *m_bars, *m_layout, theme());
    painter.drawPixmap(0, 0, picture);
}

void ProcessCanvas::paintMarks(QPainter &painter) const
{
    if (!m_layout)
        return;
    const QRect &area = m_layout->area;
    const std::optional<QPoint> hovered = pointer();
    if (const std::optional<QRect> band = dragged(); band && isWideEnoughToZoom(*band))
        painter.fillRect(QRect(band->left(), area.top(), band->width(), area.height()) & area,
                         withAlpha(theme().accent, 0.25F));
    else if (const ProcessBin *bin = hovered ? binAt(*hovered) : nullptr)
        painter.fillRect(m_layout->columnOf(bin->span), withAlpha(theme().text, 0.12F));
    if (const std::optional<std::size_t> bar = currentBar(); bar && span().contains(*bar)) {
        if (const ProcessBin *bin = m_layout->binAt(m_layout->x(static_cast<double>(*bar) + 0.5))) {
            painter.setPen(QPen(theme().accent, 2, Qt::SolidLine, Qt::SquareCap, Qt::MiterJoin));
            painter.drawRect(m_layout->columnOf(bin->span).adjusted(-1, -1, 1, 0));
        }
    }
}

void ProcessCanvas::finishDrag(const QRect &area)
{
    if (!m_layout || !isWideEnoughToZoom(area)) {
        chooseAt(area.center());
        return;
    }
    const double first = std::max(static_cast<double>(span().first), std::floor(m_layout->placeAt(area.left() + 0.5)));
    const double end = std::min(static_cast<double>(span().end()), std::ceil(m_layout->placeAt(area.right() + 0.5)));
    setSpan(first, end - first);
}

} // namespace wideshot
