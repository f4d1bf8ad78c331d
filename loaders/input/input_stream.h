#pragma once

#include "loaders/input/raw_reader.h"
#include "model/problem.h"

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace wideshot {

class Unpacker;

constexpr ProblemKind unreadableRest{"unreadable_rest",
                                     "A file could not be read or unpacked to its end. What came before was kept."};

// A file's content, unpacked if its first bytes are those of gzip or zstd.
class InputStream
{
public:
    InputStream(const InputFile &file, Access access, const std::stop_token &stop);
    ~InputStream();
    InputStream(const InputStream &) = delete;
    InputStream &operator=(const InputStream &) = delete;

    // Fills the buffer, unless the content ends or there is a fault. Throws Cancelled.
    [[nodiscard]] std::size_t read(std::span<char> buffer);

    // Why the content ended early, if it did.
    [[nodiscard]] const std::optional<std::string> &fault() const { return m_fault; }
    [[nodiscard]] std::uint64_t positionOnDisk() const { return m_raw.position(); }

private:
    RawReader m_raw;
    std::unique_ptr<Unpacker> m_unpacker;
    std::optional<std::string> m_fault;
};

[[nodiscard]] constexpr std::size_t byteOrderMarkSize(std::string_view text)
{
    constexpr std::string_view mark = "\xEF\xBB\xBF";
    return text.starts_with(mark) ? mark.size() : 0;
}

} // namespace wideshot
