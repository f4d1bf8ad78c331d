#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <stdexcept>
#include <stop_token>
#include <string>
#include <utility>

namespace wideshot {

struct Pipe;

// Reading cannot go on. The text is the cause, in a few words.
struct ReadFault : std::runtime_error
{
    using std::runtime_error::runtime_error;
};

// For messages and Source::path: the path as given, or "standard input".
[[nodiscard]] std::string inputName(const std::filesystem::path &path);

// A file, a pipe or standard input ("-"). A file is open only while it is read, so there may be thousands.
class InputFile
{
public:
    static constexpr std::size_t headSize = std::size_t{64} * 1024;

    // Throws ReadFault if there is no such file.
    explicit InputFile(std::filesystem::path path);

    [[nodiscard]] const std::filesystem::path &path() const { return m_path; }
    [[nodiscard]] std::string name() const { return inputName(m_path); }
    // 0 for a pipe.
    [[nodiscard]] std::uint64_t sizeOnDisk() const { return m_size; }
    [[nodiscard]] bool isPipe() const { return m_pipe != nullptr; }
    // The same for every path that leads to one file.
    [[nodiscard]] std::pair<std::uint64_t, std::uint64_t> identity() const { return m_identity; }

    // The first headSize bytes, unpacked and without a byte order mark. A pipe gives them again when it is read.
    // Throws ReadFault if there is one before the first byte, and Cancelled.
    [[nodiscard]] std::string head(const std::stop_token &stop) const;
    // Empty in case of a fault.
    [[nodiscard]] std::string headIfReadable(const std::stop_token &stop) const;

private:
    friend class RawReader;

    std::filesystem::path m_path;
    std::uint64_t m_size = 0;
    std::pair<std::uint64_t, std::uint64_t> m_identity;
    std::shared_ptr<Pipe> m_pipe;
};

} // namespace wideshot
