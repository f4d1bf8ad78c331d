#pragma once

#include "loaders/dvm/report_row.h"
#include "model/analysis/breakdown/breakdown.h"

#include <map>

namespace wideshot::dvm {

// The tables of one interval that a report has for each processor in turn: groups, threads and GPUs.
// Each function gives whether it understood the row.
class ProcessorTables
{
public:
    // The row's first number is the processor's.
    bool beginProcessor(const ReportRow &row);
    bool takeGroupRow(const ReportRow &row);
    bool takeThreadRow(const ReportRow &row);
    bool takeGpuRow(const ReportRow &row);

    // By processor. `interval` tells whether the groups' times are all of its time.
    [[nodiscard]] std::map<std::uint32_t, Member> finish(const Figures &interval);

private:
    Member *m_member = nullptr;
    std::map<std::uint32_t, Member> m_members;
    std::optional<std::uint32_t> m_thread;
    std::string m_gpu;
};

} // namespace wideshot::dvm
