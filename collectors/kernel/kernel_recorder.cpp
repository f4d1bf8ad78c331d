#include "collectors/kernel/kernel_recorder.h"

#include "collectors/kernel/keeper.h"
#include "collectors/kernel/record_decoder.h"

#include <fmt/format.h>

#include <csignal>

namespace wideshot {

namespace {

// `a, b and c`
std::string listedInWords(const std::vector<std::string> &things)
{
    if (things.size() == 1)
        return things.front();
    return fmt::format("{} and {}", fmt::join(things.begin(), things.end() - 1, ", "), things.back());
}

std::string adviceOn(const tracing::Plan &plan, const tracing::Probes &probes)
{
    std::vector<std::string> missing;
    std::string obstacle;
    for (const tracing::Part &part : plan.parts) {
        if (!part.obstacle.empty()) {
            missing.push_back(part.what);
            obstacle = part.obstacle;
        }
    }
    if (!missing.empty()) {
        return fmt::format("{}{} are left out: {}",
                           missing.front() == "system calls" ? "sleep, preemption and page faults are recorded, but "
                                                             : "",
                           listedInWords(missing), obstacle);
    }
    if (!probes.cutShort().empty()) {
        return fmt::format("{} may end by jumping to another function, whose time is then left out; build with "
                           "-fno-optimize-sibling-calls to have it",
                           listedInWords(probes.cutShort()));
    }
    if (plan.samplePeriod != 0 && !plan.seesKernelMode)
        return "samples leave out the time in the kernel, which only root may sample here; run it with sudo to have it";
    return {};
}

// Threads that start meanwhile leave all signals to the one that waits for them.
class BlockedSignalsForThreads
{
public:
    BlockedSignalsForThreads()
    {
        sigset_t all;
        sigfillset(&all);
        pthread_sigmask(SIG_SETMASK, &all, &m_before);
    }
    ~BlockedSignalsForThreads() { pthread_sigmask(SIG_SETMASK, &m_before, nullptr); }

private:
    sigset_t m_before{};
};

} // namespace

class KernelRecorder::Session
{
public:
    Session(const Target &target, const KernelOptions &options)
        : m_target(target), m_plan(tracing::planFor(options)), m_probes(target, options, m_plan),
          m_events(target, m_plan), m_advice(adviceOn(m_plan, m_probes))
    {
        startKeeper();
    }

    ~Session() { finish(); }

    [[nodiscard]] const std::string &advice() const { return m_advice; }
    [[nodiscard]] std::uint64_t lostRecords() const { return m_decoder ? m_decoder->lostRecords() : 0; }

    void start(wsrec::RecordWriter &writer)
    {
        const BlockedSignalsForThreads blocked;
        m_reader.emplace(m_events.rings());
        if (m_target.kind != Target::Kind::Command)
            m_events.enable();
        m_decoder.emplace(m_target, m_plan, m_probes, m_events, writer, clockTime(), m_keeper.pid);
        m_thread = std::thread([this] {
            for (bool isLast = false; !isLast;) {
                const tracing::RingReader::Batch batch = m_reader->next();
                m_decoder->decode(batch);
                isLast = batch.isLast;
            }
        });
    }

    void finish()
    {
        if (!m_thread.joinable())
            return;
        m_decoder->endAt(clockTime());
        m_events.disable();
        m_reader->stop();
        m_thread.join();
    }

private:
    // The probes' events are not kept, so that no breakpoint is left in a process once the collector has ended.
    void startKeeper()
    {
        std::vector<int> kept;
        for (const auto &[id, opened] : m_events.opened()) {
            if (opened.event->attributes.type == PERF_TYPE_TRACEPOINT && opened.event->source != tracing::Source::Probe)
                kept.push_back(opened.descriptor.get());
        }
        for (const tracing::ProbeDefinitions *definitions : m_probes.definitions()) {
            if (definitions->descriptor() >= 0)
                kept.push_back(definitions->descriptor());
        }
        if (kept.empty())
            return;
        m_keeper = tracing::startKeeper(kept, [this] {
            for (const tracing::ProbeDefinitions *definitions : m_probes.definitions())
                definitions->remove();
        });
    }

    tracing::Keeper m_keeper; // let go last
    Target m_target;
    tracing::Plan m_plan;
    tracing::Probes m_probes;
    tracing::EventSet m_events;
    std::string m_advice;
    std::optional<tracing::RingReader> m_reader;
    std::optional<tracing::RecordDecoder> m_decoder;
    std::thread m_thread;
};

KernelRecorder::KernelRecorder(const Target &target, const KernelOptions &options)
    : m_session(std::make_unique<Session>(target, options))
{
}

KernelRecorder::~KernelRecorder() = default;

const std::string &KernelRecorder::advice() const
{
    return m_session->advice();
}

void KernelRecorder::start(wsrec::RecordWriter &writer)
{
    m_session->start(writer);
}

void KernelRecorder::finish()
{
    m_session->finish();
}

std::uint64_t KernelRecorder::lostRecords() const
{
    return m_session->lostRecords();
}

} // namespace wideshot
