#include "model/memory/budget.h"
#include "model/memory/governor.h"
#include "model/memory/heap.h"
#include "model/memory/machine_memory.h"
#include "model/memory/mapped_file.h"
#include "model/memory/spill_file.h"

#include <QDir>
#include <QTemporaryDir>
#include <QTemporaryFile>
#include <QTest>

#include <fcntl.h>
#include <linux/magic.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstring>
#include <functional>
#include <list>
#include <optional>
#include <random>
#include <thread>

using namespace wideshot;

namespace {

constexpr std::size_t mebibyte = MemoryBudget::mebibyte;
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
constexpr bool isSanitized = true;
#else
constexpr bool isSanitized = false;
#endif

using Files = QMap<QString, QByteArray>;

// Memory within the budget, filled with one byte.
class Filled
{
public:
    Filled(std::size_t size, char filling)
        : m_bytes(static_cast<char *>(allocateWithinBudget(
              size, 1, [](std::size_t bytes, std::size_t /*alignment*/) { return std::malloc(bytes); }))),
          m_size(size), m_filling(filling)
    {
        std::memset(m_bytes.get(), filling, size);
    }

    [[nodiscard]] char *data() const { return m_bytes.get(); }
    [[nodiscard]] bool isIntact() const { return holdsOnly(data(), m_size, m_filling); }

    static bool holdsOnly(const void *bytes, std::size_t size, char filling)
    {
        const auto *first = static_cast<const char *>(bytes);
        return *first == filling && std::memcmp(first, first + 1, size - 1) == 0;
    }

private:
    struct Free
    {
        void operator()(char *bytes) const
        {
            if (!freeIfSpilled(bytes))
                std::free(bytes);
        }
    };

    std::unique_ptr<char, Free> m_bytes;
    std::size_t m_size;
    char m_filling;
};

// Of sizes from a few bytes to a few megabytes. Every third is freed again.
std::vector<Filled> fillAtRandom(std::size_t total, unsigned seed)
{
    std::mt19937 random(seed);
    std::vector<Filled> kept;
    for (std::size_t filled = 0; filled < total;) {
        const std::size_t size = 1 + random() % (std::size_t{2} << random() % 22);
        kept.emplace_back(size, static_cast<char>(random()));
        filled += size;
        if (random() % 3 == 0) {
            std::swap(kept[random() % kept.size()], kept.back());
            kept.pop_back();
        }
    }
    return kept;
}

bool areIntact(const std::vector<Filled> &pieces)
{
    return std::ranges::all_of(pieces, &Filled::isIntact);
}

// The status of each file that this process has open in the folder.
std::vector<struct stat> openFilesIn(const QString &folder)
{
    std::vector<struct stat> files;
    for (const auto &link : std::filesystem::directory_iterator("/proc/self/fd")) {
        if (std::filesystem::read_symlink(link).native().starts_with(folder.toStdString()))
            ::stat(link.path().c_str(), &files.emplace_back());
    }
    return files;
}

bool isInMemory(const QString &folder)
{
    struct statfs system{};
    return ::statfs(qPrintable(folder), &system) == 0 && system.f_type == TMPFS_MAGIC;
}

void say(std::string_view text)
{
    [[maybe_unused]] const ssize_t written = ::write(STDOUT_FILENO, text.data(), text.size());
}

// The peak depends on when the governor gets a core, so it is left to the benchmarks. A sanitizer's tables cannot
// spill.
bool settlesWithin(std::size_t budget)
{
    for (int looks = 0; !isSanitized && memoryUse().resident > budget; ++looks) {
        if (looks == 10'000)
            return false;
        std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
    return true;
}

struct Ending
{
    int status = 0; // or the signal, negated
    QByteArray said;
};

// A budget holds for a whole process, so each test has one.
Ending runInChild(std::size_t budget, const std::function<bool()> &work)
{
    std::array<int, 2> ends{};
    if (::pipe(ends.data()) != 0)
        return {.status = EXIT_FAILURE};
    const pid_t child = forkWithinBudget();
    if (child == 0) {
        ::dup2(ends[1], STDOUT_FILENO);
        setMemoryBudget(budget);
        try {
            std::_Exit(work() ? EXIT_SUCCESS : EXIT_FAILURE);
        } catch (const std::exception &error) {
            say(error.what());
            std::_Exit(EXIT_FAILURE);
        }
    }
    ::close(ends[1]);
    Ending ending;
    std::array<char, 256> text{};
    for (ssize_t size = 0; (size = ::read(ends[0], text.data(), text.size())) > 0;)
        ending.said.append(text.data(), size);
    ::close(ends[0]);
    int status = 0;
    ::waitpid(child, &status, 0);
    ending.status = WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status);
    return ending;
}

} // namespace

class TestMemory : public QObject
{
    Q_OBJECT

    QTemporaryDir m_folder{QDir::current().filePath("spill-XXXXXX")};

private Q_SLOTS:
    void initTestCase()
    {
        if (isInMemory(m_folder.path()))
            QSKIP("The tests are not run in a folder on a disk.");
        qputenv("TMPDIR", m_folder.path().toUtf8());
    }

    void roomInCgroups_data()
    {
        QTest::addColumn<Files>("files");
        QTest::addColumn<qint64>("room"); // -1 for no limit

        const QByteArray two = "30 20 0:26 / /cg rw shared:4 - cgroup2 cgroup2 rw\n";
        const QByteArray one = "31 20 0:27 / /cg/cpu rw - cgroup cgroup rw,cpu\n"
                               "32 20 0:28 / /cg/memory rw - cgroup cgroup rw,memory\n";
        const auto row = [](const char *name, const QByteArray &mounts, const char *groups, Files files, qint64 room) {
            files.insert({{"proc/self/mountinfo", mounts}, {"proc/self/cgroup", groups}});
            QTest::newRow(name) << files << room;
        };
        row("no cgroups", "", "", {}, -1);
        row("v2 without a limit", two, "0::/job\n", {{"cg/job/memory.max", "max\n"}}, -1);
        row("v2, where cached files are not taken", two, "0::/job\n",
            {{"cg/job/memory.max", "1000\n"}, {"cg/job/memory.stat", "anon 100\nfile 700\nshmem 20\n"}}, 880);
        row("v2 that throttles sooner", two, "0::/job\n",
            {{"cg/job/memory.max", "1000\n"}, {"cg/job/memory.high", "600\n"}}, 600);
        row("v2 whose ancestor leaves less", two, "0::/job/step:1\n",
            {{"cg/job/step:1/memory.max", "1000\n"},
             {"cg/job/memory.max", "5000\n"},
             {"cg/job/memory.stat", "anon 4700\n"}},
            300);
        row("v2 over its limit", two, "0::/\n", {{"cg/memory.max", "10\n"}, {"cg/memory.stat", "anon 11\n"}}, 0);
        row("v1 without a limit", one, "4:memory:/job\n",
            {{"cg/memory/job/memory.limit_in_bytes", "9223372036854771712\n"}}, -1);
        row("v1 with the limit above", one + two, "5:cpu:/other\n4:memory:/job/step\n0::/\n",
            {{"cg/memory/job/memory.limit_in_bytes", "1000\n"},
             {"cg/memory/job/memory.stat", "rss 1\ntotal_cache 500\ntotal_rss 200\n"},
             {"cg/memory/other/memory.limit_in_bytes", "10\n"}},
            800);
        row("v1 in a container that sees only its own", "32 20 0:28 /box/a /c\\040g ro - cgroup cgroup rw,memory\n",
            "4:memory:/box/a\n", {{"c g/memory.limit_in_bytes", "700\n"}}, 700);
    }

    void roomInCgroups()
    {
        QFETCH(Files, files);
        files["proc/meminfo"] = "MemTotal:  900 kB\nMemFree:  100 kB\nMemAvailable:    500 kB\n";
        const QTemporaryDir root;
        for (const auto &[name, text] : files.asKeyValueRange()) {
            QFile file(root.filePath(name));
            QVERIFY(QDir().mkpath(QFileInfo(file).path()) && file.open(QIODevice::WriteOnly));
            file.write(text);
        }
        const MemoryRoom room(root.path().toStdString());
        QCOMPARE(room.onMachine.value_or(0), 500U * 1024);
        QTEST(static_cast<qint64>(room.inCgroup.value_or(-1)), "room");
    }

    void whatFitsMakesNoFile()
    {
        const Ending ending = runInChild(1024 * mebibyte, [&] {
            const std::vector<Filled> pieces = fillAtRandom(100 * mebibyte, 1);
            return openFilesIn(m_folder.path()).empty();
        });
        QCOMPARE(ending.status, 0);
    }

    void threadsKeepTheirBytesWithinTheBudget()
    {
        constexpr std::size_t budget = 256 * mebibyte;
        const Ending ending = runInChild(budget, [] {
            std::array<std::vector<Filled>, 2> shares;
            {
                const std::jthread other([&] { shares[0] = fillAtRandom(2 * budget, 1); });
                shares[1] = fillAtRandom(2 * budget, 2);
            }
            return std::ranges::all_of(shares, areIntact) && settlesWithin(budget);
        });
        QCOMPARE(ending.status, 0);
    }

    void containersSpill()
    {
        if (isSanitized)
            QSKIP("The sanitizer has its own operator new.");
        const Ending ending = runInChild(MemoryBudget::least, [] {
            std::vector<std::string> texts(200'000);
            int number = 0;
            std::ranges::generate(texts, [&] { return std::to_string(number++) + std::string(1000, '.'); });
            number = 0;
            return std::ranges::all_of(texts, [&](const std::string &text) { return std::stoi(text) == number++; }) &&
                   settlesWithin(MemoryBudget::least);
        });
        QCOMPARE(ending.status, 0);
    }

    void zerosAreZerosWhereOtherBytesWere()
    {
        const Ending ending = runInChild(1, [] {
            const std::vector<Filled> ordinary = fillAtRandom(20 * mebibyte, 1);
            return std::ranges::all_of(std::array{std::size_t{100}, mebibyte, 20 * mebibyte}, [](std::size_t size) {
                const bool wasFilled = Filled(size, 'x').isIntact();
                const void *zeros = allocateZeros(size);
                return wasFilled && (size < mebibyte || isSpilled(zeros)) && Filled::holdsOnly(zeros, size, 0);
            });
        });
        QCOMPARE(ending.status, 0);
    }

    void fileIsPrivateAndVanishesAfterAKill()
    {
        const Ending ending = runInChild(MemoryBudget::least, [&] {
            const Filled large(MemoryBudget::least, 'x');
            const std::vector<struct stat> files = openFilesIn(m_folder.path());
            if (files.size() == 1 && (files[0].st_mode & ACCESSPERMS) == (S_IRUSR | S_IWUSR) && files[0].st_nlink == 0)
                std::raise(SIGKILL);
            return false;
        });
        QCOMPARE(ending.status, -SIGKILL);
        QVERIFY(QDir(m_folder.path()).isEmpty(QDir::Files | QDir::Hidden));
    }

    void folderInMemoryIsPassedOver()
    {
        const QTemporaryDir inMemory("/dev/shm/wideshot-XXXXXX");
        if (!inMemory.isValid() || !isInMemory(inMemory.path()))
            QSKIP("There is no tmpfs to try.");
        const Ending ending = runInChild(MemoryBudget::least, [&] {
            qputenv("TMPDIR", inMemory.path().toUtf8());
            qputenv("XDG_CACHE_HOME", m_folder.path().toUtf8());
            const Filled large(MemoryBudget::least, 'x');
            return isSpilled(large.data()) && openFilesIn(inMemory.path()).empty();
        });
        QCOMPARE(ending.status, 0);
    }

    void fileThatCannotGrowIsAnErrorThatHarmsNothing()
    {
        constexpr std::size_t budget = 512 * mebibyte;
        const Ending ending = runInChild(budget, [] {
            const rlimit size{20 * mebibyte, 20 * mebibyte};
            ::setrlimit(RLIMIT_FSIZE, &size);
            std::vector<Filled> pieces;
            try {
                while (pieces.size() < 2 * budget / mebibyte)
                    pieces.emplace_back(mebibyte, static_cast<char>(pieces.size()));
            } catch (const SpillError &error) {
                say(error.what());
            }
            return areIntact(pieces) && !isSpilled(pieces.back().data()); // as ordinary memory had some room left
        });
        QCOMPARE(ending.status, 0);
        QVERIFY2(ending.said.contains(m_folder.path().toUtf8() + " cannot grow: File too large"), ending.said);
    }

    void fullDiskEndsWhatNewCannotServe_data()
    {
        QTest::addColumn<std::size_t>("size");
        QTest::newRow("small objects") << std::size_t{1000};
        QTest::newRow("large objects") << mebibyte;
    }

    void fullDiskEndsWhatNewCannotServe()
    {
        if (isSanitized)
            QSKIP("The sanitizer has its own operator new.");
        QFETCH(std::size_t, size);
        const Ending ending = runInChild(MemoryBudget::least, [&] {
            const rlimit fileSize{mebibyte, mebibyte};
            ::setrlimit(RLIMIT_FSIZE, &fileSize);
            exitOnMappingFaults(say);
            std::list<std::string> texts;
            try {
                while (texts.size() < 2 * MemoryBudget::least / size)
                    texts.emplace_back(size, '.');
            } catch (const std::bad_alloc &) {
                say("thrown");
            }
            return true;
        });
        QCOMPARE(ending.status, 1);
        QCOMPARE(ending.said.count("cannot grow: File too large"), 1);
    }

    void forkedChildOutlivesItsParent()
    {
        const Ending ending = runInChild(MemoryBudget::least, [] {
            std::vector<Filled> before = fillAtRandom(200 * mebibyte, 1);
            const pid_t parent = ::getpid();
            const bool isChild = forkWithinBudget() == 0;
            const std::vector<Filled> after = fillAtRandom(100 * mebibyte, isChild ? 2 : 3);
            while (isChild && ::getppid() == parent)
                std::this_thread::sleep_for(std::chrono::milliseconds(1));
            if (areIntact(before) && areIntact(after) && settlesWithin(MemoryBudget::least))
                say(isChild ? "child" : "parent ");
            before.clear();
            return true;
        });
        QCOMPARE(ending.said, "parent child");
    }

    void closingAFileAfterAForkLeavesWhatTheOtherProcessTook()
    {
        const Ending ending = runInChild(MemoryBudget::least, [] {
            void *reserved = ::mmap(nullptr, SpillFile::granule, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
            const std::span addresses(static_cast<std::byte *>(reserved), SpillFile::granule);
            std::optional<SpillFile> file(addresses);
            if (::fork() == 0) {
                std::memset(file->take(addresses.size(), SpillFile::Contents::Any), 'x', addresses.size());
                return true;
            }
            ::wait(nullptr);
            file.reset();
            return Filled::holdsOnly(addresses.data(), addresses.size(), 'x');
        });
        QCOMPARE(ending.status, 0);
    }

    void forkCopiesSmallObjects()
    {
        const Ending ending = runInChild(1, [] {
            std::vector<Filled> pieces;
            while (pieces.empty() || !isSpilled(pieces.back().data()))
                pieces.emplace_back(10'000, 'x');
            const pid_t child = forkWithinBudget();
            if (child == 0) {
                const bool wasCopied = pieces.back().isIntact();
                *pieces.back().data() = 'y';
                pieces.clear();
                return wasCopied;
            }
            int status = 0;
            return ::waitpid(child, &status, 0) == child && status == 0 && areIntact(pieces);
        });
        QCOMPARE(ending.status, 0);
    }

    void mappedFileCountsAndEndsWithItsNameIfCut()
    {
        constexpr std::size_t size = 3 * MemoryBudget::least;
        QTemporaryFile file;
        QVERIFY(file.open() && file.resize(size));
        const Ending ending = runInChild(MemoryBudget::least, [&] {
            exitOnMappingFaults(say);
            const MappedFile mapped(file.handle(), "run.wshot");
            if (Filled::holdsOnly(mapped.bytes().data(), size, 0) && settlesWithin(MemoryBudget::least) &&
                file.resize(size / 2))
                say("read; ");
            return Filled::holdsOnly(mapped.bytes().data(), size, 0);
        });
        QCOMPARE(ending.status, 1);
        QVERIFY2(ending.said.startsWith("read; run.wshot: it was cut short"), ending.said);
    }
};

QTEST_GUILESS_MAIN(TestMemory)
#include "tst_memory.moc"
