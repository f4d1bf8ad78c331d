#pragma once

#include "loaders/input/input_stream.h"
#include "model/progress.h"

#include <cstdint>
#include <string>
#include <string_view>

namespace wideshot::dvm {

// Bytes that are read once, from front to back. Long runs of zeros need not be written anywhere to be skipped.
class ByteStream
{
public:
    ByteStream() = default;
    virtual ~ByteStream() = default;
    ByteStream(const ByteStream &) = delete;
    ByteStream &operator=(const ByteStream &) = delete;

    // At least `count` bytes, unless the stream ends. They are valid until the next peek() or skip().
    [[nodiscard]] std::string_view peek(std::size_t count);
    // False if the stream ends before.
    bool skip(std::uint64_t count);
    [[nodiscard]] std::uint64_t position() const { return m_position; }

protected:
    struct Piece
    {
        std::string_view bytes;
        std::uint64_t zeros = 0; // after them
    };

    // Small enough to stay in the processor's cache.
    static constexpr std::size_t pieceSize = std::size_t{256} * 1024;

    // Without bytes at the end. They are valid until the next call.
    virtual Piece nextPiece() = 0;

private:
    Piece m_rest;
    std::string m_joined; // holds the rest where it came in several pieces
    std::uint64_t m_position = 0;
};

// A file's content, unpacked from gzip or zstd.
class FileBytes final : public ByteStream
{
public:
    // Advances `progress` by the bytes on disk.
    FileBytes(const InputFile &file, Progress &progress, const std::stop_token &stop);

    // Why the content ended early, if it did.
    [[nodiscard]] const std::optional<std::string> &fault() const { return m_input.fault(); }

private:
    Piece nextPiece() override;

    InputStream m_input;
    Progress &m_progress;
    std::stop_token m_stop;
    std::unique_ptr<char[]> m_piece;
};

} // namespace wideshot::dvm
