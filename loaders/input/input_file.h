#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <stop_token>
#include <string>

namespace wideshot {

class Pipe;

// A file, a pipe or standard input ("-"). A file is open only while it is read, so there may be thousands.
class InputFile
{
public:
    static constexpr std::size_t headSize = std::size_t{64} * 1024;

    // Throws LoadError if there is no such file.
    explicit InputFile(std::filesystem::path path);

    [[nodiscard]] const std::filesystem::path &path() const { return m_path; }
    // For messages and Source::path: the path as given, or "standard input".
    [[nodiscard]] std::string name() const;
    // 0 for a pipe.
    [[nodiscard]] std::uint64_t sizeOnDisk() const { return m_size; }
    [[nodiscard]] bool isPipe() const { return m_pipe != nullptr; }

    // The first headSize bytes, unpacked and without a byte order mark. A pipe gives them again when it is read.
    // Throws LoadError if there is a fault before the first byte, and Cancelled.
    [[nodiscard]] std::string head(const std::stop_token &stop) const;

private:
    friend class RawReader;

    std::filesystem::path m_path;
    std::uint64_t m_size = 0;
    std::shared_ptr<Pipe> m_pipe;
};

} // namespace wideshot
