// SPDX-License-Identifier: MIT
#include "collectors/probe/metric_reader.h"

#include "collectors/probe/process.h"
#include "collectors/probe/program_file.h"
#include "collectors/probe/thread_log.h"

#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <span>

namespace wideshot::probe {

namespace {

struct GroupReading
{
    std::uint64_t count = 0;
    std::uint64_t timeEnabled = 0;
    std::uint64_t timeRunning = 0;
    std::array<std::uint64_t, Settings::maxMetrics> values;
};

void tellOfUnreadMetric(const MetricSetting &setting, int error)
{
    const char *cause = "perf_event_open refused it; see `wideshot list-counters`";
    if (error == EMFILE || error == ENFILE)
        cause = "too many files are open; raise the limit (ulimit -n), or ask for fewer counters";
    else if (error == EACCES || error == EPERM)
        cause = "the program's user may not count it; see kernel.perf_event_paranoid";
    else if (error == ENOSPC || error == EBUSY)
        cause = "the processor has no room for it; ask for fewer counters";
    std::array<char, 320> sentence{};
    std::snprintf(sentence.data(), sentence.size(), "%s was not read at the enters and leaves of some threads: %s.",
                  setting.name.data(), cause);
    writeNotice(wsrec::NoticeKind::Uncounted, 1, sentence.data());
}

} // namespace

// Gives 0 or an errno value. A member counts from the start only if its leader is enabled after it has joined.
int MetricReader::Metric::open(int leader)
{
    perf_event_attr attributes = setting->attributes;
    attributes.size = sizeof attributes;
    attributes.read_format = PERF_FORMAT_GROUP | PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
    attributes.disabled = leader < 0;
    attributes.inherit = attributes.enable_on_exec = 0;
    const auto opened =
        static_cast<int>(syscall(SYS_perf_event_open, &attributes, 0, -1, leader, PERF_FLAG_FD_CLOEXEC));
    if (opened < 0)
        return errno;
    descriptor = wsrec::moveOutOfTheWay(opened);
    return descriptor >= 0 && ioctl(descriptor, PERF_EVENT_IOC_ID, &eventId) == 0 ? 0 : EMFILE;
}

bool MetricReader::Metric::hasItsDescriptor() const
{
    std::uint64_t id = 0;
    return syscall(SYS_ioctl, marked(descriptor, wsrec::OwnCall::Single), PERF_EVENT_IOC_ID, &id) == 0 && id == eventId;
}

bool MetricReader::add(Metric metric)
{
    metric.groupSize = 0;
    if (m_count == 0 || metric.open(m_metrics[m_lastLeader].descriptor) != 0) {
        if (const int error = metric.open(-1); error != 0) {
            tellOfUnreadMetric(*metric.setting, error);
            return false;
        }
        m_lastLeader = m_count;
    }
    m_metrics[m_count++] = metric;
    ++m_metrics[m_lastLeader].groupSize;
    return true;
}

void MetricReader::enable()
{
    for (std::uint32_t index = 0; index < m_count; index += m_metrics[index].groupSize)
        ioctl(m_metrics[index].descriptor, PERF_EVENT_IOC_ENABLE, 0);
}

void MetricReader::open(pid_t tid)
{
    const Settings &settings = *process.settings;
    const std::size_t count = std::min<std::size_t>(settings.metricCount, Settings::maxMetrics);
    if (count > 0)
        m_set = newCounterSet();
    for (const MetricSetting &setting : std::span(settings.metrics.data(), count)) {
        if (add({.setting = &setting})) {
            m_metrics[m_count - 1].counter = defineCounter({wsrec::CounterType::Metric, tid, m_set, setting.name.data(),
                                                            setting.unit.data(), setting.description.data()});
        }
    }
    enable();
}

void MetricReader::close()
{
    for (const Metric &metric : std::span(m_metrics.data(), m_count)) {
        if (metric.hasItsDescriptor())
            ::close(metric.descriptor);
    }
    m_count = 0;
}

bool MetricReader::hasItsDescriptors() const
{
    return std::ranges::all_of(std::span(m_metrics.data(), m_count), &Metric::hasItsDescriptor);
}

void MetricReader::reopen(wsrec::RecordWriter &writer, std::uint64_t time)
{
    const std::span metrics(m_metrics.data(), m_count);
    close();
    writeNotice(wsrec::NoticeKind::Incomplete, 1,
                "The program closed the counters that are read at enter and leave. They were opened again, and lack "
                "what happened in between.");
    for (Metric metric : metrics) {
        metric.base = metric.value;
        if (!add(metric))
            writer.write<wsrec::Record::NoValue>(time, metric.counter);
    }
    enable();
}

bool MetricReader::writeValues(Metric *group, wsrec::RecordWriter &writer, std::uint64_t time)
{
    GroupReading reading;
    // Unlike read(), this is no point of cancellation.
    const int error = errno;
    const bool isRead =
        syscall(SYS_read, marked(group->descriptor, wsrec::OwnCall::Single), &reading, sizeof reading) > 0;
    errno = error;
    if (!isRead || reading.count != group->groupSize)
        return false;
    // A group that has not had its turn yet has no values.
    for (std::uint32_t index = 0; index < group->groupSize && reading.timeRunning > 0; ++index) {
        Metric &metric = group[index];
        std::uint64_t count = reading.values[index];
        if (reading.timeRunning < reading.timeEnabled)
            count = static_cast<__uint128_t>(count) * reading.timeEnabled / reading.timeRunning;
        // An estimate may fall, but a total does not.
        if (metric.hasValue && metric.base + count <= metric.value)
            continue;
        metric.hasValue = true;
        metric.value = metric.base + count;
        writer.write<wsrec::Record::Value>(time, metric.counter, metric.value);
    }
    return true;
}

bool MetricReader::writeReading(wsrec::RecordWriter &writer, std::uint64_t time)
{
    for (std::uint32_t index = 0; index < m_count; index += m_metrics[index].groupSize) {
        if (!writeValues(&m_metrics[index], writer, time))
            return false;
    }
    writer.write<wsrec::Record::Reading>(time, m_set);
    return true;
}

} // namespace wideshot::probe
