#pragma once

#include <span>

class QWidget;

namespace wideshot {

class Panel;
class Viewport;
struct Trace;

struct PanelKind
{
    const char *key; // stored layouts know the panel by it, so it never changes
    Panel *(*make)(Viewport &);
    bool (*applies)(const Trace &); // quick; a run for which it fails has no such panel
    const char *shortcut;
    bool isAtSide = false;
    bool isBehindPrevious = false; // at the side, as a tab
};

// In the order of their tabs.
[[nodiscard]] std::span<const PanelKind> panelKinds();

// Has each panel in the widget take the settings of its like in the one that it replaces.
void takePanelSettings(QWidget &widget, QWidget &before);

} // namespace wideshot
