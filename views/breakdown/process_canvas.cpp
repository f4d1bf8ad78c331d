#include "views/breakdown/process_canvas.h"

#include "model/text.h"
#include "views/breakdown/breakdown_text.h"
#include "views/common/qt_text.h"
#include "views/common/viewport.h"

#include <QApplication>
#include <QKeyEvent>
#include <QPainter>
#include <QToolTip>

#include <cmath>

namespace wideshot {

ProcessCanvas::ProcessCanvas(const Viewport &viewport) : m_viewport(viewport)
{
    setAttribute(Qt::WA_OpaquePaintEvent);
    setMouseTracking(true);
    setFocusPolicy(Qt::StrongFocus);
    setMinimumSize(160, 60);
    connect(&viewport, &Viewport::looksChanged, this, &ProcessCanvas::layOut);
}

ProcessCanvas::~ProcessCanvas() = default;

void ProcessCanvas::setBars(std::shared_ptr<const ProcessBars> bars)
{
    if (!m_bars || m_bars->bars().size() != bars->bars().size() || m_bars->choice().isSorted != bars->choice().isSorted)
        m_span = {0, bars->bars().size()};
    m_bars = std::move(bars);
    layOut();
    Q_EMIT spanChanged();
}

void ProcessCanvas::layOut()
{
    if (m_bars)
        m_layout = std::make_unique<ProcessLayout>(*m_bars, m_span, size(), m_viewport.state().theme);
    m_picture = {};
    update();
}

void ProcessCanvas::showAll()
{
    if (m_bars)
        setSpan(0, static_cast<double>(m_bars->bars().size()));
}

void ProcessCanvas::setSpan(double first, double count)
{
    constexpr double fewest = 4;
    const auto all = static_cast<double>(m_bars->bars().size());
    count = std::min(std::max(std::round(count), fewest), all);
    m_span = {static_cast<std::size_t>(std::clamp(std::round(first), 0.0, all - count)),
              static_cast<std::size_t>(count)};
    layOut();
    Q_EMIT spanChanged();
}

void ProcessCanvas::zoom(double factor, double about)
{
    const auto before = static_cast<double>(m_span.count);
    const double count = factor < 1 ? std::floor(before * factor) : std::ceil(before * factor);
    if (count >= 2)
        setSpan(about - ((about - static_cast<double>(m_span.first)) * count / before), count);
}

void ProcessCanvas::choose(std::size_t bar, bool isActivated)
{
    const Processor processor = m_bars->bars()[bar].processor;
    m_currentLabel = processor.label;
    if (!m_span.contains(bar))
        setSpan(static_cast<double>(bar) - (static_cast<double>(m_span.count) / 2), static_cast<double>(m_span.count));
    setAccessibleDescription(plainText(processor.label) + QStringLiteral(", ") + durationText(m_bars->keyOf(bar)));
    update();
    Q_EMIT processorChosen(processor, isActivated);
}

std::optional<std::size_t> ProcessCanvas::currentBar() const
{
    const std::vector<ProcessBar> &all = m_bars->bars();
    const auto found =
        std::ranges::find_if(all, [this](const ProcessBar &bar) { return bar.processor.label == m_currentLabel; });
    return found == all.end() ? std::nullopt : std::optional<std::size_t>(found - all.begin());
}

std::function<void()> ProcessCanvas::commandOf(const QKeyEvent &key)
{
    if (key.modifiers().testAnyFlags(Qt::ControlModifier | Qt::AltModifier))
        return {};
    const std::optional<std::size_t> current = currentBar();
    const std::size_t bar = current.value_or(m_bars->binOf(m_span).outlier);
    const auto zoomBy = [this, bar](double factor) {
        return [this, bar, factor] { zoom(factor, static_cast<double>(bar) + 0.5); };
    };
    switch (key.key()) {
    case Qt::Key_Left:
        return [=, this] { choose(current && bar > 0 ? bar - 1 : bar, false); };
    case Qt::Key_Right:
        return [=, this] { choose(current && bar + 1 < m_bars->bars().size() ? bar + 1 : bar, false); };
    case Qt::Key_Return:
    case Qt::Key_Enter:
        return [=, this] { choose(bar, true); };
    case Qt::Key_Plus:
    case Qt::Key_Equal:
        return zoomBy(0.5);
    case Qt::Key_Minus:
        return zoomBy(2);
    case Qt::Key_Home:
        return [this] { showAll(); };
    default:
        return {};
    }
}

QString ProcessCanvas::toolTipOf(const ProcessBin &bin) const
{
    const bool isDark = m_viewport.state().theme.isDark;
    const ProcessBar &bar = m_bars->bars()[bin.outlier];
    const std::optional<Characteristic> which = m_bars->choice().characteristic;
    const QString rows =
        which ? swatchRow(characteristicColour(*which, isDark), m_bars->keyName(), durationText(bar.figures[*which]))
              : partRows(bar.figures, isDark);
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

bool ProcessCanvas::event(QEvent *event)
{
    if (m_layout && event->type() == QEvent::ToolTip) {
        const auto &help = static_cast<QHelpEvent &>(*event);
        const ProcessBin *bin = m_layout->binAt(help.x() + 0.5);
        QToolTip::showText(help.globalPos() + QPoint(14, 6), bin != nullptr ? toolTipOf(*bin) : QString(), this,
                           bin != nullptr ? m_layout->columnOf(bin->span).toAlignedRect() : QRect());
        return true;
    }
    if (m_layout && (event->type() == QEvent::ShortcutOverride || event->type() == QEvent::KeyPress)) {
        if (const std::function<void()> command = commandOf(static_cast<QKeyEvent &>(*event))) {
            event->accept();
            if (event->type() == QEvent::KeyPress)
                command();
            return true;
        }
    }
    return QWidget::event(event);
}

void ProcessCanvas::paintEvent(QPaintEvent * /*event*/)
{
    const Theme &theme = m_viewport.state().theme;
    if (m_picture.isNull() || m_picture.devicePixelRatio() != devicePixelRatioF()) {
        m_picture = QPixmap(size() * devicePixelRatioF());
        m_picture.setDevicePixelRatio(devicePixelRatioF());
        m_picture.fill(theme.background);
        if (!m_plot)
            m_plot = std::make_unique<ProcessPlot>();
        if (m_layout)
            m_plot->paint(m_picture, *m_bars, *m_layout, theme);
    }
    QPainter painter(this);
    painter.drawPixmap(0, 0, m_picture);
    if (!m_layout)
        return;
    const QRect &area = m_layout->area;
    if (m_pointerX && m_pressX && isDragging()) {
        const QRectF band(QPointF(*m_pressX, area.top()), QPointF(*m_pointerX, area.bottom() + 1));
        painter.fillRect(band.normalized() & area, withAlpha(theme.accent, 0.25F));
    } else if (const ProcessBin *bin = m_pointerX ? m_layout->binAt(*m_pointerX) : nullptr) {
        painter.fillRect(m_layout->columnOf(bin->span), withAlpha(theme.text, 0.12F));
    }
    if (const std::optional<std::size_t> bar = currentBar(); bar && m_span.contains(*bar)) {
        if (const ProcessBin *bin = m_layout->binAt(m_layout->x(static_cast<double>(*bar) + 0.5))) {
            painter.setPen(QPen(theme.accent, 2, Qt::SolidLine, Qt::SquareCap, Qt::MiterJoin));
            painter.drawRect(m_layout->columnOf(bin->span).adjusted(-1, -1, 1, 0));
        }
    }
}

void ProcessCanvas::resizeEvent(QResizeEvent * /*event*/)
{
    layOut();
}

bool ProcessCanvas::isDragging() const
{
    return m_pressX && m_pointerX && std::abs(*m_pointerX - *m_pressX) >= QApplication::startDragDistance();
}

void ProcessCanvas::mousePressEvent(QMouseEvent *event)
{
    if (event->button() == Qt::LeftButton)
        m_pressX = m_pointerX = event->position().x() + 0.5;
}

void ProcessCanvas::mouseMoveEvent(QMouseEvent *event)
{
    m_pointerX = event->position().x() + 0.5;
    update();
}

void ProcessCanvas::mouseReleaseEvent(QMouseEvent *event)
{
    if (event->button() != Qt::LeftButton || !m_pressX || !m_layout)
        return;
    const double x = event->position().x() + 0.5;
    m_pointerX = x;
    const bool wasDragging = isDragging();
    const double pressX = *m_pressX;
    m_pressX.reset();
    if (wasDragging) {
        const double first =
            std::max(static_cast<double>(m_span.first), std::floor(m_layout->placeAt(std::min(x, pressX))));
        const double end =
            std::min(static_cast<double>(m_span.end()), std::ceil(m_layout->placeAt(std::max(x, pressX))));
        setSpan(first, end - first);
    } else if (const ProcessBin *bin = m_layout->binAt(x)) {
        choose(bin->outlier, false);
    }
}

void ProcessCanvas::mouseDoubleClickEvent(QMouseEvent *event)
{
    const ProcessBin *bin = m_layout ? m_layout->binAt(event->position().x() + 0.5) : nullptr;
    if (bin != nullptr && event->button() == Qt::LeftButton)
        choose(bin->outlier, true);
}

void ProcessCanvas::wheelEvent(QWheelEvent *event)
{
    if (!m_layout)
        return;
    const QPointF notches = QPointF(event->angleDelta()) / QWheelEvent::DefaultDeltasPerStep;
    const auto count = static_cast<double>(m_span.count);
    if (event->modifiers().testFlag(Qt::ShiftModifier) || std::abs(notches.x()) > std::abs(notches.y())) {
        const double turn = notches.x() + notches.y();
        setSpan(static_cast<double>(m_span.first) - std::copysign(std::ceil(std::abs(turn) * count / 8), turn), count);
    } else if (notches.y() != 0) {
        zoom(std::pow(0.7, notches.y()), m_layout->placeAt(event->position().x() + 0.5));
    }
}

void ProcessCanvas::leaveEvent(QEvent * /*event*/)
{
    m_pointerX.reset();
    update();
}

} // namespace wideshot
