#pragma once

#include "model/analysis/profile_table.h"
#include "tests/loaders/loader_testing.h"
#include "tests/support/table_cells.h"

#include <QTemporaryDir>

namespace wideshot {

using SharedTrace = std::shared_ptr<const Trace>;

inline const std::filesystem::path tauSamples = WIDESHOT_TEST_DATA "/tau";

// Each row is a line: `"name" calls subroutines exclusive inclusive 0 GROUP="…"`.
inline std::string tauProfile(std::string_view rows, std::string_view metric = "TIME", std::string_view events = "",
                              std::string_view metadata = "")
{
    std::string text =
        fmt::format("{} templated_functions_MULTI_{}\n"
                    "# Name Calls Subrs Excl Incl ProfileCalls # <metadata>{}</metadata>\n{}0 aggregates\n",
                    std::ranges::count(rows, '\n'), metric, metadata, rows);
    if (!events.empty()) {
        text += fmt::format("{} userevents\n# eventname numevents max min mean sumsqr\n{}",
                            std::ranges::count(events, '\n'), events);
    }
    return text;
}

// In microseconds.
inline std::string tauRow(std::string_view name, std::int64_t calls, std::int64_t subroutines, std::int64_t exclusive,
                          std::int64_t inclusive, std::string_view groups = "TAU_USER")
{
    return fmt::format("\"{}\" {} {} {} {} 0 GROUP=\"{}\" \n", name, calls, subroutines, exclusive, inclusive, groups);
}

class TauFolder
{
public:
    using Files = std::vector<std::pair<std::string, std::string>>;

    explicit TauFolder(const Files &files = {})
    {
        for (const auto &[name, content] : files)
            add(name, content);
    }

    [[nodiscard]] std::filesystem::path path() const { return m_folder.path().toStdString(); }
    void add(const std::string &name, std::string_view content) const
    {
        std::filesystem::create_directories((path() / name).parent_path());
        writeFile(path() / name, content);
    }
    [[nodiscard]] SharedTrace open() const { return openRun(path()); }

private:
    QTemporaryDir m_folder;
};

inline SharedTrace openTauText(const std::string &text)
{
    return TauFolder({{"profile.0.0.0", text}}).open();
}

inline std::string listedProfile(const SharedTrace &trace, ProfileBy by, const std::vector<std::string_view> &keys,
                                 MetricId metric = 0)
{
    return listed(Cells(profileTable(trace, trace->wholeScope(), by, nullptr, {}, metric)), keys);
}

inline std::string flatProfile(const SharedTrace &trace)
{
    return listedProfile(trace, ProfileBy::Name, {"name", "calls", "exclusive_s", "inclusive_s"});
}

// "cut_profile 1; malformed_row 2".
inline std::string problemCounts(const SharedTrace &trace)
{
    std::vector<std::string> counts;
    for (const Problem &problem : trace->problems)
        counts.push_back(fmt::format("{} {}", problem.kind, problem.count));
    return fmt::to_string(fmt::join(counts, "; "));
}

} // namespace wideshot
