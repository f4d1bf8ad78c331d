#include "collectors/collect/recorder.h"

#include "collectors/collect/outcome.h"
#include "collectors/collect/system.h"
#include "collectors/collect/wording.h"

#include <fmt/core.h>
#include <sys/utsname.h>

namespace wideshot::collect {

namespace {

using wsrec::Record;

// For what the collectors of a launch settle among themselves.
constexpr std::uint64_t topUpInterval = 50'000'000;
constexpr std::uint64_t hostClaimInterval = 250'000'000;
// For the exit status and what tellLosses() writes.
constexpr std::uint32_t roomForClosing = 512;

} // namespace

Recorder::Recorder(const Options &options, const Target &target, Preload preload, const std::string &runtimeFolder)
    : m_preload(std::move(preload)), m_settings(probeSettingsFor(options)), m_interval(options.interval.count())
{
    {
        const RootFileAccess asRoot;
        m_sampler.emplace(target, options.counters);
        if (options.kernel.asksForAnything())
            m_kernel.emplace(target, options.kernel);
    }
    m_folder.emplace(options.output, Launch::ofThisProcess());
    try {
        begin(options, target, runtimeFolder);
    } catch (...) {
        discard();
        throw;
    }
}

void Recorder::begin(const Options &options, const Target &target, const std::string &runtimeFolder)
{
    m_status = {.pid = getpid(),
                .programPid = target.pid,
                .command = shellText(options.process != 0 ? commandLineOf(target.pid) : options.command),
                .recording = m_folder->path(),
                .startTime = std::time(nullptr)};
    m_settings->collector = randomNumber();
    if (!m_preload.library.empty())
        shareSettings(runtimeFolder);
    m_limit.emplace(options.maxSize, *m_folder, m_settings->allowance);
    wsrec::FileHeader identity{.collector = m_settings->collector, .pid = getpid()};
    m_folder->createFile(m_writer, "collector", identity, &m_settings->allowance);
    m_writer.keepRoomForEnd(roomForClosing);
    writeFacts(options);
    if (m_kernel) {
        identity.kind = wsrec::FileKind::Kernel;
        m_folder->createFile(m_kernelWriter, "kernel", identity, &m_settings->allowance);
        m_kernel->start(m_kernelWriter);
    }
    for (const std::string &advice : {m_preload.omission, m_kernel ? m_kernel->advice() : ""}) {
        if (!advice.empty() && m_folder->claim("told-" + digestOf(advice)))
            tell(advice);
    }
    tryToSampleHost();
    m_sampler->start(m_writer, m_settings->exitReports, std::filesystem::path(m_settings.path()).filename());
    m_nextSample = clockTime() + m_interval;
}

// The recording is the one place that the program must be able to reach, even from inside a container.
void Recorder::shareSettings(const std::string &runtimeFolder)
{
    setText(m_settings->recording, m_folder->path());
    setText(m_settings->host, RecordingFolder::hostInNames());
    const int error = m_settings.share(m_folder->path());
    if (error != 0 && (runtimeFolder.empty() || m_settings.share(runtimeFolder) != 0)) {
        m_preload.omission =
            lackOfStates(fmt::format("a file cannot be written ({})", std::strerror(error)), remedyForWriting(error));
    }
}

void Recorder::writeFacts(const Options &options)
{
    utsname system{};
    uname(&system);
    const std::string boot = hostIdentity();
    const std::uint64_t now = clockTime();
    m_writer.write<Record::Host>(now, clockTime(CLOCK_REALTIME), hostName(), boot);
    if (!options.watchesHost)
        m_writer.write<Record::Fact>(now, "Command", m_status.command);
    m_writer.write<Record::Fact>(now, "Recorded by", "Wideshot " WIDESHOT_VERSION);
    m_writer.write<Record::Fact>(now, "Kernel",
                                 fmt::format("{} {} {}", system.sysname, system.release, system.machine));
    if (!m_preload.omission.empty())
        m_writer.write<Record::Notice>(now, wsrec::NoticeKind::Incomplete, 1, m_preload.omission);
}

void Recorder::tryToSampleHost()
{
    if (m_samplesHost)
        return;
    m_samplesHost = m_folder->claimHost();
    m_sampler->setSamplesHost(m_samplesHost);
    m_nextHostClaim = clockTime() + hostClaimInterval;
}

std::uint64_t Recorder::work()
{
    const std::uint64_t now = clockTime();
    m_limit->topUp();
    if (now >= m_nextHostClaim)
        tryToSampleHost();
    if (now >= m_nextSample) {
        m_sampler->sample();
        m_nextSample += ((now - m_nextSample) / m_interval + 1) * m_interval;
    }
    const bool wakesBetweenSamples = m_folder->collectorCount() > 1 && m_interval > topUpInterval;
    return wakesBetweenSamples ? std::min(m_nextSample, now + topUpInterval) : m_nextSample;
}

control::Message Recorder::answer(std::string_view request, const std::string &argument)
{
    if (!isRecording())
        throw RecordError("the recording has ended.");
    if (request == control::statusRequest) {
        m_status.counters = m_sampler->recorded();
        return control::answerWith(m_status);
    }
    if (request == control::stopRequest)
        stop("on request");
    else if (m_writer.header().halt != wsrec::Halt::None)
        throw RecordError("nothing more is recorded, because " + causeOfDrops(m_writer.header().error, *m_limit));
    else if (request == control::addRequest)
        m_sampler->add(argument);
    else if (request == control::removeRequest)
        m_sampler->remove(argument);
    else if (request == control::markRequest)
        mark(argument);
    else
        throw RecordError("the collector is of another version of Wideshot, and does not know the request.");
    return {std::string(control::doneAnswer)};
}

void Recorder::mark(const std::string &label)
{
    const std::uint64_t now = clockTime();
    const std::uint32_t name = m_markCount++;
    m_writer.write<Record::Name>(now, name, wsrec::NameKind::Mark, 0,
                                 label.empty() ? fmt::format("Mark {}", m_markCount) : label, "");
    m_writer.write<Record::Instant>(now, name);
}

void Recorder::finish(const Ending &ending)
{
    if (!isRecording()) {
        trimAbandonedFiles(*m_folder, m_settings->collector);
        return;
    }
    close("Exit status",
          ending.signal == 0 ? std::to_string(ending.status)
                             : fmt::format("signal {} ({})", ending.signal, strsignal(ending.signal)),
          false);
}

void Recorder::stop(std::string_view reason)
{
    close("Stopped", reason, true);
}

void Recorder::close(std::string_view fact, std::string_view value, bool isStopped)
{
    tryToSampleHost();
    m_sampler->finish();
    m_folder->releaseHost();
    if (m_kernel)
        m_kernel->finish();
    m_kernelWriter.close();
    m_settings.withdraw();
    trimAbandonedFiles(*m_folder, m_settings->collector);
    m_writer.beginEnd();
    tellLosses();
    m_writer.write<Record::Fact>(clockTime(), fact, value);
    if (isStopped)
        m_writer.halt(wsrec::Halt::Stopped);
    m_writer.close();
    m_settings->allowance.isStopped = isStopped;
    tellOutcome(*m_folder, *m_limit, isStopped);
    m_kernel.reset();
    m_sampler.reset();
}

// Those that no file's header counts.
void Recorder::tellLosses()
{
    if (const std::uint64_t lost = m_kernel ? m_kernel->lostRecords() : 0; lost > 0) {
        tell(fmt::format("the kernel dropped {}, which came faster than they could be written. Record less, or leave "
                         "the collector a free core.",
                         countText(lost, "record")));
    }
    if (m_folder->followMove() && !m_preload.library.empty()) {
        const std::string text = "the recording was moved while it grew, so it may lack the states from then on.";
        m_writer.write<Record::Notice>(clockTime(), wsrec::NoticeKind::Incomplete, 1, text);
        if (m_folder->claim("told-moved"))
            tell(text);
    }
    if (const std::uint64_t threads = m_settings->threadsWithoutFile; threads > 0) {
        const std::string text = fmt::format("dropped the states of {} because {}", countText(threads, "thread"),
                                             causeOfDrops(m_settings->fileError, *m_limit));
        m_writer.write<Record::Notice>(clockTime(), wsrec::NoticeKind::LostRecords, threads, text);
        tell(text);
    }
}

void Recorder::discard()
{
    m_kernel.reset();
    m_sampler.reset();
    m_kernelWriter.close();
    m_writer.close();
    m_settings.withdraw();
    m_folder->discard();
}

} // namespace wideshot::collect
