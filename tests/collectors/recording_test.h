#pragma once

#include "collectors/control/control_client.h"

#include <QProcess>
#include <QTemporaryDir>

#include <memory>

namespace wideshot {

class Trace;

// One run of wideshot-collect, in a temporary folder that is also its working folder:
//
//     TestRecording recording;
//     QVERIFY2(recording.run({"-e", "page-faults", "--", recording.program("pages"), "100"}) == 0, recording.errors);
//     const auto trace = recording.trace();
class TestRecording
{
public:
    // A test that runs as root becomes `nobody` for the second, with copies of the programs that it can reach.
    enum class User : std::uint8_t { Current, Ordinary };
    static constexpr uid_t nobody = 65534;

    explicit TestRecording(User user = User::Current);
    ~TestRecording();

    [[nodiscard]] QString file(const QString &name) const { return m_folder.filePath(name); }
    [[nodiscard]] QString path() const { return file("run.wsrec"); }
    [[nodiscard]] QString collector() const { return m_build + "/bin/wideshot-collect"; }
    // One that tests/collectors/CMakeLists.txt builds.
    [[nodiscard]] QString program(const QString &name) const { return m_build + "/tests/programs/" + name; }

    // Starts `launcher`, wideshot-collect, -o with path(), and the arguments.
    void start(const QStringList &arguments);
    // Starts any command, as the same user and in the same place.
    void startCommand(const QStringList &command);
    // Closes the input and waits. Gives the exit status, 128 plus the signal that ended it, or -1 after a minute.
    int finish();
    int run(const QStringList &arguments);

    // These two wait for up to 20 seconds. The first adds to `output` until that holds the text.
    [[nodiscard]] bool waitForOutput(const QByteArray &text);
    // One that records into path(). Only for User::Current.
    [[nodiscard]] std::optional<control::CollectorStatus> waitForCollector() const;

    // What is there so far. Throws LoadError.
    [[nodiscard]] std::shared_ptr<const Trace> trace() const;

    QStringList launcher; // such as mpirun or unshare, with its options
    QProcessEnvironment environment = QProcessEnvironment::systemEnvironment();
    QProcess process; // it leads a session of its own, which is killed in the end
    QByteArray output;
    QByteArray errors;

private:
    QTemporaryDir m_folder;
    QString m_build;
    bool m_becomesNobody = false;
};

// Each gives the reason why it cannot be done here, or null.
[[nodiscard]] const char *lackOfRoot();
[[nodiscard]] const char *lackOfPerfEvents();
// Of `unshare` with these options, such as {"--net"}.
[[nodiscard]] const char *lackOfNamespaces(const QStringList &options);

} // namespace wideshot

#define SKIP_FOR(lack)                                                                                                 \
    if (const char *reasonToSkip = (lack))                                                                             \
    QSKIP(reasonToSkip)
