// SPDX-License-Identifier: MIT
#include "collectors/recording/record_writer.h"

#include "collectors/recording/unseen_calls.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <numeric>

namespace wideshot::wsrec {

namespace {

constexpr std::size_t bytesBetweenSyncs = 16384;
constexpr std::size_t syncSize = syncStart.size() + 2 * maxNumberSize;
constexpr std::size_t largestGrowth = std::size_t{1} << 20;

std::uint64_t pageSize()
{
    return static_cast<std::uint64_t>(sysconf(_SC_PAGESIZE));
}

std::uint64_t inWholePages(std::uint64_t size)
{
    return (size + pageSize() - 1) / pageSize() * pageSize();
}

void refund(Allowance *allowance, std::uint64_t size)
{
    if (allowance != nullptr)
        allowance->bytesLeft += static_cast<std::int64_t>(size);
}

[[nodiscard]] bool charge(Allowance *allowance, std::uint64_t size, bool mayOverdraw)
{
    const auto amount = static_cast<std::int64_t>(size);
    if (allowance == nullptr || allowance->bytesLeft.fetch_sub(amount) >= amount || size == 0 || mayOverdraw)
        return true;
    refund(allowance, size);
    return false;
}

// Null if it fails. A child must not inherit the mapping, which would keep the file locked.
void *mapPart(int descriptor, std::uint64_t offset, std::size_t size)
{
    void *mapped = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, static_cast<off_t>(offset));
    if (mapped == MAP_FAILED)
        return nullptr;
    madvise(mapped, size, MADV_DONTFORK);
    return mapped;
}

// Blocks are allocated now, as a full disk would else raise SIGBUS later. Passing the size limit raises SIGXFSZ.
int allocateBlocks(int descriptor, std::uint64_t from, std::uint64_t to)
{
    if (rlimit limit{}; getrlimit(RLIMIT_FSIZE, &limit) == 0 && to > limit.rlim_cur)
        return EFBIG;
    int error = EINTR;
    while (error == EINTR)
        error = posix_fallocate(descriptor, static_cast<off_t>(from), static_cast<off_t>(to - from));
    return error;
}

// truncate() would follow a link that has been put in the file's place.
bool cutFile(const char *path, std::uint64_t length)
{
    const int descriptor = open(path, O_RDWR | O_CLOEXEC | O_NOFOLLOW);
    if (descriptor < 0)
        return false;
    const bool isCut = ftruncate(descriptor, static_cast<off_t>(length)) == 0;
    ::close(descriptor);
    return isCut;
}

} // namespace

int RecordWriter::create(const char *path, const FileHeader &identity, Allowance *allowance) noexcept
{
    const UnseenCalls unseen;
    if (std::strlen(path) >= m_path.size())
        return ENAMETOOLONG;
    // A collector's own files are always made, as they tell what was dropped.
    if (!charge(allowance, pageSize(), identity.kind < FileKind::Program))
        return pastAllowance;
    const int descriptor = open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
    if (descriptor < 0) {
        refund(allowance, pageSize());
        return errno;
    }
    // The header's mapping keeps the lock. Where the file system has none, the recording is whole all the same.
    flock(descriptor, LOCK_EX | LOCK_NB);
    int error = allocateBlocks(descriptor, 0, sizeof(FileHeader));
    if (error == 0) {
        m_header = static_cast<FileHeader *>(mapPart(descriptor, 0, sizeof(FileHeader)));
        error = m_header != nullptr ? 0 : errno;
    }
    ::close(descriptor);
    if (error != 0) {
        unlink(path);
        refund(allowance, pageSize());
        return error;
    }
    std::memcpy(m_path.data(), path, std::strlen(path) + 1);
    m_allowance = allowance;
    m_fileSize = m_summedLength = sizeof(FileHeader);
    m_sum = 0;
    *m_header = {.version = version,
                 .kind = identity.kind,
                 .length = sizeof(FileHeader),
                 .collector = identity.collector,
                 .program = identity.program,
                 .pid = identity.pid,
                 .tid = identity.tid};
    std::atomic_thread_fence(std::memory_order_release);
    m_header->magic = magic;
    return 0;
}

void RecordWriter::close() noexcept
{
    if (!isOpen())
        return;
    const UnseenCalls unseen;
    addUpBytes();
    m_header->sum = m_sum;
    if (m_window != nullptr)
        munmap(m_window, m_windowSize);
    if (cutFile(m_path.data(), m_header->length))
        refund(m_allowance, inWholePages(m_fileSize) - inWholePages(m_header->length));
    std::atomic_ref(m_header->isClosed).store(1, std::memory_order_release);
    munmap(m_header, sizeof(FileHeader));
    forget();
}

void RecordWriter::forget() noexcept
{
    m_cursor = m_limit = m_window = nullptr;
    m_header = nullptr;
    m_windowSize = 0;
    m_time = 0;
}

void RecordWriter::halt(Halt reason, int error) noexcept
{
    m_limit = m_cursor;
    if (m_header->halt != Halt::None)
        return;
    m_header->error = error;
    m_header->halt = reason;
}

bool RecordWriter::makeRoom(std::uint64_t time, std::size_t size) noexcept
{
    if (!isOpen())
        return false;
    if (m_allowance != nullptr && m_allowance->isStopped)
        halt(Halt::Stopped);
    addUpBytes();
    size += syncSize;
    const bool fits = m_header->length + size + m_keptRoom <= m_fileSize;
    if (m_header->halt == Halt::None && !fits)
        moveWindow(size + m_keptRoom);
    if (m_header->halt != Halt::None && !(m_isEnding && fits)) {
        ++m_header->dropped;
        return false;
    }
    m_limit = m_cursor +
              std::min<std::uint64_t>(m_fileSize - m_keptRoom - m_header->length, std::max(size, bytesBetweenSyncs));
    m_time = time;
    ++m_syncCount;
    commit(put(put(std::ranges::copy(syncStart, m_cursor).out, time), checkOfTime(time)));
    return true;
}

// While they are still in the window, and in the cache.
void RecordWriter::addUpBytes() noexcept
{
    const std::uint64_t length = m_header->length;
    m_sum = std::accumulate(reinterpret_cast<const std::uint8_t *>(m_bias + m_summedLength),
                            reinterpret_cast<const std::uint8_t *>(m_bias + length), m_sum);
    m_summedLength = length;
}

// The file doubles, up to a limit, so that a thread which does little costs little.
void RecordWriter::moveWindow(std::size_t size) noexcept
{
    const UnseenCalls unseen;
    const std::uint64_t growth = std::max<std::uint64_t>(size, std::min<std::uint64_t>(m_fileSize, largestGrowth));
    const std::uint64_t end = inWholePages(m_header->length + growth);
    if (!charge(m_allowance, end - inWholePages(m_fileSize), false)) {
        halt(Halt::SizeLimit);
        return;
    }
    // A descriptor that stayed open could be closed by the program, and its number used for a file of its own.
    const int descriptor = open(m_path.data(), O_RDWR | O_CLOEXEC | O_NOFOLLOW);
    const int error = descriptor < 0 ? errno : mapWindow(descriptor, m_header->length / pageSize() * pageSize(), end);
    if (descriptor >= 0)
        ::close(descriptor);
    if (error != 0)
        halt(Halt::WriteFailed, error);
}

int RecordWriter::mapWindow(int descriptor, std::uint64_t begin, std::uint64_t end) noexcept
{
    if (const int error = allocateBlocks(descriptor, m_fileSize, end); error != 0)
        return error;
    auto *window = static_cast<std::uint8_t *>(mapPart(descriptor, begin, end - begin));
    if (window == nullptr)
        return errno;
    if (m_window != nullptr)
        munmap(m_window, m_windowSize);
    m_window = window;
    m_windowSize = end - begin;
    m_fileSize = end;
    m_bias = reinterpret_cast<std::uintptr_t>(window) - begin;
    m_cursor = window + (m_header->length - begin);
    return 0;
}

} // namespace wideshot::wsrec
