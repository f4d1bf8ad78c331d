// SPDX-License-Identifier: MIT
#pragma once

#include "collectors/recording/layout.h"

#include <atomic>
#include <climits>
#include <cstring>
#include <limits>
#include <string_view>
#include <type_traits>
#include <utility>

namespace wideshot::wsrec {

// What a collector lets its writers do. They may share it from several processes.
struct Allowance
{
    // Files are charged by the page, as even the smallest takes a block of the disk.
    std::atomic<std::int64_t> bytesLeft = std::numeric_limits<std::int64_t>::max();
    std::atomic<bool> isStopped = false;
};

// Appends to one file of a recording through mapped windows, so that what it has written outlives the process.
// It never throws, allocates, keeps a descriptor, raises a signal or changes errno: once it cannot write, it counts.
// For one thread at a time. A forked child has none of its mappings, and must call forget().
class RecordWriter
{
public:
    constexpr RecordWriter() = default;
    RecordWriter(const RecordWriter &) = delete;
    RecordWriter &operator=(const RecordWriter &) = delete;

    static constexpr int pastAllowance = -1;

    // Makes a new file, for its owner alone, at an absolute path. Gives 0, an errno value or pastAllowance.
    // Of `identity`, the kind and the ids are used. `allowance` may be null.
    [[nodiscard]] int create(const char *path, const FileHeader &identity, Allowance *allowance) noexcept;
    // Cuts the file to its length, and marks it as ended in good order.
    void close() noexcept;
    void forget() noexcept;
    // Holds room back from the first record on, and gives it to the last ones, which are written even after a halt.
    void keepRoomForEnd(std::uint32_t size) { m_keptRoom = size; }
    void beginEnd() { m_isEnding = std::exchange(m_keptRoom, 0) > 0; }

    [[nodiscard]] bool isOpen() const { return m_header != nullptr; }
    // These need it open.
    [[nodiscard]] const FileHeader &header() const { return *m_header; }
    void halt(Halt reason, int error = 0) noexcept;
    // Of the latest record.
    [[nodiscard]] std::uint64_t time() const { return m_time; }
    // Changes with each Sync record, after which a Kernel file must name its lane again.
    [[nodiscard]] std::uint32_t syncCount() const { return m_syncCount; }
    // Moves with each record.
    [[nodiscard]] const std::uint8_t *cursor() const { return m_cursor; }
    // Puts a Sync before the next record, as is needed after a jump out of the writing of one.
    void resync()
    {
        m_limit = m_cursor;
        if (m_window != nullptr)
            commit(m_cursor);
    }
    // Afterwards, records of `size` bytes in all whose times ascend from `time`, by at most maxStep each, follow
    // without a Sync between them.
    bool reserve(std::uint64_t time, std::size_t size) noexcept
    {
        return (time - m_time <= maxStep && m_limit - m_cursor >= static_cast<std::ptrdiff_t>(size)) ||
               makeRoom(time, size);
    }

    // A time may lie before the last, at the cost of a Sync record.
    [[gnu::always_inline]] void enter(std::uint64_t time, std::uint32_t name) noexcept
    {
        if (reserve(time, 2 * maxNumberSize)) [[likely]]
            commit(put(start(time, Form::Enter), name));
    }

    [[gnu::always_inline]] void leave(std::uint64_t time) noexcept
    {
        if (reserve(time, maxNumberSize)) [[likely]]
            commit(start(time, Form::Leave));
    }

    // The fields are integers, enumerators and texts, as layout.h lists them.
    template <Record Type, typename... Fields>
    [[gnu::always_inline]] void write(std::uint64_t time, const Fields &...fields) noexcept
    {
        static_assert(sizeof...(fields) == shapeOf(Type).numbers + shapeOf(Type).texts);
        static_assert((int{isText<Fields>} + ...) == shapeOf(Type).texts);
        if (!reserve(time, maxNumberSize + 1 + (roomFor(fields) + ...))) [[unlikely]]
            return;
        std::uint8_t *cursor = put(start(time, Form::Other), Type);
        ((cursor = put(cursor, fields)), ...);
        commit(cursor);
    }

private:
    template <typename Field>
    static constexpr bool isText = std::is_convertible_v<const Field &, std::string_view>;

    static std::string_view cut(std::string_view text)
    {
        return {text.data(), text.size() < maxTextSize ? text.size() : maxTextSize};
    }

    template <typename Field>
    static std::size_t roomFor(const Field &field)
    {
        if constexpr (isText<Field>)
            return maxNumberSize + cut(field).size();
        else
            return maxNumberSize;
    }

    template <typename Field>
    [[gnu::always_inline]] static std::uint8_t *put(std::uint8_t *cursor, const Field &field)
    {
        if constexpr (isText<Field>) {
            const std::string_view text = cut(field);
            cursor = put(cursor, text.size());
            return cursor + text.copy(reinterpret_cast<char *>(cursor), text.size());
        } else {
            auto number = static_cast<std::uint64_t>(field);
            for (; number >= 0x80; number >>= 7)
                *cursor++ = static_cast<std::uint8_t>(number | 0x80);
            *cursor = static_cast<std::uint8_t>(number);
            return cursor + 1;
        }
    }

    [[gnu::always_inline]] std::uint8_t *start(std::uint64_t time, Form form)
    {
        const std::uint64_t step = time - m_time;
        m_time = time;
        return put(m_cursor, (step << formBits) | static_cast<std::uint64_t>(form));
    }

    [[gnu::always_inline]] void commit(std::uint8_t *end)
    {
        m_cursor = end;
        std::atomic_ref(m_header->length)
            .store(reinterpret_cast<std::uintptr_t>(end) - m_bias, std::memory_order_release);
    }

    // The probe's modules call it too.
    [[gnu::visibility("default")]] bool makeRoom(std::uint64_t time, std::size_t size) noexcept;
    void addUpBytes() noexcept;
    void moveWindow(std::size_t size) noexcept;
    [[nodiscard]] int mapWindow(int descriptor, std::uint64_t begin, std::uint64_t end) noexcept;

    std::uint8_t *m_cursor = nullptr;
    std::uint8_t *m_limit = nullptr; // where the next Sync is due
    std::uint64_t m_time = 0;
    FileHeader *m_header = nullptr;
    std::uintptr_t m_bias = 0; // an address in the window, less its place in the file
    std::uint8_t *m_window = nullptr;
    std::size_t m_windowSize = 0;
    std::uint64_t m_fileSize = 0;
    std::uint32_t m_syncCount = 0;
    std::uint32_t m_sum = 0;
    std::uint64_t m_summedLength = 0;
    std::uint32_t m_keptRoom = 0;
    bool m_isEnding = false;
    Allowance *m_allowance = nullptr;
    std::array<char, PATH_MAX> m_path{};
};

} // namespace wideshot::wsrec
