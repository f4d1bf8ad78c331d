#include "views/timeline/row_lister.h"

#include "model/thread_lanes.h"
#include "views/common/view_state.h"

namespace wideshot {
namespace {

using ListedLanes = std::span<const LaneId>;

// Calls visit(run) for each run of neighbours with equal keys.
template <typename Key, typename Visit>
void forEachRun(ListedLanes lanes, Key key, Visit visit)
{
    for (auto first = lanes.begin(); first != lanes.end();) {
        const auto last = std::find_if(first, lanes.end(), [&](LaneId lane) { return key(lane) != key(*first); });
        visit(ListedLanes(first, last));
        first = last;
    }
}

class RowLister
{
public:
    explicit RowLister(const ViewState &state) : m_trace(*state.trace), m_arrangement(state.lanes) {}

    [[nodiscard]] std::vector<Row> ungrouped(ListedLanes lanes) &&
    {
        addLanes(lanes, 0, false);
        return std::move(m_rows);
    }

    [[nodiscard]] std::vector<Row> grouped(ListedLanes lanes) &&
    {
        const auto hostOf = [this](LaneId lane) -> const std::string & {
            return m_trace.processes[m_trace.lanes[lane].process].host;
        };
        forEachRun(lanes, hostOf, [&](ListedLanes run) {
            const std::string &host = hostOf(run.front());
            const bool isFolded = m_arrangement.foldedHosts.contains(host);
            const bool hasSeveral = processOf(run.front()) != processOf(run.back());
            const bool hasRow = isFolded || (hasSeveral && !host.empty() && run.size() < lanes.size());
            if (hasRow)
                addGroup(Row::Kind::Host, run, isFolded, 0);
            if (!isFolded)
                addProcesses(run, hasRow ? 1 : 0);
        });
        return std::move(m_rows);
    }

private:
    [[nodiscard]] ProcessId processOf(LaneId lane) const { return m_trace.lanes[lane].process; }

    void addProcesses(ListedLanes lanes, int indent)
    {
        forEachRun(
            lanes, [this](LaneId lane) { return processOf(lane); },
            [&](ListedLanes run) {
                if (threadOf(m_trace, run.front()) == threadOf(m_trace, run.back())) {
                    addLanes(run, indent, false);
                    return;
                }
                const bool isFolded = m_arrangement.foldedProcesses.contains(processOf(run.front()));
                addGroup(Row::Kind::Process, run, isFolded, indent);
                if (!isFolded)
                    addLanes(run, indent + 1, true);
            });
    }

    void addLanes(ListedLanes lanes, int indent, bool isUnderProcess)
    {
        forEachRun(
            lanes, [this](LaneId lane) { return threadOf(m_trace, lane); },
            [&](ListedLanes ofThread) {
                const std::size_t sharing = m_trace.lanes[ofThread.front()].thread ? 2 : 1;
                addLane({.lanes = ofThread.first(sharing), .isUnderProcess = isUnderProcess, .indent = indent});
                for (const LaneId &lane : ofThread.subspan(sharing))
                    addLane({.lanes = {&lane, 1}, .isCompanion = true, .indent = indent + 1});
            });
    }

    void addLane(Row row)
    {
        const LaneId lane = row.lanes.front();
        const LaneKind kind = m_trace.lanes[lane].kind;
        row.depths = m_arrangement.expanded.contains(lane) ? depthCount(m_trace, lane) : 0;
        row.isMinor = row.depths == 0 && !row.isCompanion &&
                      (kind == LaneKind::Overview || (kind == LaneKind::Kernel && m_hasFunctions));
        if (row.isCompanion)
            m_rows.back().hasCompanionBelow = true;
        m_rows.push_back(row);
    }

    void addGroup(Row::Kind kind, ListedLanes lanes, bool isFolded, int indent)
    {
        const auto isKernel = [this](LaneId lane) { return m_trace.lanes[lane].kind == LaneKind::Kernel; };
        const auto hasFunctions = [&](LaneId lane) { return !isKernel(lane) && holdsStates(m_trace, lane); };
        m_rows.push_back({.kind = kind,
                          .lanes = lanes,
                          .isHeader = !isFolded,
                          .isMinor = !isFolded,
                          .hasKernelBand = isFolded && std::ranges::any_of(lanes, isKernel) &&
                                           std::ranges::any_of(lanes, hasFunctions),
                          .indent = indent});
    }

    const Trace &m_trace;
    const LaneArrangement &m_arrangement;
    bool m_hasFunctions = std::ranges::any_of(m_trace.stacks, [this](const Stack &stack) {
        return stack.height > 0 && m_trace.lanes[stack.lane].kind != LaneKind::Kernel;
    });
    std::vector<Row> m_rows;
};

} // namespace

void putStandInsFirst(const Trace &trace, std::span<LaneId> lanes)
{
    for (std::size_t place = 1; place < lanes.size(); ++place) {
        if (trace.lanes[lanes[place]].thread == lanes[place - 1] && !holdsStates(trace, lanes[place - 1])) {
            std::swap(lanes[place - 1], lanes[place]);
            ++place;
        }
    }
}

std::vector<Row> ungroupedRows(const ViewState &state, std::span<const LaneId> lanes)
{
    return RowLister(state).ungrouped(lanes);
}

std::vector<Row> groupedRows(const ViewState &state, std::span<const LaneId> lanes)
{
    return RowLister(state).grouped(lanes);
}

} // namespace wideshot
