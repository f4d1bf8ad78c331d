#pragma once

#include "model/analysis/breakdown/breakdown_tables.h"
#include "model/analysis/causes/cause_tables.h"
#include "model/analysis/counter_table.h"
#include "model/analysis/event_table.h"
#include "model/analysis/kernel_table.h"
#include "model/analysis/message_table.h"
#include "model/analysis/profile_table.h"
#include "model/events.h"
#include "model/metric.h"
#include "tests/support/counter_at.h"
#include "tests/support/table_cells.h"

#include <QStringList>

#include <set>

// What a scope of a run and the file that is cut from it must have in common, as lines of text.
namespace wideshot {

class ScopeTables
{
public:
    ScopeTables(std::shared_ptr<const Trace> trace, Scope scope)
        : m_trace(std::move(trace)), m_scope(std::move(scope)), m_counters(countersOfLanes(*m_trace, m_scope.lanes))
    {
        for (const LaneId lane : m_scope.lanes) {
            m_labels.insert(m_trace->lanes[lane].label);
            m_lines << QString::fromStdString(m_trace->lanes[lane].label + " on " +
                                              m_trace->processes[m_trace->lanes[lane].process].host);
        }
        addProfiles();
        addCounters();
        addEvents();
        add("breakdown", breakdownTable(m_trace, breakdownOf(m_trace, m_scope)),
            {"name", "level", "processors", "entries", "execution_s", "productive_s", "communication_s", "idle_s"});
        if (hasKernelData(*m_trace)) {
            add("kernel", kernelTable(m_trace, m_scope, KernelBy::Lane),
                {"lane", "name", "group", "calls", "inclusive_s", "exclusive_s", "inclusive_s_with_children"});
        }
        m_lines.sort();
    }

    // The rows that only one of the two has. Their order does not count, as rows of equal times may swap.
    [[nodiscard]] QString differenceFrom(const ScopeTables &wanted) const
    {
        QStringList surplus;
        QStringList missing;
        std::ranges::set_difference(m_lines, wanted.m_lines, std::back_inserter(surplus));
        std::ranges::set_difference(wanted.m_lines, m_lines, std::back_inserter(missing));
        return surplus.isEmpty() && missing.isEmpty() ? "" : surplus.join("; ") + " in place of " + missing.join("; ");
    }

private:
    void add(std::string_view title, const std::shared_ptr<const Table> &table,
             const std::vector<std::string_view> &keys, const std::function<bool(const Cells &)> &isWanted = {})
    {
        const bool isTimed = keys.front() == "time_s";
        Cells cells(table);
        for (TableRow &row : std::exchange(cells.rows, {})) {
            cells.rows.clear();
            cells.rows.push_back(std::move(row));
            if (isWanted && !isWanted(cells))
                continue;
            m_lines << QString::fromStdString(
                fmt::format("{} {} {}", title, isTimed ? cells.integer(0, "time_s") - m_scope.range.begin : 0,
                            listed(cells, {keys.begin() + (isTimed ? 1 : 0), keys.end()})));
        }
    }

    void addProfiles()
    {
        add("profile", profileTable(m_trace, m_scope, ProfileBy::Lane),
            {"lane", "rank", "name", "category", "calls", "inclusive_s", "exclusive_s"});
        add("path", profileTable(m_trace, m_scope, ProfileBy::Path), {"path", "calls", "inclusive_s", "exclusive_s"});
        if (const std::optional<MetricId> metric = findMetric(*m_trace, "cycles")) {
            add("metric", profileTable(m_trace, m_scope, ProfileBy::Lane, nullptr, {}, *metric),
                {"lane", "name", "exclusive"}, [](const Cells &row) { return listed(row, {"exclusive"}).size() > 1; });
        }
    }

    void addCounters()
    {
        add("counter", counterTable(m_trace, m_counters, m_scope.range),
            {"name", "lane", "unit", "kind", "samples", "min", "max", "sum"},
            [](const Cells &row) { return row.integer(0, "samples") > 0; });
        add("sample", sampleTable(m_trace, m_counters, m_scope.range), {"time_s", "name", "lane", "value", "rate"});
        for (const CounterId id : m_counters) {
            const Counter &counter = m_trace->counters[id];
            const Quantity quantity = counter.kind == CounterKind::Level ? Quantity::Value : Quantity::Rate;
            for (const Time edge : {m_scope.range.begin, m_scope.range.end - 1}) {
                if (const std::optional<double> value = counterAt(counter, quantity, edge))
                    m_lines << QString::fromStdString(fmt::format("curve {} {} {} {}", edge - m_scope.range.begin,
                                                                  counter.owner, counter.name, *value));
            }
        }
    }

    // But for the messages with other lanes.
    void addEvents()
    {
        add("messages", messageTable(m_trace, m_scope), {"from", "to", "count", "bytes", "time_s", "longest_s"},
            [&](const Cells &row) {
                return m_labels.contains(row.text(0, "from")) && m_labels.contains(row.text(0, "to"));
            });
        add("event",
            eventTable(m_trace, std::make_shared<EventIndex>(*m_trace, EventFilter{m_scope.lanes}), m_scope.range),
            {"time_s", "lane", "kind", "name", "depth", "peer", "bytes", "tag", "value"},
            [&](const Cells &row) { return row.isUnknown(0, "peer") || m_labels.contains(row.text(0, "peer")); });
    }

    std::shared_ptr<const Trace> m_trace;
    Scope m_scope;
    std::vector<CounterId> m_counters;
    std::set<std::string> m_labels;
    QStringList m_lines;
};

} // namespace wideshot
