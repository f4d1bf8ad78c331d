#include "views/counters/graph_layout.h"

#include <absl/container/flat_hash_map.h>

#include <QFontMetrics>

#include <numeric>

namespace wideshot {

namespace {

constexpr int lowestPlot = 36;

} // namespace

GraphLayout::GraphLayout(const ViewState &state)
{
    const Trace &trace = *state.trace;
    std::vector<LaneId> lanes = state.shownLanes();
    std::ranges::sort(lanes);
    m_counters = countersOfLanes(trace, lanes);
    std::ranges::sort(m_counters);

    absl::flat_hash_map<std::string_view, std::span<const CounterId>> seriesOfName;
    for (const CounterId &counter : m_counters) {
        std::span<const CounterId> &series = seriesOfName[trace.counters[counter].name];
        series = {series.empty() ? &counter : series.data(), series.size() + 1};
    }

    const int line = QFontMetrics(state.theme.font).height();
    for (std::size_t graph = 0; graph < state.graphs.size(); ++graph) {
        const std::span<const CounterId> series = seriesOfName[state.graphs[graph].name];
        addRow(graph, true, series, line + 6);
        const std::size_t perPlot = state.graphs[graph].isApart ? 1 : series.size();
        const int lines = perPlot < series.size() ? 3 : (state.graphs.size() == 1 ? 6 : 4);
        for (std::size_t first = 0; first < series.size(); first += perPlot)
            addRow(graph, false, series.subspan(first, perPlot), std::max(lines * line, lowestPlot));
    }
}

void GraphLayout::addRow(std::size_t graph, bool isHeading, std::span<const CounterId> series, int height)
{
    m_rows.push_back({graph, isHeading, series, this->height(), height});
    m_naturalHeights.push_back(height);
}

int GraphLayout::naturalHeight() const
{
    return std::reduce(m_naturalHeights.begin(), m_naturalHeights.end());
}

std::size_t GraphLayout::plotCount() const
{
    return std::ranges::count(m_rows, false, &Row::isHeading);
}

void GraphLayout::stretchTo(int height)
{
    // As many plots as fit fill the height, so that its edge cuts through none.
    int plots = 0;
    int spare = 0;
    int rest = height;
    int lowest = std::numeric_limits<int>::max();
    for (std::size_t index = 0; index < m_rows.size(); ++index) {
        rest -= m_naturalHeights[index];
        if (!m_rows[index].isHeading) {
            lowest = std::min(lowest, m_naturalHeights[index]);
            if (rest < 0 && lowest + (rest / (plots + 1)) - 1 < lowestPlot)
                break;
            ++plots;
        }
        // Headings without plots at the very end count too.
        const bool isLast = index + 1 == m_rows.size();
        if (!m_rows[index].isHeading || (isLast && plots > 0 && lowest + (rest / plots) - 1 >= lowestPlot))
            spare = rest;
    }
    int top = 0;
    for (std::size_t index = 0; index < m_rows.size(); ++index) {
        Row &row = m_rows[index];
        const int more = row.isHeading || plots == 0 ? 0 : spare / plots--;
        spare -= more;
        row.top = top;
        row.height = m_naturalHeights[index] + more;
        top = row.bottom();
    }
}

void GraphLayout::cutAt(int height)
{
    std::size_t kept = rowAt(height);
    if (kept > 0 && m_rows[kept - 1].isHeading && !m_rows[kept - 1].series.empty())
        --kept;
    m_rows.resize(kept);
    m_naturalHeights.resize(kept);
}

std::size_t GraphLayout::rowAt(int y) const
{
    return std::ranges::upper_bound(m_rows, y, {}, &Row::bottom) - m_rows.begin();
}

} // namespace wideshot
