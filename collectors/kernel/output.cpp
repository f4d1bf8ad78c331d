#include "collectors/kernel/output.h"

#include <algorithm>
#include <optional>
#include <span>

namespace wideshot::tracing {

std::uint32_t Names::idOf(wsrec::NameKind kind, const std::string &text)
{
    const auto [entry, isNew] = m_ids.try_emplace(text + static_cast<char>(kind), m_ids.size());
    if (isNew)
        m_writer.write<wsrec::Record::Name>(m_writer.time(), entry->second, kind, 0, text, "");
    return entry->second;
}

std::uint32_t Names::probed(wsrec::NameKind kind, const std::string &text)
{
    const std::uint32_t id = idOf(kind, text);
    m_writer.write<wsrec::Record::Probed>(m_writer.time(), id);
    return id;
}

void Steps::write(wsrec::RecordWriter &writer, pid_t pid, pid_t tid, wsrec::LaneRole role, Index end)
{
    constexpr std::size_t laneAndStepSize = 8 * wsrec::maxNumberSize;
    const std::size_t count = std::min<Index>(end - m_writtenCount, m_steps.size());
    std::optional<std::uint32_t> namedAtSync;
    for (const Step &step : std::span(m_steps).first(count)) {
        if (!writer.reserve(step.time, laneAndStepSize))
            continue;
        if (namedAtSync != writer.syncCount()) {
            writer.write<wsrec::Record::Lane>(step.time, pid, tid, role);
            namedAtSync = writer.syncCount();
        }
        if (step.enters)
            writer.enter(step.time, step.name);
        if (step.leaves)
            writer.leave(step.time);
    }
    m_steps.erase(m_steps.begin(), m_steps.begin() + static_cast<std::ptrdiff_t>(count));
    m_writtenCount += count;
}

} // namespace wideshot::tracing
