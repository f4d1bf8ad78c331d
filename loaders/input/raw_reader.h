#pragma once

#include "loaders/input/input_file.h"

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <stop_token>
#include <string>

namespace wideshot {

class Descriptor
{
public:
    // "-" is standard input. Throws ReadFault.
    explicit Descriptor(const std::filesystem::path &path);
    ~Descriptor();
    Descriptor(const Descriptor &) = delete;
    Descriptor &operator=(const Descriptor &) = delete;

    [[nodiscard]] int number() const { return m_number; }
    // Fills the buffer, unless the file ends. Throws ReadFault.
    std::size_t readAt(std::uint64_t position, std::span<char> buffer) const;

private:
    int m_number;
};

// What stays of a pipe between one reader and the next.
struct Pipe
{
    std::unique_ptr<Descriptor> descriptor;
    std::string peeked;
    bool hasEnded = false;
};

enum class Access : std::uint8_t {
    Peek, // a pipe keeps the bytes for the next reader
    Consume
};

// A file's bytes as they are on disk, from the first on.
class RawReader
{
public:
    RawReader(const InputFile &file, Access access, std::stop_token stop);

    // Fills the buffer, unless the file ends. Throws ReadFault and Cancelled.
    [[nodiscard]] std::size_t read(std::span<char> buffer);
    [[nodiscard]] std::uint64_t position() const { return m_position; }

private:
    [[nodiscard]] std::size_t readFromFile(std::span<char> buffer);
    [[nodiscard]] std::size_t readFromPipe(std::span<char> buffer);

    const InputFile &m_file;
    Access m_access;
    std::stop_token m_stop;
    std::unique_ptr<Descriptor> m_descriptor;
    std::uint64_t m_position = 0;
};

} // namespace wideshot
