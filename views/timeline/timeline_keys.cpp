#include "views/timeline/timeline_keys.h"

#include "views/common/viewport.h"
#include "views/timeline/lane_canvas.h"

#include <QAbstractButton>
#include <QCoreApplication>
#include <QKeyEvent>

#include <algorithm>
#include <cmath>

namespace wideshot {
namespace {

struct HeldKey
{
    quint32 scanCode; // on X11 and Wayland alike
    Qt::Key letter;
    int zoom;
    int pan;
};

constexpr std::array<HeldKey, 4> heldKeys{
    {{25, Qt::Key_W, -1, 0}, {38, Qt::Key_A, 0, -1}, {39, Qt::Key_S, 1, 0}, {40, Qt::Key_D, 0, 1}}};

constexpr double zoomPerSecond = 10;
constexpr double widthsPerSecond = 0.9;
// What the shortest tap is worth, and the most that one late frame may be.
constexpr double tapSeconds = 0.04;
constexpr int tickMilliseconds = 16;

// An event that no keyboard made has no scan code.
std::size_t placeOf(const QKeyEvent &event)
{
    const auto matches = [&](const HeldKey &key) {
        return event.nativeScanCode() != 0 ? event.nativeScanCode() == key.scanCode : event.key() == key.letter;
    };
    return static_cast<std::size_t>(std::ranges::find_if(heldKeys, matches) - heldKeys.begin());
}

bool takesText(const QWidget &widget)
{
    return widget.testAttribute(Qt::WA_InputMethodEnabled) && !widget.inherits("QAbstractItemView");
}

bool keepsKey(const QWidget &widget, const QKeyEvent &event)
{
    constexpr std::array moves{Qt::Key_Left, Qt::Key_Right, Qt::Key_Up, Qt::Key_Down, Qt::Key_Home};
    const bool isMove = std::ranges::count(moves, event.key()) > 0;
    if (takesText(widget))
        return isMove || event.key() == Qt::Key_Escape;
    if ((event.key() == Qt::Key_Up || event.key() == Qt::Key_Down) && widget.inherits("QAbstractScrollArea"))
        return true;
    // Tab stops at only one of a row of choices.
    if (const auto *button = qobject_cast<const QAbstractButton *>(&widget))
        return isMove && event.key() != Qt::Key_Home && button->group() != nullptr;
    return isMove && (widget.inherits("QAbstractItemView") || widget.inherits("QTextEdit") ||
                      widget.inherits("QAbstractSlider") || widget.inherits("QComboBox") ||
                      widget.inherits("QTabBar") || widget.inherits("QMenuBar"));
}

} // namespace

TimelineKeys::TimelineKeys(LaneCanvas &canvas) : QObject(&canvas), m_canvas(canvas)
{
    QCoreApplication::instance()->installEventFilter(this);
    m_tick.setTimerType(Qt::PreciseTimer);
    m_tick.setInterval(tickMilliseconds);
    connect(&m_tick, &QTimer::timeout, this,
            [this] { advance(std::min(static_cast<double>(m_clock.restart()) / 1000, tapSeconds)); });
}

bool TimelineKeys::eventFilter(QObject *watched, QEvent *event)
{
    const QEvent::Type type = event->type();
    if (type == QEvent::FocusOut && isAnyHeld()) { // the release may go elsewhere
        for (std::size_t key = 0; key < heldKeys.size(); ++key)
            setHeld(key, false);
    }
    if (type != QEvent::ShortcutOverride && type != QEvent::KeyPress && type != QEvent::KeyRelease)
        return false;
    auto *receiver = qobject_cast<QWidget *>(watched);
    if (receiver == nullptr || receiver->window() != m_canvas.window())
        return false;
    // Of two timelines in one window, the one with the focus has the keys.
    if (const auto *focused = qobject_cast<LaneCanvas *>(receiver->window()->focusWidget());
        focused != nullptr && focused != &m_canvas)
        return false;
    // An event that its widget ignores comes by again for each parent.
    QWidget *focus = receiver->window()->focusWidget();
    return handleKey(focus != nullptr && receiver->isAncestorOf(focus) ? *focus : *receiver,
                     dynamic_cast<QKeyEvent &>(*event));
}

bool TimelineKeys::handleKey(QWidget &receiver, QKeyEvent &event)
{
    const bool isOverride = event.type() == QEvent::ShortcutOverride;
    if (isOverride && keepsKey(receiver, event)) {
        event.accept();
        return true;
    }
    const std::size_t key = placeOf(event);
    if (key == heldKeys.size() || !m_canvas.isVisible())
        return false;
    if (event.type() == QEvent::KeyRelease) {
        if (!event.isAutoRepeat())
            setHeld(key, false);
        return false;
    }
    if (event.modifiers() != Qt::NoModifier || takesText(receiver))
        return false;
    if (!isOverride)
        setHeld(key, true);
    event.accept();
    return true;
}

bool TimelineKeys::isAnyHeld() const
{
    return std::ranges::count(m_isHeld, true) > 0;
}

void TimelineKeys::setHeld(std::size_t key, bool isHeld)
{
    const bool wasAnyHeld = isAnyHeld();
    m_isHeld.at(key) = isHeld;
    if (isAnyHeld() == wasAnyHeld)
        return;
    if (isHeld) {
        m_clock.start();
        m_tick.start();
        advance(tapSeconds);
    } else {
        m_tick.stop();
    }
}

void TimelineKeys::advance(double seconds)
{
    Viewport &viewport = m_canvas.viewport();
    for (std::size_t place = 0; place < heldKeys.size(); ++place) {
        const HeldKey &key = heldKeys.at(place);
        if (!m_isHeld.at(place))
            continue;
        viewport.continueScroll();
        const auto length = static_cast<double>(viewport.state().visible.length());
        if (key.zoom != 0)
            viewport.zoom(std::pow(zoomPerSecond, key.zoom * seconds), m_canvas.zoomCentre());
        else
            viewport.pan(key.pan * static_cast<Time>(std::ceil(length * widthsPerSecond * seconds)));
    }
}

} // namespace wideshot
