#include "app/live/launched_program.h"

#include "collectors/control/descriptor.h"

#include <QCoreApplication>
#include <QFile>
#include <QStandardPaths>

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>

#include <array>
#include <csignal>
#include <thread>

namespace wideshot {

namespace {

// The shell then still waits for the program, and gives its status.
constexpr auto outliveTerm = "trap : TERM; ";

// For its owner alone, as a recording is.
UniqueDescriptor createOutputFile(const std::filesystem::path &recording, std::filesystem::path &path)
{
    for (int number = 1;; ++number) {
        path = recording.native() + (number == 1 ? "" : "." + std::to_string(number)) + ".log";
        UniqueDescriptor file(
            ::open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_APPEND | O_CLOEXEC, S_IRUSR | S_IWUSR));
        if (file)
            return file;
        if (errno != EEXIST)
            throw std::system_error(errno, std::generic_category(), "Cannot write " + path.string());
    }
}

// Gives 0 or an errno.
int spawnShell(pid_t &pid, QByteArray commandLine, const std::filesystem::path &folder, int output)
{
    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_adddup2(&files, output, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&files, output, STDERR_FILENO);
    posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_addclosefrom_np(&files, STDERR_FILENO + 1);
    posix_spawn_file_actions_addchdir_np(&files, folder.c_str());

    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    sigset_t signalSet;
    sigemptyset(&signalSet);
    posix_spawnattr_setsigmask(&attributes, &signalSet);
    sigfillset(&signalSet);
    posix_spawnattr_setsigdefault(&attributes, &signalSet);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);

    std::string shell = "/bin/sh";
    std::string option = "-c";
    const std::array<char *, 4> arguments{shell.data(), option.data(), commandLine.data(), nullptr};
    const int error = posix_spawn(&pid, shell.c_str(), &files, &attributes, arguments.data(), environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&files);
    return error;
}

} // namespace

LaunchedProgram::LaunchedProgram(const QString &commandLine, const std::filesystem::path &folder,
                                 const std::filesystem::path &recording)
{
    const UniqueDescriptor output = createOutputFile(recording, m_outputFile);
    if (const int error = spawnShell(m_pid, outliveTerm + QFile::encodeName(commandLine), folder, output.get())) {
        ::unlink(m_outputFile.c_str());
        throw std::system_error(error, std::generic_category(), "Cannot start a shell in " + folder.string());
    }
    // Not on Qt's pool, which the application waits for before it ends.
    std::thread([pid = m_pid, status = m_status] {
        int result = 0;
        while (::waitpid(pid, &result, 0) < 0 && errno == EINTR) {
        }
        *status = result;
    }).detach();
}

std::optional<int> LaunchedProgram::waitStatus() const
{
    const int status = *m_status;
    return status == running ? std::nullopt : std::optional(status);
}

void LaunchedProgram::terminate() const
{
    if (!waitStatus())
        ::kill(-m_pid, SIGTERM);
}

QString collectorProgram()
{
    const QString name = QStringLiteral("wideshot-collect");
    const QString beside = QStandardPaths::findExecutable(name, {QCoreApplication::applicationDirPath()});
    return beside.isEmpty() ? name : beside;
}

} // namespace wideshot
