#pragma once

#include "collectors/counters/proc_file.h"
#include "collectors/counters/usage.h"

namespace wideshot {

class HostUsage
{
public:
    [[nodiscard]] Usage::Values read();

private:
    ProcFile m_processors{"/proc/stat"};
    ProcFile m_paging{"/proc/vmstat"};
    ProcFile m_memory{"/proc/meminfo"};
};

} // namespace wideshot
