#include "views/legend/legend_table.h"

#include "model/analysis/profile.h"
#include "model/progress.h"

#include <algorithm>

namespace wideshot {
namespace {

struct Entry
{
    std::optional<NameId> name; // none for a heading
    std::optional<double> time;
    std::string_view heading;
};

class LegendTable final : public Table
{
public:
    LegendTable(std::shared_ptr<const Trace> trace, std::vector<Entry> entries, double total)
        : m_trace(std::move(trace)), m_entries(std::move(entries)), m_total(total)
    {
    }

    [[nodiscard]] const std::vector<TableColumn> &columns() const override { return m_columns; }
    [[nodiscard]] std::uint64_t rowCount() const override { return m_entries.size(); }
    [[nodiscard]] std::vector<TableRow> rows(std::uint64_t first, std::size_t count) const override
    {
        std::vector<TableRow> page;
        for (; first < m_entries.size() && page.size() < count; ++first) {
            const Entry &entry = m_entries[first];
            page.push_back({.cells = {entry.name ? m_trace->names[*entry.name].text : std::string(entry.heading),
                                      entry.time && m_total > 0 ? Cell(*entry.time / m_total) : Cell()},
                            .level = entry.name ? 1U : 0U,
                            .subject = {.name = entry.name}});
        }
        return page;
    }

private:
    std::vector<TableColumn> m_columns{{"name", "Name", "The category, and the names in it.", CellType::Name},
                                       {"share", "Share", "The part of all exclusive time.", CellType::Share}};
    std::shared_ptr<const Trace> m_trace;
    std::vector<Entry> m_entries;
    double m_total;
};

NameSet namesOfInstants(const Trace &trace, const Scope &scope, const std::stop_token &stop)
{
    NameSet names(trace.names.size());
    for (const LaneId lane : scope.lanes) {
        throwIfStopped(stop);
        const Instants &instants = trace.lanes[lane].instants;
        instants.names.forEach(instants.times.lowerBound(scope.range.begin), instants.times.lowerBound(scope.range.end),
                               [&](std::size_t, std::int64_t name) { names[name] = true; });
    }
    return names;
}

} // namespace

std::shared_ptr<const Table> legendTable(std::shared_ptr<const Trace> trace, const Scope &scope,
                                         const std::stop_token &stop)
{
    NameSet instants = namesOfInstants(*trace, scope, stop);
    std::vector<std::vector<Entry>> groups; // each starts with its heading
    for (std::size_t category = 0; category < categoryCount; ++category)
        groups.push_back({{.time = 0, .heading = categoryName(static_cast<Category>(category))}});
    double total = 0;
    for (const NameProfile &profile : profileByName(*trace, profileByPath(*trace, scope, stop))) {
        std::vector<Entry> &group = groups[static_cast<std::size_t>(trace->names[profile.name].category)];
        const auto time = static_cast<double>(profile.totals.exclusive);
        group.push_back({profile.name, time});
        *group.front().time += time;
        total += time;
        instants[profile.name] = false;
    }
    for (std::vector<Entry> &group : groups)
        std::ranges::stable_sort(group, std::greater(), &Entry::time);
    std::ranges::stable_sort(groups, std::greater(), [](const std::vector<Entry> &group) { return group.front().time; });

    groups.push_back({{.heading = "instants"}});
    for (NameId name = 0; name < instants.size(); ++name) {
        if (instants[name])
            groups.back().push_back({name});
    }
    std::vector<Entry> entries;
    for (const std::vector<Entry> &group : groups) {
        if (group.size() > 1)
            entries.insert(entries.end(), group.begin(), group.end());
    }
    return std::make_shared<LegendTable>(std::move(trace), std::move(entries), total);
}

} // namespace wideshot
