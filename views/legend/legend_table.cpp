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
    std::string heading;
    std::uint32_t level = 1;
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
            page.push_back({.cells = {entry.name ? m_trace->names[*entry.name].text : entry.heading,
                                      entry.time && m_total > 0 ? Cell(*entry.time / m_total) : Cell()},
                            .level = entry.level,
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

// So that one category's many names do not push the next category out of sight.
void tuckAwayRest(std::vector<Entry> &group)
{
    constexpr std::size_t kept = 5; // with the heading
    if (group.size() <= kept + 2)
        return;
    Entry rest{.time = 0, .heading = "other " + group.front().heading};
    for (Entry &entry : std::span(group).subspan(kept)) {
        *rest.time += *entry.time;
        entry.level = 2;
    }
    group.insert(group.begin() + kept, std::move(rest));
}

} // namespace

std::shared_ptr<const Table> legendTable(std::shared_ptr<const Trace> trace, const Scope &scope,
                                         const std::stop_token &stop)
{
    NameSet instants = namesOfInstants(*trace, scope, stop);
    std::vector<std::vector<Entry>> groups; // each starts with its heading
    groups.reserve(categoryCount + 1);
    for (std::size_t category = 0; category < categoryCount; ++category)
        groups.push_back(
            {{.time = 0, .heading = std::string(categoryName(static_cast<Category>(category))), .level = 0}});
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
    std::ranges::stable_sort(groups, std::greater(),
                             [](const std::vector<Entry> &group) { return group.front().time; });

    groups.push_back({{.heading = "instants", .level = 0}});
    for (NameId name = 0; name < instants.size(); ++name) {
        if (instants[name])
            groups.back().push_back({name});
    }
    std::erase_if(groups, [](const std::vector<Entry> &group) { return group.size() == 1; });
    std::vector<Entry> entries;
    for (std::vector<Entry> &group : groups) {
        if (&group != &groups.back())
            tuckAwayRest(group);
        std::ranges::move(group, std::back_inserter(entries));
    }
    return std::make_shared<LegendTable>(std::move(trace), std::move(entries), total);
}

} // namespace wideshot
