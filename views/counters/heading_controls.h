#pragma once

#include "views/counters/graph_layout.h"

#include <QString>

class QMenu;

namespace wideshot {

class Viewport;

// A choice about one graph, offered on its heading and in its menu.
struct GraphControl
{
    enum class Kind : std::uint8_t { Value, Rate, Overlaid, Apart, Remove };

    Kind kind = Kind::Value;
    QString label;
    QString help;
    bool isOn = false;
    QRect area;

    [[nodiscard]] std::vector<CounterGraph> applyTo(std::vector<CounterGraph> graphs, std::size_t graph) const;
};

// From the left, ending at `right`; their areas are in the layout's pixels.
[[nodiscard]] std::vector<GraphControl> headingControls(const ViewState &state, const GraphLayout::Row &heading,
                                                        int right);
// The most that they take up.
[[nodiscard]] int headingControlsWidth(const Theme &theme);
void paintControl(QPainter &painter, const Theme &theme, const GraphControl &control, bool isHovered);

// The same choices, and moving the graph.
void addGraphActions(QMenu &menu, Viewport &viewport, const GraphLayout::Row &heading);

} // namespace wideshot
