#include "collectors/counters/open_group.h"

#include "collectors/counters/proc_file.h"

#include <sys/ioctl.h>

#include <cerrno>

namespace wideshot {

namespace {

constexpr std::size_t spareDescriptors = 48;
enum GroupReading : std::uint8_t { TimeEnabled = 1, TimeRunning, FirstCount };

} // namespace

UniqueDescriptor openSparingly(const perf_event_attr &attributes, perf::Place place, int leader)
{
    const std::size_t limit = descriptorLimit();
    UniqueDescriptor event = perf::openEvent(attributes, place, leader);
    if (event && event.get() + std::min(spareDescriptors, limit / 2) > limit) {
        event = {};
        errno = EMFILE;
    }
    return event;
}

std::uint64_t scaledCount(std::uint64_t count, std::uint64_t enabled, std::uint64_t running)
{
    return running == 0 || running >= enabled ? count
                                              : static_cast<std::uint64_t>(__uint128_t{count} * enabled / running);
}

// Only the leader starts disabled: in any other way, the members lose their first counts.
int OpenGroup::open(perf::Place place, Heirs heirs, bool waitsForExec)
{
    Opening opening{.reading = std::vector<std::uint64_t>(FirstCount + m_events.size())};
    for (const CountedEvent &event : m_events) {
        const bool leads = opening.members.empty();
        perf_event_attr attributes = event.attributes;
        attributes.read_format = PERF_FORMAT_GROUP | PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
        attributes.disabled = leads;
        attributes.enable_on_exec = leads && waitsForExec;
        attributes.inherit = heirs != Heirs::None;
        attributes.inherit_thread = heirs == Heirs::Threads;
        UniqueDescriptor member = openSparingly(attributes, place, leads ? -1 : opening.members.front().get());
        if (!member)
            return errno;
        opening.members.push_back(std::move(member));
    }
    if (!waitsForExec && ioctl(opening.members.front().get(), PERF_EVENT_IOC_ENABLE, 0) != 0)
        return errno;
    m_places.push_back(std::move(opening));
    return 0;
}

OpenGroup::Progress OpenGroup::read()
{
    Progress progress = Progress::Unread;
    for (Opening &opening : m_places)
        progress = std::max(progress, read(opening));
    return progress;
}

// Each interval is scaled by its own share, as the rate of events may be quite another in the next.
OpenGroup::Progress OpenGroup::read(Opening &opening)
{
    m_buffer.resize(opening.reading.size());
    const auto size = static_cast<ssize_t>(m_buffer.size() * sizeof(std::uint64_t));
    // It fails while an heir is being started or ended.
    if (::read(opening.members.front().get(), m_buffer.data(), size) != size)
        return Progress::Unread;
    const auto growth = [&](std::size_t index) { return excessOf(m_buffer[index], opening.reading[index]); };
    const std::uint64_t enabled = growth(TimeEnabled);
    const std::uint64_t running = growth(TimeRunning);
    for (std::size_t event = 0; event < m_events.size(); ++event)
        m_totals[event] += scaledCount(growth(FirstCount + event), enabled, running);
    for (std::size_t index = 0; index < m_buffer.size(); ++index)
        opening.reading[index] += growth(index);
    return running > 0 ? Progress::Counted : enabled > 0 ? Progress::Starved : Progress::Idle;
}

} // namespace wideshot
