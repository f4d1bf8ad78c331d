#include "loaders/input/input_file.h"

#include "loaders/input/input_stream.h"

#include <sys/stat.h>

#include <cerrno>
#include <system_error>
#include <utility>

namespace wideshot {

InputFile::InputFile(std::filesystem::path path) : m_path(std::move(path))
{
    const bool isStandardInput = m_path.native() == "-";
    struct stat status{};
    if ((isStandardInput ? ::fstat(0, &status) : ::stat(m_path.c_str(), &status)) != 0)
        throw ReadFault(std::generic_category().message(errno));
    m_identity = {status.st_dev, status.st_ino};
    if (!isStandardInput && S_ISREG(status.st_mode))
        m_size = static_cast<std::uint64_t>(status.st_size);
    else
        m_pipe = std::make_shared<Pipe>();
}

std::string inputName(const std::filesystem::path &path)
{
    return path.native() == "-" ? "standard input" : path.string();
}

std::string InputFile::head(const std::stop_token &stop) const
{
    InputStream stream(*this, Access::Peek, stop);
    std::string text(headSize, '\0');
    text.resize(stream.read(text));
    if (const auto &fault = stream.fault(); fault && text.empty())
        throw ReadFault(*fault);
    return text.erase(0, byteOrderMarkSize(text));
}

std::string InputFile::headIfReadable(const std::stop_token &stop) const
{
    try {
        return head(stop);
    } catch (const ReadFault &) {
        return {};
    }
}

} // namespace wideshot
