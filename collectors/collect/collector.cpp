#include "collectors/collect/collector.h"

#include "collectors/collect/control_server.h"
#include "collectors/collect/program_file.h"
#include "collectors/collect/recorder.h"
#include "collectors/collect/system.h"
#include "collectors/collect/wording.h"
#include "collectors/counters/catalogue.h"
#include "collectors/counters/proc_file.h"

#include <fmt/core.h>
#include <sys/syscall.h>

#include <algorithm>
#include <iostream>

namespace wideshot::collect {

namespace {

constexpr int usageStatus = 2;

// One recording from its options to its end, and the loop that waits for whatever happens meanwhile.
class Collector
{
public:
    explicit Collector(Options options) : m_options(std::move(options)) {}

    [[nodiscard]] Ending run()
    {
        if (std::error_code none; std::filesystem::read_symlink("/proc/self", none) != std::to_string(getpid()))
            throw RecordError("/proc is missing, or shows the processes of another PID namespace. Mount it anew.");
        const std::optional<Caller> caller = Caller::ofSudo();
        if (caller)
            caller->adoptFileAccess();
        m_runtimeFolder = makeRuntimeFolder();
        return m_options.command.empty() ? watch() : runCommand(caller);
    }

private:
    Ending runCommand(const std::optional<Caller> &caller)
    {
        m_options.kernel.program = findProgram(m_options.command.front());
        const Preload preload = Preload::forProgram(m_options.kernel.program, m_runtimeFolder);
        Child child(m_options.kernel.program, m_options.command, m_signals, caller);
        try {
            begin({.pid = child.pid()}, preload);
        } catch (const NoRoomError &error) {
            tell(fmt::format("{} The command runs without being recorded.", error.what()));
        }
        child.release(m_recorder ? m_recorder->variables() : std::vector<std::string>());
        while (!child.ending()) {
            if (const std::optional<signalfd_siginfo> signal = waitAndWork())
                child.handle(*signal);
        }
        m_server.reset();
        if (const int error = child.startError(); error != 0) {
            if (m_recorder)
                m_recorder->discard();
            throw CommandError(m_options.command.front(), error);
        }
        if (m_recorder)
            guarded([&] { m_recorder->finish(*child.ending()); });
        return *child.ending();
    }

    Ending watch()
    {
        const pid_t process = m_options.process != 0 ? processOf(m_options.process) : 0;
        if (m_options.process != 0 && !isRunning(process))
            throw RecordError(fmt::format("there is no process {}. ps lists those that run.", m_options.process));
        if (process != 0)
            m_process = UniqueDescriptor(static_cast<int>(syscall(SYS_pidfd_open, process, 0)));
        begin({.kind = process != 0 ? Target::Kind::Process : Target::Kind::Host, .pid = process}, {});
        if (m_recorder->folder().isFounder()) {
            tell(fmt::format("recording {} into {}. End with Ctrl+C, or watch with: wideshot attach {}",
                             process != 0 ? fmt::format("process {}", process) : "this host",
                             m_recorder->folder().name(), getpid()));
        }
        while (isRecording()) {
            const std::optional<signalfd_siginfo> signal = waitAndWork();
            const int number = signal ? static_cast<int>(signal->ssi_signo) : 0;
            if (number == SIGTSTP)
                undergo(number);
            else if (isRecording() && asksToEnd(number))
                m_recorder->stop(fmt::format("by signal {} ({})", number, strsignal(number)));
            else if (isRecording() && process != 0 && (m_process ? m_isProcessGone : !isRunning(process)))
                m_recorder->stop("when the process ended");
        }
        return {.status = m_hasFailed ? EXIT_FAILURE : EXIT_SUCCESS};
    }

    // A script starts its background jobs with SIGINT ignored, and sends it all the same. nohup means what it says.
    static bool asksToEnd(int signal)
    {
        struct sigaction hangUp{};
        return signal == SIGINT || signal == SIGTERM || signal == SIGQUIT ||
               (signal == SIGHUP && sigaction(SIGHUP, nullptr, &hangUp) == 0 && hangUp.sa_handler != SIG_IGN);
    }

    void begin(const Target &target, const Preload &preload)
    {
        m_recorder.emplace(m_options, target, preload, m_runtimeFolder);
        m_server.emplace(m_runtimeFolder, [this](std::string_view request, const std::string &argument) {
            control::Message answer = m_recorder->answer(request, argument);
            if (!isRecording())
                m_server->close();
            return answer;
        });
        if (!m_server->isOpen() && m_recorder->folder().isFounder())
            tell("no window can attach, as there is no place for a socket. Set XDG_RUNTIME_DIR to a folder of yours.");
    }

    [[nodiscard]] bool isRecording() const { return m_recorder && m_recorder->isRecording() && !m_hasFailed; }

    // Whatever goes wrong in recording, the command must still get its signals and give its status.
    template <typename Work>
    void guarded(const Work &work)
    {
        try {
            work();
        } catch (const std::exception &error) {
            tell(fmt::format("recording has failed, and keeps what it has so far: {}", error.what()));
            m_hasFailed = true;
            m_server.reset();
        }
    }

    // One turn of the loop. Gives a signal that has come.
    std::optional<signalfd_siginfo> waitAndWork()
    {
        std::optional<timespec> timeout;
        if (isRecording()) {
            timeout.emplace();
            guarded([&] { timeout = timeUntil(m_recorder->work()); });
        }
        m_waits.assign({{.fd = m_signals.descriptor(), .events = POLLIN}, {.fd = m_process.get(), .events = POLLIN}});
        if (m_server)
            m_server->addWaits(m_waits);
        ppoll(m_waits.data(), m_waits.size(), timeout ? &*timeout : nullptr, nullptr);
        if (std::any_of(m_waits.begin() + 2, m_waits.end(), [](const pollfd &wait) { return wait.revents != 0; }))
            m_server->serve();
        m_isProcessGone = m_waits[1].revents != 0;
        return m_waits[0].revents != 0 ? m_signals.next() : std::nullopt;
    }

    static timespec timeUntil(std::uint64_t time)
    {
        const auto left = std::max<std::int64_t>(static_cast<std::int64_t>(time - clockTime()), 0);
        return {.tv_sec = left / std::nano::den, .tv_nsec = left % std::nano::den};
    }

    Options m_options;
    Signals m_signals;
    std::string m_runtimeFolder;
    std::optional<Recorder> m_recorder;
    std::optional<ControlServer> m_server;
    UniqueDescriptor m_process; // that of -p, where the kernel has such descriptors
    std::vector<pollfd> m_waits;
    bool m_isProcessGone = false;
    bool m_hasFailed = false;
};

int runAction(Options options)
{
    if (options.action == Options::Action::Record) {
        fillStandardDescriptors();
        const Ending ending = Collector(std::move(options)).run();
        if (ending.signal != 0)
            undergo(ending.signal);
        return ending.status;
    }
    if (options.action == Options::Action::ListCounters)
        printCounterCatalogue(std::cout);
    else
        std::cout << (options.action == Options::Action::Help ? helpText() : "wideshot " WIDESHOT_VERSION "\n");
    if (!std::cout.flush())
        throw std::system_error(errno, std::generic_category(), "cannot write to standard output");
    return EXIT_SUCCESS;
}

} // namespace

int runCollector(int argc, char **argv)
{
    try {
        return runAction(parseOptions(argc, argv));
    } catch (const OptionError &error) {
        tell(error.what());
        return usageStatus;
    } catch (const CommandError &error) {
        tell(error.what());
        return error.status;
    } catch (const std::exception &error) {
        tell(error.what());
        return EXIT_FAILURE;
    }
}

} // namespace wideshot::collect
