#include "views/panel/tab_order.h"

#include <QBoxLayout>
#include <QWidget>

#include <algorithm>
#include <tuple>

namespace wideshot {
namespace {

QWidgetList widgetsOfLayout(const QLayout &layout)
{
    QWidgetList widgets;
    for (int index = 0; index < layout.count(); ++index) {
        QLayoutItem *item = layout.itemAt(index);
        widgets += item->layout() != nullptr ? widgetsOfLayout(*item->layout()) : QWidgetList{item->widget()};
    }
    return widgets;
}

// Docks and the like go column by column.
QWidgetList childrenAsLaidOut(const QWidget &parent)
{
    const auto *box = qobject_cast<const QBoxLayout *>(parent.layout());
    const QWidgetList boxed = box != nullptr ? widgetsOfLayout(*box) : QWidgetList();
    QWidgetList children = parent.findChildren<QWidget *>(Qt::FindDirectChildrenOnly);
    children.removeIf([](const QWidget *each) { return each->isWindow() || !each->isVisible(); });
    std::ranges::stable_sort(children, {}, [&](QWidget *each) {
        return std::tuple(std::ranges::find(boxed, each) - boxed.begin(), each->x(), each->y());
    });
    return children;
}

void addTabStops(QWidget &widget, QWidgetList &stops)
{
    const bool isStop = widget.isEnabled() && (widget.focusPolicy() & Qt::TabFocus) != 0 &&
                        widget.focusProxy() == nullptr && !widget.visibleRegion().isEmpty();
    if (isStop || widget.window()->focusWidget() == &widget)
        stops.append(&widget);
    for (QWidget *child : childrenAsLaidOut(widget))
        addTabStops(*child, stops);
}

} // namespace

bool moveFocusIn(QWidget &window, bool isForward)
{
    QWidgetList stops;
    addTabStops(window, stops);
    if (stops.isEmpty())
        return false;
    if (!isForward)
        std::ranges::reverse(stops);
    stops[(stops.indexOf(window.focusWidget()) + 1) % stops.size()]->setFocus(isForward ? Qt::TabFocusReason
                                                                                        : Qt::BacktabFocusReason);
    return true;
}

} // namespace wideshot
