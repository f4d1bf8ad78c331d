#pragma once

#include "loaders/dvm/listed_run.h"
#include "loaders/dvm/report_tables.h"

#include <set>

namespace wideshot::dvm {

// Gathers what a report says of one interval, in any of its sections.
class ReportedInterval
{
public:
    explicit ReportedInterval(Interval interval) : m_listed{std::move(interval)} {}

    // False if the row makes no sense where it stands.
    bool take(const ReportRow &row);

    // Whether its main characteristics are there, as far as they must add up.
    [[nodiscard]] bool isUsable() const;
    [[nodiscard]] bool hasStamps() const;
    [[nodiscard]] std::uint32_t level() const { return m_listed.interval.level; }
    [[nodiscard]] std::uint32_t memberCount() const { return m_listed.interval.memberCount; }
    [[nodiscard]] ListedInterval finish(std::uint32_t processorCount);

private:
    enum class Section : std::uint8_t { Main, Groups, Comparative, Execution, Threads, Gpus };

    bool beginSection(const ReportRow &row);
    bool takeMainRow(const ReportRow &row);
    bool takeComparativeRow(const ReportRow &row);
    bool takeKindExtremes(const ReportRow &row);
    bool takeExecutionRow(const ReportRow &row);
    bool takeKindColumns(const ReportRow &row);

    void setAbsentToZero();
    void setAbsentToZero(Member &member) const;
    [[nodiscard]] std::vector<std::uint32_t> processorsOfColumns(std::uint32_t processorCount) const;

    ListedInterval m_listed;
    Section m_section = Section::Main;
    std::optional<Time> m_total;
    std::vector<std::size_t> m_kindColumns; // of a table by kind, as places in operationTimes
    std::optional<std::size_t> m_kindTime;  // the same for the rows that follow, in the execution section
    std::vector<Member> m_columns;          // their processors are places among the members
    std::set<std::uint32_t> m_holders;      // of any extreme
    ProcessorTables m_tables;
};

} // namespace wideshot::dvm
