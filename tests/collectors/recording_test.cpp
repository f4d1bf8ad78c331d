#include "tests/collectors/recording_test.h"

#include "loaders/open_run.h"

#include <QDeadlineTimer>
#include <grp.h>
#include <linux/perf_event.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <csignal>

namespace wideshot {

namespace {

namespace fs = std::filesystem;

constexpr int patienceMs = 20'000;

// The checkout may lie in a folder that only root can enter, and have been built under any umask.
void copyForAll(const fs::path &to)
{
    for (const char *part : {"bin/wideshot-collect", "lib", "tests/programs"}) {
        const fs::path from = fs::path(WIDESHOT_BUILD) / part;
        fs::create_directories((to / part).parent_path());
        if (fs::exists(from))
            fs::copy(from, to / part, fs::copy_options::recursive);
    }
    constexpr fs::perms forAll = fs::perms::others_read | fs::perms::others_exec;
    fs::permissions(to, forAll, fs::perm_options::add);
    for (const fs::directory_entry &entry : fs::recursive_directory_iterator(to))
        fs::permissions(entry, forAll, fs::perm_options::add);
}

} // namespace

TestRecording::TestRecording(User user)
    : m_build(WIDESHOT_BUILD), m_becomesNobody(user == User::Ordinary && geteuid() == 0)
{
    // Tests may be run under sudo, or as a step of a batch job.
    for (const QString &name : environment.keys()) {
        if (name.startsWith("SUDO_") || name.startsWith("SLURM_"))
            environment.remove(name);
    }
    if (!m_becomesNobody)
        return;
    m_build = file("build");
    copyForAll(m_build.toStdString());
    if (chown(qPrintable(m_folder.path()), nobody, nobody) != 0)
        qFatal("cannot give the test's folder to an ordinary user");
    environment.insert("HOME", m_folder.path());
    environment.insert("XDG_RUNTIME_DIR", m_folder.path());
}

TestRecording::~TestRecording()
{
    if (const auto leader = static_cast<pid_t>(process.processId()); leader > 0) {
        kill(-leader, SIGKILL);
        process.waitForFinished();
    }
}

void TestRecording::start(const QStringList &arguments)
{
    startCommand(launcher + QStringList{collector(), "-o", path()} + arguments);
}

void TestRecording::startCommand(const QStringList &command)
{
    output.clear();
    errors.clear();
    process.setProcessEnvironment(environment);
    process.setWorkingDirectory(m_folder.path());
    process.setChildProcessModifier([this] {
        setsid();
        close_range(STDERR_FILENO + 1, ~0U, CLOSE_RANGE_CLOEXEC); // CTest leaves its log open
        if (m_becomesNobody && (setgroups(0, nullptr) != 0 || setgid(nobody) != 0 || setuid(nobody) != 0))
            _exit(EXIT_FAILURE);
    });
    process.start(command.front(), command.mid(1));
    process.waitForStarted();
}

int TestRecording::finish()
{
    process.closeWriteChannel();
    process.waitForFinished(3 * patienceMs);
    output += process.readAllStandardOutput();
    errors += process.readAllStandardError();
    if (process.state() != QProcess::NotRunning || process.error() == QProcess::FailedToStart) {
        errors += process.errorString().toUtf8();
        return -1;
    }
    return process.exitCode() + (process.exitStatus() == QProcess::CrashExit ? 128 : 0);
}

int TestRecording::run(const QStringList &arguments)
{
    start(arguments);
    return finish();
}

bool TestRecording::waitForOutput(const QByteArray &text)
{
    const QDeadlineTimer deadline(patienceMs);
    while (!(output += process.readAllStandardOutput()).contains(text)) {
        if (!process.waitForReadyRead(static_cast<int>(deadline.remainingTime())))
            return false;
    }
    return true;
}

std::optional<control::CollectorStatus> TestRecording::waitForCollector() const
{
    for (const QDeadlineTimer deadline(patienceMs); !deadline.hasExpired(); usleep(10'000)) {
        for (const control::CollectorStatus &status : control::listCollectors(control::Timeout(200))) {
            if (std::error_code gone; fs::equivalent(status.recording, path().toStdString(), gone))
                return status;
        }
    }
    return std::nullopt;
}

std::shared_ptr<const Trace> TestRecording::trace() const
{
    return openRun(fs::path(path().toStdString()));
}

const char *lackOfRoot()
{
    return geteuid() == 0 ? nullptr : "this needs root";
}

const char *lackOfPerfEvents()
{
    perf_event_attr event{.type = PERF_TYPE_SOFTWARE, .size = sizeof event, .config = PERF_COUNT_SW_TASK_CLOCK};
    event.exclude_kernel = 1;
    const long descriptor = syscall(SYS_perf_event_open, &event, 0, -1, -1, 0);
    if (descriptor < 0)
        return "perf_event_open is refused here";
    close(static_cast<int>(descriptor));
    return nullptr;
}

const char *lackOfNamespaces(const QStringList &options)
{
    QProcess trial;
    trial.start("unshare", options + QStringList{"true"});
    return trial.waitForFinished() && trial.exitCode() == 0 ? nullptr : "unshare is refused here: it needs root";
}

} // namespace wideshot
