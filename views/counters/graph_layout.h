#pragma once

#include "views/common/view_state.h"

#include <QRect>

#include <span>
#include <vector>

namespace wideshot {

// Where a state's graphs lie, from the top: each is a heading, then one plot, or one for each series.
class GraphLayout
{
public:
    struct Row
    {
        static constexpr int inset = 8;

        std::size_t graph = 0; // in ViewState::graphs
        bool isHeading = false;
        std::span<const CounterId> series; // of the shown lanes; a heading has all of its graph's
        int top = 0;
        int height = 0;

        [[nodiscard]] int bottom() const { return top + height; }
        // Of a plot: the room for its curves. What lies above and below is for the labels of its axis.
        [[nodiscard]] int curveTop() const { return top + inset; }
        [[nodiscard]] int curveHeight() const { return height - (2 * inset) - 1; }
    };

    // O(lanes + counters).
    explicit GraphLayout(const ViewState &state);
    Q_DISABLE_COPY_MOVE(GraphLayout)
    ~GraphLayout() = default;

    // Makes the plots taller or a little lower, so that all of them, or else the first few, just fill a height.
    void stretchTo(int height);
    // Drops the rows that end below a height, and a heading that this leaves without a plot.
    void cutAt(int height);

    [[nodiscard]] const std::vector<Row> &rows() const { return m_rows; }
    [[nodiscard]] int height() const { return m_rows.empty() ? 0 : m_rows.back().bottom(); }
    [[nodiscard]] int naturalHeight() const;
    [[nodiscard]] std::size_t plotCount() const;
    // The first row that ends below `y`; rows().size() if there is none. O(log rows).
    [[nodiscard]] std::size_t rowAt(int y) const;

private:
    void addRow(std::size_t graph, bool isHeading, std::span<const CounterId> series, int height);

    std::vector<CounterId> m_counters;
    std::vector<Row> m_rows;
    std::vector<int> m_naturalHeights; // by row
};

} // namespace wideshot
