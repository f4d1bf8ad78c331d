#include "app/commands/user_cache.h"
#include "app/window/application.h"
#include "app/window/compare_tab.h"
#include "loaders/cache/cache_writer.h"
#include "loaders/open_run.h"
#include "tests/app/damaged_runs.h"
#include "tests/app/growing_recording.h"
#include "tests/app/window_driver.h"
#include "tests/loaders/test_archive.h"
#include "tests/support/trace_listing.h"
#include "views/compare/compare_view.h"
#include "views/profile/profile_panel.h"

#include <QDropEvent>
#include <QMenu>
#include <QMimeData>
#include <QProcess>
#include <QSettings>
#include <QTemporaryDir>
#include <QThreadPool>
#include <QTimer>

#include <fcntl.h>
#include <sys/file.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include <csignal>
#include <future>
#include <random>

using namespace wideshot;
using namespace std::chrono_literals;
namespace fs = std::filesystem;

namespace {

constexpr int ringSteps = 600; // so that columns have several blocks
constexpr std::array panelKeys{"Ctrl+1", "Ctrl+9", "Alt+1",  "Alt+2",  "Alt+3",  "Alt+4",  "Alt+5",
                               "Ctrl+3", "Ctrl+2", "Ctrl+4", "Ctrl+5", "Ctrl+7", "Ctrl+6", "Ctrl+8"};

std::string listRun(const Trace &trace)
{
    std::string text = listContents(trace);
    for (const Source &source : trace.sources)
        text += '\n' + source.path;
    for (const Problem &problem : trace.problems)
        text += fmt::format("\n{} {} {}", problem.kind, problem.count, problem.first);
    return text;
}

std::string keyOf(char run, char state = '0')
{
    return std::string(32, run) + '-' + std::string(32, state);
}

void addEntry(const CacheFolder &folder, const std::string &key, std::size_t size, std::size_t limit)
{
    folder.add(key, size, limit, [&](ByteSink sink) { sink(std::string(size, 'x')); });
}

} // namespace

class TestCache : public QObject
{
    Q_OBJECT

    [[nodiscard]] fs::path path(const char *name) const { return pathOf(m_folder->filePath(name)); }
    fs::path write(const char *name, const std::string &text) const
    {
        fs::create_directories(path(name).parent_path());
        std::ofstream(path(name)) << text;
        return path(name);
    }

    // With the cache in the test's folder, and every run counting as slow. Gives output, errors and status.
    [[nodiscard]] QString shell(const QString &script) const
    {
        QProcessEnvironment environment = QProcessEnvironment::systemEnvironment();
        for (const char *name : {"DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM", "WIDESHOT_CACHE_SIZE"})
            environment.remove(name);
        environment.insert("PATH", QFileInfo(WIDESHOT_PROGRAM).path() + ':' + environment.value("PATH"));
        environment.insert("XDG_CACHE_HOME", pathText(m_cache.folder.parent_path()));
        environment.insert("WIDESHOT_CACHE_AFTER", "0");
        QProcess process;
        process.setProcessEnvironment(environment);
        process.setWorkingDirectory(m_folder->path());
        process.setProcessChannelMode(QProcess::MergedChannels);
        process.start("sh", {"-c", script + "\necho status $?"});
        process.closeWriteChannel();
        process.waitForFinished(120'000);
        // The writers have become this process's children.
        while (::wait(nullptr) > 0) {
        }
        return process.readAll();
    }

    [[nodiscard]] std::vector<fs::path> entries() const
    {
        std::error_code missing;
        std::vector<fs::path> all(fs::directory_iterator(m_cache.folder, missing), fs::directory_iterator{});
        std::ranges::sort(all);
        return all;
    }
    [[nodiscard]] std::string runsHeld() const
    {
        std::string letters;
        for (const fs::path &entry : entries())
            letters += entry.filename().native().front();
        return letters;
    }
    // Whether the script's commands open the one entry, and leave it there.
    bool hits(const QString &script, QString *output = nullptr) const
    {
        const fs::path entry = entries().at(0);
        const auto longAgo = fs::last_write_time(entry) - 24h;
        fs::last_write_time(entry, longAgo);
        fs::create_hard_link(entry, path("link"));
        const QString printed = shell(script);
        if (output != nullptr)
            *output = printed;
        const bool wasUsed = fs::hard_link_count(path("link")) == 2 && fs::last_write_time(entry) > longAgo;
        fs::remove(path("link"));
        return wasUsed;
    }

    [[nodiscard]] OpenedRun open(const fs::path &run, const Alignment &alignment = {}) const
    {
        Progress progress;
        return openThroughCache({&run, 1}, alignment, m_cache, EntryUse::Map, progress, {});
    }
    void fill(const fs::path &run) const
    {
        if (const OpenedRun opened = open(run); opened.writer)
            opened.writer->write({});
    }
    [[nodiscard]] bool isHeld(const fs::path &run) const { return !open(run).cacheEntry.empty(); }

    // Past the size up to which a file is verified on opening, though only its start is the run.
    fs::path writeLongWshot(const char *name, std::uintmax_t *runSize = nullptr) const
    {
        std::string bytes;
        Progress progress;
        writeWshot(*openRun(m_ring), [&](std::string_view more) { bytes += more; }, {}, progress);
        fs::resize_file(write(name, bytes), 17 << 20);
        if (runSize != nullptr)
            *runSize = bytes.size();
        return path(name);
    }

    static void awaitRest(WindowDriver &user)
    {
        WindowDriver::await("rest", [&] {
            QCoreApplication::processEvents();
            const RunTab &tab = *user.window.currentTab();
            const QList<QThreadPool *> pools = qApp->findChildren<QThreadPool *>() << QThreadPool::globalInstance();
            return std::ranges::none_of(pools, &QThreadPool::activeThreadCount) &&
                   (tab.view() == nullptr ? tab.hasFailed()
                                          : !tab.view()->isDrawing() &&
                                                std::ranges::none_of(tab.findChildren<Panel *>(), &Panel::isBusy));
        });
    }
    static void visitPanels(WindowDriver &user)
    {
        awaitRest(user);
        for (const char *keys : panelKeys) {
            user.press(keys);
            awaitRest(user);
        }
    }
    static void doAnything(WindowDriver &user, std::mt19937 &random)
    {
        static constexpr std::array keys{"+",       "+", "F",       ".",       ",",       "]",   "[",
                                         "Ctrl+Up", "M", "Shift+W", "Shift+P", "Shift+E", "Down"};
        QWindow *window = user.window.windowHandle();
        const QPoint point(20 + random() % 1240, 110 + random() % 440);
        switch (random() % 6) {
        case 0:
            user.press(panelKeys.at(random() % panelKeys.size()));
            break;
        case 1:
            user.press("Ctrl+0");
            user.press(keys.at(random() % keys.size()));
            break;
        case 2:
            QTest::mouseMove(window, point);
            break;
        case 3:
            QTest::mouseDClick(window, Qt::LeftButton, {}, point);
            break;
        case 4:
            QTest::mouseClick(window, Qt::LeftButton, {}, point);
            break;
        default:
            user.window.repaint();
        }
        while (QWidget *popup = QApplication::activePopupWidget())
            popup->close();
    }
    static qsizetype noticesOfDamage(const WindowDriver &user)
    {
        return std::ranges::count_if(user.window.findChildren<Notice *>(), [](const Notice *notice) {
            return notice->isVisible() && notice->text().contains("damaged");
        });
    }
    static QString profileIn(WindowDriver &user)
    {
        user.press("Ctrl+1");
        return user.cells(user.visible<ProfilePanel>(), {"name", "calls", "exclusive_s"});
    }

    std::unique_ptr<QTemporaryDir> m_folder;
    RunCache m_cache;
    fs::path m_ring;
    const std::string m_ringText = ringTrace(ringSteps);

private Q_SLOTS:
    void initTestCase() { QCOMPARE(::prctl(PR_SET_CHILD_SUBREAPER, 1), 0); }
    void init()
    {
        m_folder = std::make_unique<QTemporaryDir>();
        QSettings::setPath(QSettings::NativeFormat, QSettings::UserScope, m_folder->filePath("settings"));
        m_cache = {.folder = path("home/cache/wideshot"), .sizeLimit = 1 << 30, .build = "this"};
        m_ring = write("ring.json", m_ringText);
    }

    void givesWhatTheSourceDoes_data()
    {
        QTest::addColumn<QString>("sample");
        for (const char *sample :
             {"chrome-json/cut-in-event.json", "dvm/mixed-p4.sts.gz+", "tau/callpath-mpi3", "wsrec/version-1.wsrec"})
            QTest::newRow(sample) << QStringLiteral(WIDESHOT_TEST_DATA "/") + sample;
    }
    void givesWhatTheSourceDoes()
    {
        QFETCH(QString, sample);
        fill(pathOf(sample));
        const OpenedRun again = open(pathOf(sample));
        QVERIFY(!again.cacheEntry.empty() && !again.writer);
        QCOMPARE(listRun(*again.trace), listRun(*openRun(pathOf(sample))));
    }

    void noticesAChange_data()
    {
        QTest::addColumn<QString>("run");
        QTest::addColumn<QString>("change");
        const auto row = [](const char *run, const char *change) { QTest::addRow("%s", change) << run << change; };
        row("ranks/0.json", "echo >>ranks/0.json");
        row("ranks/0.json", "cp -p ranks/0.json was; sed s/solve/SOLVE/ was >ranks/0.json; touch -r was ranks/0.json");
        row("ranks/0.json", "cp -p ranks/1.json new; mv new ranks/0.json");
        row("latest", "ln -sf ranks/1.json latest");
        row("ranks", "cp ranks/0.json ranks/2.json");
        row("ranks", "echo damaged >ranks/2.json");
        row("ranks", "rm ranks/1.json");
        row("ranks", "mv ranks/1.json ranks/7.json");
        row("ranks", "mv ranks/1.json x; mv ranks/0.json ranks/1.json; mv x ranks/0.json");
        row("otf2/run.otf2", "cp otf2/run/0.evt otf2/run/1.evt");
        row("otf2/run.otf2", "rm otf2/run/1.evt");
        row("otf2", "echo >>otf2/run/1.def");
        row("otf2", "echo >>otf2/run.def");
        row("run.wsrec", "truncate -s -9 run.wsrec/*6.thread");
        row("run.wsrec", "rm run.wsrec/*6.thread");
    }
    void noticesAChange()
    {
        QFETCH(QString, run);
        QFETCH(QString, change);
        write("ranks/0.json", ringTrace(2));
        write("ranks/1.json", ringTrace(3));
        fs::create_symlink("ranks/0.json", path("latest"));
        TestArchive archive(2);
        archive.state(0, 1, 5, "first");
        archive.state(1, 2, 9, "second");
        archive.close();
        fs::copy(archive.folder(), path("otf2"), fs::copy_options::recursive);
        fs::copy(WIDESHOT_TEST_DATA "/wsrec/version-1.wsrec", path("run.wsrec"));
        const fs::path opened = path(qPrintable(run));
        fill(opened);
        QVERIFY(isHeld(opened));

        QCOMPARE(shell(change), "status 0\n");
        QVERIFY(!isHeld(opened));
        fill(opened);
        QVERIFY(isHeld(opened));
        QCOMPARE(listRun(*open(opened).trace), listRun(*openRun(opened)));
        QCOMPARE(entries().size(), 1U);
    }

    void noticesAChangeDuringTheLoad()
    {
        const OpenedRun opened = open(m_ring);
        write("ring.json", ringTrace(2));
        opened.writer->write({});
        QVERIFY(entries().empty());
    }

    void tellsShiftsApart()
    {
        fs::create_directory(path("joined"));
        write("joined/ring.json", ringTrace(2));
        write("joined/perf.csv", "0.100000000,5,,faults,9,100.00,,\n");
        fill(path("joined"));
        QVERIFY(isHeld(path("joined")));
        QVERIFY(open(path("joined"), {Clocks::Aligned, {{"perf.csv", 1}}}).cacheEntry.empty());
    }

    void tellsOptionsAndBuildsApart()
    {
        fill(m_ring);
        QVERIFY(open(m_ring, Clocks::Raw).cacheEntry.empty());
        QVERIFY(!isHeld(path("./ring.json")));
        QVERIFY(isHeld(m_ring));
        fs::remove_all(m_cache.folder);

        std::ignore = shell("wideshot info ring.json");
        QVERIFY(hits("wideshot render ring.json -o a.png"));
        QVERIFY(!hits("cp $(command -v wideshot) other; ./other info ring.json"));
    }

    void keepsOnlyWhatIsSlowAndWillStay()
    {
        QVERIFY(!open(writeLongWshot("ring.wshot")).writer);
        GrowingRecording recording(path("live.wsrec"));
        recording.call(10, 0, 5, "solve");
        QVERIFY(!open(recording.path).writer);
        recording.end();
        QVERIFY(open(recording.path).writer);
        QVERIFY(
            shell("wideshot info - <ring.json && cat ring.json | wideshot info /dev/stdin &&"
                  "wideshot info --demo && wideshot info ring.json --no-cache &&"
                  "WIDESHOT_CACHE_AFTER=600s wideshot info ring.json && WIDESHOT_CACHE_SIZE=0 wideshot info ring.json")
                .endsWith("status 0\n"));
        QVERIFY(entries().empty());
        std::ignore = shell("wideshot info ring.json");
        QVERIFY(!hits("wideshot info ring.json --no-cache"));
    }

    void isPrivate()
    {
        std::ignore = shell("umask 0; wideshot info ring.json");
        QCOMPARE(fs::status(m_cache.folder).permissions(), fs::perms::owner_all);
        QCOMPARE(fs::status(entries().at(0)).permissions(), fs::perms::owner_read | fs::perms::owner_write);
        fs::permissions(m_cache.folder, fs::perms::all);
        QVERIFY(hits("wideshot info ring.json"));
        QCOMPARE(fs::status(m_cache.folder).permissions(), fs::perms::owner_all);

        fs::rename(m_cache.folder, path("elsewhere"));
        fs::create_directory_symlink(path("elsewhere"), m_cache.folder);
        QVERIFY(!hits("wideshot info ring.json"));
    }

    void livesUnderHomeWithoutAnAbsoluteVariable()
    {
        m_cache.folder = path("me/.cache/wideshot");
        std::ignore = shell("HOME=$PWD/me XDG_CACHE_HOME=here wideshot info ring.json");
        QCOMPARE(entries().size(), 1U);
        QVERIFY(!fs::exists(path("here")));
    }

    void distrustsWhatIsAnothers()
    {
        fill(m_ring);
        const auto giveAway = [](const fs::path &file) { return ::chown(file.c_str(), ::geteuid() + 1, -1) == 0; };
        if (!giveAway(entries().at(0)))
            QSKIP("only root can give a file away");
        QVERIFY(!isHeld(m_ring));
        fill(m_ring);
        QVERIFY(isHeld(m_ring));
        QVERIFY(giveAway(m_cache.folder));
        const OpenedRun opened = open(m_ring);
        QVERIFY(opened.cacheEntry.empty() && !opened.writer);

        fs::remove_all(m_cache.folder);
        QVERIFY(giveAway(m_cache.folder.parent_path()));
        fill(m_ring);
        QVERIFY(!fs::exists(m_cache.folder));
    }

    void evictsWhatWasUsedLongestAgo()
    {
        const CacheFolder folder = CacheFolder::make(m_cache.folder).value();
        write("home/cache/wideshot/notes.wshot", std::string(500, 'n'));
        for (const char run : {'a', 'b', 'c'}) {
            addEntry(folder, keyOf(run), 100, 350);
            fs::last_write_time(m_cache.folder / CacheFolder::fileNameOf(keyOf(run)),
                                fs::file_time_type::clock::now() - 1h * ('z' - run));
        }
        QVERIFY(folder.use(keyOf('a')));
        addEntry(folder, keyOf('d'), 100, 350);
        QCOMPARE(runsHeld(), "acdn");
        addEntry(folder, keyOf('e'), 351, 350);
        QCOMPARE(runsHeld(), "acdn");
        addEntry(folder, keyOf('d', '1'), 150, 350);
        QCOMPARE(runsHeld(), "acdn");
        QCOMPARE(shell("wideshot clear-cache; wideshot clear-cache"),
                 "Removed 3 runs, 350 B, from the cache.\nThe cache is empty.\nstatus 0\n");
        QCOMPARE(runsHeld(), "n");
    }

    void leavesHalfOfTheDiskFree()
    {
        const QString onDisk = "mkdir -p disk; XDG_CACHE_HOME=$PWD/disk unshare -rm sh -c '"
                               "mount -t tmpfs -o size=%1 none disk && wideshot info ring.json >/dev/null 2>&1 &&"
                               "wideshot info ring.json >/dev/null 2>&1 && %2'";
        if (shell(onDisk.arg("1m", "true")) != "status 0\n")
            QSKIP("this machine gives no mount namespace");
        fill(m_ring);
        const std::uintmax_t size = fs::file_size(entries().at(0));
        const QString count =
            "while pgrep --ns $$ --nslist mnt wideshot >/dev/null; do :; done; ls disk/wideshot | wc -l";
        QCOMPARE(shell(onDisk.arg(size * 3 / 2).arg(count)), "0\nstatus 0\n");
        QCOMPARE(shell(onDisk.arg(size * 5 / 2).arg(count)), "1\nstatus 0\n");
    }

    void passesOverACacheThatCannotBeWritten()
    {
        const QString right = shell("wideshot profile ring.json --no-cache");
        QCOMPARE(shell("ulimit -f 8; wideshot profile ring.json"), right);
        QCOMPARE(shell("WIDESHOT_CACHE_SIZE=1K wideshot profile ring.json"), right);
        QCOMPARE(shell("XDG_CACHE_HOME=$PWD/ring.json wideshot profile ring.json"), right);
        QCOMPARE(shell("env -u HOME -u XDG_CACHE_HOME wideshot profile ring.json"), right);
        QVERIFY(entries().empty());
        QVERIFY(shell("WIDESHOT_CACHE_SIZE=lots wideshot info ring.json").endsWith("2G\nstatus 2\n"));
    }

    void isFilledBySeveralAtOnce()
    {
        write("other.json", ringTrace(ringSteps / 2));
        std::ignore = shell("for n in 1 2 3; do wideshot info ring.json & wideshot info other.json & done; wait");
        QCOMPARE(entries().size(), 2U);
        const QString both = "wideshot profile ring.json %1; wideshot profile other.json %1";
        QString output;
        QVERIFY(hits(both.arg(""), &output));
        QCOMPARE(output, shell(both.arg("--no-cache")));
    }

    void waitsForAnEntryThatIsBeingWritten()
    {
        OpenedRun first = open(m_ring);
        const CacheKey key({&m_ring, 1}, detect({&m_ring, 1}, {}), Clocks::Aligned, m_cache.build);
        const std::shared_ptr<const Trace> trace = std::exchange(first, {}).trace;
        CacheFolder folder = CacheFolder::make(m_cache.folder).value();
        QVERIFY(folder.announce(key.name(), 1ms));
        QVERIFY(!open(m_ring).writer); // after it has lost patience

        folder = CacheFolder::make(m_cache.folder).value();
        QVERIFY(folder.announce(key.name(), 1h));
        std::future<bool> isFound = std::async(std::launch::async, [&] { return isHeld(m_ring); });
        const std::future_status meanwhile = isFound.wait_for(100ms);
        CacheWriter(trace, key, std::move(folder), m_cache.sizeLimit).write({});
        QCOMPARE(meanwhile, std::future_status::timeout);
        QVERIFY(isFound.get());
    }

    void aKilledWriterLeavesNothing()
    {
        const CacheFolder folder = CacheFolder::make(m_cache.folder).value();
        const pid_t child = ::fork();
        if (child == 0) {
            folder.add(keyOf('a'), 200, 1000, [](ByteSink sink) {
                sink(std::string(100, 'x'));
                std::raise(SIGKILL);
            });
            std::_Exit(0);
        }
        int status = 0;
        ::waitpid(child, &status, 0);
        QVERIFY(WIFSIGNALED(status));
        QVERIFY(entries().empty());

        // As they are on a file system that needs names for them.
        const auto draftOf = [&](char run) { return m_cache.folder / (keyOf(run) + ".wshot.1234.draft"); };
        std::ofstream(draftOf('a')) << "abandoned";
        const UniqueDescriptor inUse(::open(draftOf('b').c_str(), O_CREAT | O_WRONLY, S_IRWXU));
        QCOMPARE(::flock(inUse.get(), LOCK_EX), 0);
        addEntry(folder, keyOf('c'), 100, 1000);
        QCOMPARE(runsHeld(), "bc");
    }

    void theWriterHoldsUpNoPipeline()
    {
        struct Stopper final : BlockSource
        {
            void fill(Block &) const override { std::raise(SIGSTOP); }
            [[nodiscard]] Block partOf(const Block &, std::size_t, std::size_t) const override { return {}; }
            [[nodiscard]] Bounds boundsOf(const Block &) const override { return {}; }
        } stopper;
        Block unfilled;
        auto trace = std::make_shared<Trace>();
        trace->lanes.emplace_back().instants.times = Column(&unfilled, 1, &stopper);
        CacheWriter writer(trace, CacheKey({&m_ring, 1}, detect({&m_ring, 1}, {}), Clocks::Aligned, ""),
                           CacheFolder::make(m_cache.folder).value(), m_cache.sizeLimit);
        std::array<int, 2> ends{};
        QCOMPARE(::pipe2(ends.data(), O_NONBLOCK), 0);
        const UniqueDescriptor reader(ends[0]);
        writeInBackground(writer);
        ::close(ends[1]);

        int status = 0;
        const pid_t child = ::waitpid(-1, &status, WUNTRACED);
        QVERIFY(child > 0 && WIFSTOPPED(status));
        const auto killing = qScopeGuard([child] {
            ::kill(child, SIGKILL);
            ::waitpid(child, nullptr, 0);
        });
        char byte = 0;
        QCOMPARE(::read(reader.get(), &byte, 1), 0);
        QCOMPARE(fs::read_symlink(fmt::format("/proc/{}/fd/1", child)), "/dev/null");
        QCOMPARE(::getsid(child), child);
        QCOMPARE(::getpriority(PRIO_PROCESS, child), 19);
    }

    void everyCommandGivesTheSame()
    {
        write("ranks/0.json", m_ringText);
        write("ranks/1.json", "\x01\x02");
        const QString all = R"(
            for command in '' info 'info --format json' diagnose profile breakdown waits critical-path steps kernel \
                    events counters messages 'compare ranks' 'info -o ranks/0.json' 'info -o ranks/1.json'; do
                wideshot $command ranks %1; echo $?
            done
            wideshot render ranks %1 -o a.svg && cksum a.svg
            wideshot convert ranks %1 -o a.json && cksum a.json
            wideshot convert ranks %1 -o a.wshot && wideshot info a.wshot)";
        const QString right = shell(all.arg("--no-cache"));
        QCOMPARE(right.count("the run is read from this file"), 2);
        std::ignore = shell("wideshot info ranks");
        QString output;
        QVERIFY(hits(all.arg(""), &output));
        QCOMPARE(output, right);
    }

    void commandsPassOverADamagedEntry_data()
    {
        QTest::addColumn<QString>("command");
        for (const char *command :
             {"wideshot events ring.json --format csv %1 | cksum", "wideshot diagnose ring.json %1",
              "wideshot convert ring.json -o a.json %1 && cksum a.json",
              "cat ring.json | wideshot compare - ring.json --from 1ms %1",
              "rm -f p; mkfifo p; cksum <p >sum & wideshot events ring.json --format csv -o p %1; wait; cat sum"})
            QTest::addRow("%s", command) << command;
    }
    void commandsPassOverADamagedEntry()
    {
        QFETCH(QString, command);
        write("ring.json", ringTrace(4 * ringSteps)); // so that rows are printed before the damage is found
        const QString right = shell(command.arg("--no-cache"));
        QVERIFY(right.endsWith("status 0\n"));
        std::ignore = shell("wideshot info ring.json");
        int replaced = 0;
        for (const double share : {0.0, 0.12, 0.24, 0.36, 0.48, 0.6}) {
            flipByte(entries().at(0), share);
            QString output;
            replaced += hits(command.arg(""), &output) ? 0 : 1;
            QCOMPARE(output, right);
        }
        QVERIFY(replaced > 1);
        fs::resize_file(entries().at(0), 0);
        QCOMPARE(shell(command.arg("")), right);
        QVERIFY(hits("wideshot info ring.json"));
    }

    void commandsRefuseADamagedFileInOneLine()
    {
        std::uintmax_t size = 0;
        const fs::path file = writeLongWshot("ring.wshot", &size);
        for (int place = 50; place < 950; ++place)
            flipByte(file, place / 1000.0, size);
        QVERIFY(shell("wideshot info ring.wshot").endsWith("status 0\n"));
        for (const QString command : {"diagnose", "profile --from 1ms", "breakdown", "waits", "critical-path", "steps",
                                      "events", "counters --samples", "messages", "compare ring.json --from 1ms",
                                      "render -o a.png", "convert -o a.json", "convert -o a.wshot"}) {
            const QString output = shell("wideshot " + command +
                                         " ring.wshot 2>&1 >/dev/null | grep -v problem:;"
                                         "wideshot " +
                                         command + " ring.wshot >/dev/null 2>&1");
            QVERIFY2(output.startsWith("wideshot: ring.wshot: the file is damaged") && output.count('\n') == 2 &&
                         output.endsWith("status 1\n"),
                     qPrintable(command + ": " + output));
        }
        QCOMPARE(shell("ls a.* 2>/dev/null | wc -l"), "0\nstatus 0\n");
    }

    // The command waits for its reader meanwhile.
    void aCommandEndsIfItsFileIsWrittenOver()
    {
        writeLongWshot("ring.wshot");
        const QString script = "cp ring.wshot a.wshot; cp ring.wshot b.wshot; touch -d yesterday a.wshot; "
                               "(wideshot events a.wshot --format csv; "
                               "echo $? >status) 2>errors | (head -c 1; %1; sleep 0.2; cat) >/dev/null; "
                               "grep -v problem: errors; cat status";
        QCOMPARE(shell(script.arg("mv b.wshot a.wshot")), "0\nstatus 0\n");
        QCOMPARE(shell(script.arg("cat b.wshot 1<>a.wshot")),
                 "wideshot: a.wshot: the file was changed while it was open. Open it again once it is whole.\n"
                 "1\nstatus 0\n");
    }

    // A frame verifies only the parts of blocks that it reads.
    void sharesOfADamagedEntryAreRightOrRefused()
    {
        const auto sharesOf = [](const Trace &trace, const std::vector<Time> &edges) {
            std::vector<Time> all;
            ColumnShares columns;
            for (const ShareIndex &index : trace.shares) {
                index.measure(trace, edges, columns);
                for (const ColumnShares::Stretch &stretch : columns.stretches) {
                    all.push_back(stretch.lastColumn);
                    if (stretch.hasEvents())
                        std::ranges::copy(columns.timesOf(stretch), std::back_inserter(all));
                }
            }
            return all;
        };
        const std::shared_ptr<const Trace> source = openRun(m_ring);
        std::mt19937 random(1);
        int refused = 0;
        for (int round = 0; round < 300; ++round) {
            std::vector<Time> edges(2 + random() % 60);
            for (Time time = 0; Time & edge : edges)
                edge = time += 1 + static_cast<Time>(random() % (2 * source->duration / edges.size()));
            if (entries().empty())
                fill(m_ring);
            const fs::path entry = entries().at(0);
            const double share = std::uniform_real_distribution()(random);
            flipByte(entry, share);
            try {
                QCOMPARE(sharesOf(*open(m_ring).trace, edges), sharesOf(*source, edges));
            } catch (const DamagedFile &) {
                ++refused;
            }
            if (fs::exists(entry))
                flipByte(entry, share);
        }
        QVERIFY(refused > 20);
    }

    void theWindowFillsUsesAndClearsIt()
    {
        WindowDriver user(m_cache);
        user.open(pathText(m_ring));
        const QString profile = profileIn(user);
        user.press("Ctrl+W");
        QTRY_COMPARE(entries().size(), 1U);
        user.clickButton("ring.json");
        user.settle();
        QCOMPARE(user.window.currentTab()->run().cacheEntry, entries().at(0).native());
        QCOMPARE(profileIn(user), profile);

        QMenu &file = *user.menuEntry({"File"}).menu();
        const QAction &clearing = user.menuEntry({"File", "Clear Cache"});
        const auto size = QString::fromStdString(formatBytes(static_cast<qint64>(fs::file_size(entries().at(0)))));
        user.press("Alt+F");
        QTRY_COMPARE(clearing.iconText(), "Clear Cache (" + size + ')');
        QTest::keyClick(&file, Qt::Key_H);
        user.notice("Removed 1 run, " + size);
        QVERIFY(entries().empty());
        user.activate();
        user.press("Alt+F");
        QTRY_COMPARE(clearing.iconText(), "Clear Cache (empty)");
        QVERIFY(!clearing.isEnabled());
    }

    void theWindowReadsTheSourceOfADamagedEntry()
    {
        fill(m_ring);
        WindowDriver user(m_cache);
        user.window.open({.paths = {m_ring}, .scope = [](const Trace &) { return Scope{{0, 1'000'000}, {0, 1, 2}}; }});
        awaitRest(user);
        user.press("Shift+C");
        const QString profile = profileIn(user);
        // Nothing has read the arguments yet.
        const std::string entry = user.window.currentTab()->run().cacheEntry;
        spoilChecksums(entry, fs::file_size(entry));
        QTest::mouseClick(&user.visible<LaneCanvas>(), Qt::LeftButton, {}, user.pointAt(0, 10'000));
        user.notice("The cache's index of ring.json was damaged");
        QTRY_VERIFY(user.window.currentTab()->view() && user.window.currentTab()->run().cacheEntry.empty());
        QVERIFY(user.details().toPlainText().contains("cells"));
        QCOMPARE(user.state().visible, (TimeRange{0, 1'000'000}));
        QCOMPARE(profileIn(user), profile);
        QCOMPARE(noticesOfDamage(user), 1);
        QTRY_VERIFY(isHeld(m_ring));
        QCOMPARE(listRun(*open(m_ring).trace), listRun(*openRun(m_ring)));
    }

    void aComparisonReadsTheSourceOfADamagedEntry()
    {
        fill(m_ring);
        WindowDriver user(m_cache);
        user.window.compare(CompareMode::Change, {{{{m_ring}}}, {{{write("other.json", ringTrace(2))}}}});
        const std::shared_ptr<const Trace> mapped = user.visible<CompareView>().states()[0].trace;
        const std::string entry = open(m_ring).cacheEntry;
        spoilChecksums(entry, fs::file_size(entry));
        QTimer::singleShot(0, &user.window, [&] { std::ignore = listRun(*mapped); });
        user.notice("The cache's index of ring.json was damaged");
        const auto &again =
            user.visible<CompareView>([&](const auto &view) { return view.states()[0].trace != mapped; });
        QCOMPARE(listRun(*again.states()[0].trace), listRun(*openRun(m_ring)));
    }

    void theWindowOpensADroppedWshot()
    {
        WindowDriver user(m_cache);
        QMimeData data;
        data.setUrls({QUrl::fromLocalFile(pathText(writeLongWshot("ring.wshot")))});
        QDragEnterEvent enter({300, 300}, Qt::CopyAction, &data, Qt::LeftButton, {});
        QApplication::sendEvent(user.window.windowHandle(), &enter);
        QDropEvent drop({300, 300}, Qt::CopyAction, &data, Qt::LeftButton, {});
        QApplication::sendEvent(user.window.windowHandle(), &drop);
        QCOMPARE(user.state().trace->stateCount, 4U * (1 + 4 * ringSteps));
        user.press("Ctrl+W");
        user.clickButton("ring.wshot");
        user.settle();
        user.press("Ctrl+W");
        user.press("Ctrl+O");
        user.chooseFile(pathText(path("ring.wshot")));
        QCOMPARE(user.state().trace->stateCount, 4U * (1 + 4 * ringSteps));
        QVERIFY(entries().empty());
    }

    void theWindowNamesDamageOnce()
    {
        std::uintmax_t size = 0;
        const fs::path file = writeLongWshot("ring.wshot", &size);
        WindowDriver user;
        user.window.open({{file}});
        awaitRest(user);
        const QString profile = profileIn(user);
        int refused = 0;
        for (const double share : {0.15, 0.3, 0.45, 0.6, 0.75}) {
            user.press("Ctrl+W");
            flipByte(file, share, size);
            user.window.open({{file}});
            visitPanels(user);
            if (user.window.currentTab()->hasFailed()) {
                ++refused;
                user.notice("ring.wshot: the file is damaged");
                QCOMPARE(noticesOfDamage(user), 1);
            }
            flipByte(file, share, size);
            QTRY_VERIFY(user.window.currentTab()->hasFailed());
            user.press("Ctrl+R");
            user.settle();
            QCOMPARE(profileIn(user), profile);
        }
        QVERIFY(refused > 1);
    }

    void theWindowLeavesAFileThatIsWrittenOver()
    {
        const fs::path file = writeLongWshot("ring.wshot");
        WindowDriver user;
        user.window.open({{file}});
        awaitRest(user);
        fs::resize_file(file, 0);
        user.notice("ring.wshot: the file was changed while it was open");
        writeLongWshot("ring.wshot");
        user.press("Ctrl+R");
        user.settle();
        const QString profile = profileIn(user);
        fs::rename(write("other", "other"), file);
        QTest::qWait(50);
        QCOMPARE(profileIn(user), profile);
    }

    // Set WIDESHOT_TEST_ROUNDS for a longer hunt.
    void theWindowSurvivesDamageInAnyEvent()
    {
        const fs::path file = writeLongWshot("ring.wshot");
        const int rounds = std::max(qEnvironmentVariableIntValue("WIDESHOT_TEST_ROUNDS"), 6);
        std::deque<Tripwire> wires;
        WindowDriver user;
        user.window.open({{file}});
        std::mt19937 random(1);
        for (int trips = 0; trips < rounds;) {
            awaitRest(user);
            if (user.window.currentTab()->hasFailed()) {
                QVERIFY(wires.back().hasTripped());
                QCOMPARE(noticesOfDamage(user), 1);
                ++trips;
                user.press("Ctrl+R");
                continue;
            }
            QVERIFY(wires.size() < 100U * rounds);
            // Some steps lead on without a fault, to a selection or another panel.
            if (!wires.empty())
                wires.back().disarm();
            if (random() % 3 == 0)
                wires.emplace_back(*user.state().trace);
            doAnything(user, random);
        }
    }
};

int main(int argc, char **argv)
{
    const Application application(argc, argv);
    TestCache test;
    return QTest::qExec(&test, argc, argv);
}

#include "tst_cache.moc"
