#include "views/flame/flame_view.h"

#include "model/text.h"
#include "views/chart/chart_keys.h"
#include "views/chart/chart_painting.h"
#include "views/common/qt_text.h"
#include "views/panel/discard.h"

#include <QAction>
#include <QMouseEvent>
#include <QPainter>
#include <QScrollBar>
#include <QToolTip>

namespace wideshot {

namespace {

constexpr int flameMargin = 6;

// As far as the other tree has its labels, which it may number otherwise.
FlameFocus focusIn(const FlameTree &tree, FlameFocus focus, const FlameTree &before)
{
    const std::vector<std::string> &labels = tree.labels();
    for (std::size_t row = 0; row < focus.labels.size(); ++row) {
        LabelId &label = focus.labels[row];
        if (label >= before.labels().size() || (label < labels.size() && labels[label] == before.labels()[label]))
            continue;
        const auto found = std::ranges::find(labels, before.labels()[label]);
        if (found == labels.end()) {
            focus.labels.resize(row);
            return {std::move(focus.labels)};
        }
        label = static_cast<LabelId>(found - labels.begin());
    }
    return focus;
}

// The frame that the focus names, if it can be made out.
std::optional<std::uint32_t> frameNamedBy(const FlameLayout &layout, const FlameFocus &focus)
{
    std::uint32_t frame = 0;
    for (const LabelId label : focus.labels) {
        if (frame + 1 == layout.focusFrame() && layout.frames()[frame + 1].kind == FlameFrame::Kind::Merged)
            ++frame;
        const std::span<const FlameFrame> children = layout.childrenOf(frame);
        const auto found = std::ranges::find_if(children, [&](const FlameFrame &child) {
            return child.kind == FlameFrame::Kind::Named && layout.tree().nodes()[child.node].label == label;
        });
        if (found == children.end())
            return std::nullopt;
        frame = layout.indexOf(*found);
    }
    return frame;
}

} // namespace

FlameView::FlameView(QWidget *parent)
    : QAbstractScrollArea(parent), m_keys(new ChartKeys(this, [this](QPoint direction) { step(direction); })),
      m_zoomIn(m_keys->addZoomIn([this] { zoomInto(*m_current); })),
      m_zoomOut(m_keys->addZoomOut([this] { zoomOut(); })), m_whole(m_keys->addWhole([this] { setFocusOn({}); }))
{
    m_look.theme = m_shown.look.theme = Theme::light();
    setFrameShape(NoFrame);
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    viewport()->setMouseTracking(true);
    updateActions();
}

QAction *FlameView::addRevealAction(const QString &text)
{
    m_reveal = m_keys->addReveal(text, [this] { Q_EMIT frameActivated(*m_current); });
    updateActions();
    return m_reveal;
}

void FlameView::setTree(std::shared_ptr<const FlameTree> tree, FlameLook look)
{
    if (m_tree) {
        m_focus = focusIn(*tree, std::move(m_focus), *m_tree);
        for (FlameFocus &earlier : m_earlierFocuses)
            earlier = focusIn(*tree, std::move(earlier), *m_tree);
    }
    m_tree = std::move(tree);
    m_look = std::move(look);
    layOut();
}

void FlameView::setDirection(FlameDirection direction)
{
    if (std::exchange(m_direction, direction) == direction)
        return;
    m_current.reset();
    setFocusOn({});
}

void FlameView::setPattern(std::optional<Pattern> pattern)
{
    m_pattern = std::move(pattern);
    layOut();
}

void FlameView::setFocusOn(FlameFocus focus)
{
    if (focus == FlameFocus())
        m_earlierFocuses.clear();
    m_focus = std::move(focus);
    m_mustShowFocus = true;
    updateActions();
    layOut();
}

void FlameView::zoomInto(std::uint32_t frame)
{
    if (frame == m_shown.layout->focusFrame() || m_shown.layout->direction() != m_direction)
        return;
    if (frame > m_shown.layout->focusFrame())
        m_earlierFocuses.push_back(m_focus);
    else
        m_earlierFocuses.clear();
    setFocusOn(m_shown.layout->focusOn(frame));
}

void FlameView::zoomOut()
{
    if (m_earlierFocuses.empty()) {
        setFocusOn(m_shown.layout->focusOn(m_shown.layout->frames()[m_shown.layout->focusFrame()].parent));
        return;
    }
    FlameFocus earlier = std::move(m_earlierFocuses.back());
    m_earlierFocuses.pop_back();
    setFocusOn(std::move(earlier));
}

void FlameView::setSelectedNode(std::optional<NodeId> node)
{
    m_selectedNode = node;
    if (!m_shown.layout || &m_shown.layout->tree() != m_tree.get())
        return;
    m_selected = node ? m_shown.layout->frameOf(*node) : std::nullopt;
    // A frame that led to the selection keeps the mark, though bottom-up one below it tells more.
    if (node && m_current &&
        std::ranges::count(m_shown.layout->nodesOf(m_shown.layout->frames()[*m_current]), *node) > 0)
        m_selected = m_current;
    if (m_selected) {
        m_current = m_selected;
        scrollTo(*m_selected);
    }
    updateActions();
    viewport()->update();
}

void FlameView::setEmptyText(const QString &text)
{
    m_emptyText = text;
    viewport()->update();
}

FlameGeometry FlameView::frameGeometry() const
{
    // A shallow graph grows into the room that it leaves.
    const int usual = FlameGeometry::rowHeightFor(m_shown.look.theme);
    const int rows = m_shown.layout ? std::max(1, static_cast<int>(m_shown.layout->rowCount())) : 1;
    return {viewport()->rect().adjusted(flameMargin, 1, 1 - flameMargin, 0),
            std::clamp((viewport()->height() - (2 * flameMargin)) / rows, usual, 2 * usual),
            verticalScrollBar()->value()};
}

QString FlameView::toolTipOf(std::uint32_t frame) const
{
    const FlameFrame &shown = m_shown.layout->frames()[frame];
    const QString figures = m_shown.look.toolTip(*m_shown.layout, shown);
    if (shown.kind == FlameFrame::Kind::Merged) {
        const QString widest = frameLabel(*m_shown.layout, {FlameFrame::Kind::Named, shown.node});
        return tipTitle(shown.siblingCount == 1
                            ? widest
                            : tr("%1 and %2")
                                  .arg(widest, plainText(formatCountOf(shown.siblingCount - 1, "narrower frame")))) +
               figures + (frame == m_shown.layout->focusFrame() ? QString() : tipHint(tr("Double-click to zoom in.")));
    }
    return tipTitle(frameLabel(*m_shown.layout, shown)) + figures +
           (shown.isCut ? tipHint(tr("Double-click for further callers.")) : QString());
}

void FlameView::layOut()
{
    if (!m_tree)
        return;
    m_job.start(
        [tree = m_tree, look = m_look, direction = m_direction, focus = m_focus, pattern = m_pattern,
         narrowest = FlameGeometry::narrowestFor(width())](const std::stop_token &stop) {
            Shown shown{std::make_shared<FlameLayout>(tree, direction, focus, narrowest, stop), look};
            if (pattern)
                shown.matches = matchFrames(*shown.layout, matchingLabels(*tree, *pattern));
            return shown;
        },
        [this](Shown shown) { take(std::move(shown)); });
}

void FlameView::take(Shown shown)
{
    if (m_current)
        m_current = frameNamedBy(
            *shown.layout, focusIn(shown.layout->tree(), m_shown.layout->focusOn(*m_current), m_shown.layout->tree()));
    discard(std::exchange(m_shown, std::move(shown)));
    const FlameLayout &layout = *m_shown.layout;
    m_hovered.reset();
    m_selected = m_selectedNode ? layout.frameOf(*m_selectedNode) : std::nullopt;
    fitScrollBar();
    if (std::exchange(m_mustShowFocus, false)) {
        // As many of its callers stay in sight as leave room for what lies below it.
        const int rowHeight = frameGeometry().rowHeight;
        const int callers = std::max(1, viewport()->height() / rowHeight / 4);
        verticalScrollBar()->setValue((static_cast<int>(layout.frames()[layout.focusFrame()].row) - callers) *
                                      rowHeight);
        m_current = m_current ? std::optional(std::max(*m_current, layout.focusFrame())) : std::nullopt;
    }
    updateActions();
    viewport()->update();
    Q_EMIT laidOut();
}

void FlameView::fitScrollBar()
{
    const int rowHeight = frameGeometry().rowHeight;
    const int rows = m_shown.layout ? static_cast<int>(m_shown.layout->rowCount()) : 0;
    verticalScrollBar()->setSingleStep(rowHeight);
    verticalScrollBar()->setPageStep(viewport()->height());
    verticalScrollBar()->setRange(0, std::max(0, (rows * rowHeight) + (2 * flameMargin) - viewport()->height()));
}

void FlameView::updateActions()
{
    const bool isZoomed = m_shown.layout && m_focus != FlameFocus();
    m_zoomIn->setEnabled(m_current && *m_current > m_shown.layout->focusFrame());
    m_zoomOut->setEnabled(isZoomed);
    m_whole->setEnabled(isZoomed);
    if (m_reveal != nullptr)
        m_reveal->setEnabled(m_current.value_or(0) != 0);
}

void FlameView::choose(std::uint32_t frame)
{
    m_current = frame;
    updateActions();
    viewport()->update();
    Q_EMIT frameChosen(frame);
}

void FlameView::scrollTo(std::uint32_t frame)
{
    const QRect rect = frameGeometry().rectOf(m_shown.layout->frames()[frame]).toRect();
    const int below = std::max(0, rect.bottom() + 3 - viewport()->height());
    verticalScrollBar()->setValue(verticalScrollBar()->value() + (rect.top() < 1 ? rect.top() - 1 : below));
}

void FlameView::setHovered(std::optional<std::uint32_t> frame)
{
    if (std::exchange(m_hovered, frame) != frame)
        viewport()->update();
}

std::optional<std::uint32_t> FlameView::frameAt(QPointF point) const
{
    if (!m_shown.layout || m_shown.layout->rowCount() == 1)
        return std::nullopt;
    return frameGeometry().frameAt(*m_shown.layout, point);
}

std::optional<std::uint32_t> FlameView::neighbour(QPoint direction) const
{
    const FlameLayout &layout = *m_shown.layout;
    if (!m_current)
        return std::min<std::uint32_t>(layout.focusFrame() + 1, layout.frames().size() - 1);
    const FlameFrame &frame = layout.frames()[*m_current];
    if (direction.y() < 0)
        return frame.parent;
    if (direction.y() > 0) {
        const std::span<const FlameFrame> children = layout.childrenOf(*m_current);
        return children.empty() ? std::nullopt : std::optional(layout.indexOf(children.front()));
    }
    const std::uint32_t beside = *m_current + direction.x();
    const bool isInRow = beside < layout.frames().size() && layout.frames()[beside].row == frame.row;
    return isInRow ? std::optional(beside) : std::nullopt;
}

void FlameView::step(QPoint direction)
{
    const std::optional<std::uint32_t> frame = m_shown.layout ? neighbour(direction) : std::nullopt;
    if (!frame)
        return;
    scrollTo(*frame);
    choose(*frame);
    const QRect rect = frameGeometry().rectOf(m_shown.layout->frames()[*frame]).toRect();
    describeAt(*this, {rect.center().x(), rect.center().y()}, toolTipOf(*frame));
}

bool FlameView::viewportEvent(QEvent *event)
{
    if (event->type() == QEvent::Leave)
        setHovered({});
    if (event->type() != QEvent::ToolTip)
        return QAbstractScrollArea::viewportEvent(event);
    const auto &help = static_cast<QHelpEvent &>(*event);
    const std::optional<std::uint32_t> frame = frameAt(help.pos());
    QToolTip::showText(help.globalPos(), frame ? toolTipOf(*frame) : QString(), viewport());
    return true;
}

void FlameView::paintEvent(QPaintEvent * /*event*/)
{
    QPainter painter(viewport());
    painter.fillRect(viewport()->rect(), m_shown.layout ? m_shown.look.theme.background : palette().base());
    if (!m_shown.layout || m_shown.layout->rowCount() == 1) {
        paintEmptyText(painter, m_shown.look.theme, viewport()->rect(), m_emptyText);
        return;
    }
    paintFlame(
        painter, *m_shown.layout, m_shown.look, frameGeometry(),
        {m_shown.matches ? &*m_shown.matches : nullptr, m_selected, hasFocus() ? m_current : std::nullopt, m_hovered});
}

void FlameView::resizeEvent(QResizeEvent *event)
{
    fitScrollBar();
    if (event->size().width() != event->oldSize().width())
        layOut();
}

void FlameView::mousePressEvent(QMouseEvent *event)
{
    if (event->button() == Qt::BackButton && m_zoomOut->isEnabled())
        zoomOut();
    const std::optional<std::uint32_t> frame = frameAt(event->position());
    if (!frame || (event->button() != Qt::LeftButton && event->button() != Qt::RightButton))
        return;
    choose(*frame);
    if (event->modifiers() == Qt::ControlModifier && m_reveal != nullptr && m_reveal->isEnabled())
        m_reveal->trigger();
}

void FlameView::mouseDoubleClickEvent(QMouseEvent *event)
{
    const std::optional<std::uint32_t> frame = frameAt(event->position());
    if (event->button() != Qt::LeftButton || !frame)
        return;
    m_current = frame;
    if (*frame != m_shown.layout->focusFrame())
        zoomInto(*frame);
    else if (m_zoomOut->isEnabled())
        zoomOut();
}

void FlameView::mouseMoveEvent(QMouseEvent *event)
{
    setHovered(frameAt(event->position()));
    if (QToolTip::isVisible())
        QToolTip::showText(event->globalPosition().toPoint(), m_hovered ? toolTipOf(*m_hovered) : QString(),
                           viewport());
}

} // namespace wideshot
