#include "loaders/input/input_file.h"

#include "loaders/input/input_stream.h"

#include <system_error>
#include <utility>

namespace wideshot {

InputFile::InputFile(std::filesystem::path path) : m_path(std::move(path))
{
    std::error_code error;
    if (m_path != "-" && std::filesystem::is_regular_file(m_path, error))
        m_size = std::filesystem::file_size(m_path, error);
    else
        m_pipe = std::make_shared<Pipe>();
    if (error)
        throw ReadFault(error.message());
}

std::string inputName(const std::filesystem::path &path)
{
    return path == "-" ? "standard input" : path.string();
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

} // namespace wideshot
