#include "collectors/collect/shared_settings.h"

#include "collectors/collect/caller.h"
#include "collectors/counters/event.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/mman.h>
#include <sys/stat.h>

namespace wideshot::collect {

namespace {

// The program reads these itself, and under sudo it does not run as root.
CountedEvent resolveMetric(const std::string &name)
{
    {
        const RootFileAccess asRoot;
        std::ignore = resolveEvent(name);
    }
    const CallersCounting asCaller;
    try {
        return resolveEvent(name);
    } catch (const RecordError &) {
        throw RecordError(fmt::format("--metric {} needs root, but under sudo the program runs as the calling user. "
                                      "Give it to -e instead, or unset SUDO_UID to run the program as root.",
                                      name));
    }
}

} // namespace

std::unique_ptr<probe::Settings> probeSettingsFor(const Options &options)
{
    auto settings = std::make_unique<probe::Settings>();
    if (!options.throttles)
        settings->throttleCalls = 0;
    if (!setText(settings->include, options.include) || !setText(settings->exclude, options.exclude)) {
        throw RecordError(fmt::format("the patterns of --include or --exclude pass {} bytes. Join some with *.",
                                      settings->include.size()));
    }
    if (options.metrics.size() > probe::Settings::maxMetrics)
        throw RecordError(fmt::format("--metric takes at most {} counters.", probe::Settings::maxMetrics));
    for (const std::string &name : options.metrics) {
        const CountedEvent event = resolveMetric(name);
        probe::MetricSetting &metric = settings->metrics[settings->metricCount++];
        metric.attributes = event.attributes;
        setText(metric.name, event.name);
        setText(metric.unit, event.unit);
        setText(metric.description, event.description);
    }
    return settings;
}

SharedSettings::~SharedSettings()
{
    withdraw();
    if (m_shared != nullptr)
        munmap(m_shared, sizeof *m_shared);
}

int SharedSettings::share(const std::filesystem::path &folder)
{
    constexpr std::size_t size = sizeof(probe::Settings);
    const std::string name = fmt::format(".probe-{:016x}", m_unshared->collector);
    m_folder = UniqueDescriptor(open(folder.c_str(), O_PATH | O_DIRECTORY | O_CLOEXEC));
    const UniqueDescriptor file(
        openat(m_folder.get(), name.c_str(), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR));
    if (!file)
        return errno;
    m_path = folder / name;
    int error = posix_fallocate(file.get(), 0, size);
    void *mapped = MAP_FAILED;
    if (error == 0 && pwrite(file.get(), m_unshared.get(), size, 0) >= 0)
        mapped = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED, file.get(), 0);
    if (error == 0 && mapped == MAP_FAILED)
        error = errno;
    if (error != 0)
        withdraw();
    else
        m_shared = static_cast<probe::Settings *>(mapped);
    return error;
}

void SharedSettings::withdraw()
{
    if (!m_path.empty())
        unlinkat(m_folder.get(), std::filesystem::path(m_path).filename().c_str(), 0);
    m_path.clear();
}

} // namespace wideshot::collect
