#include "loaders/input/raw_reader.h"

#include "model/progress.h"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>
#include <utility>

namespace wideshot {
namespace {

[[noreturn]] void throwSystemFault()
{
    throw ReadFault(std::generic_category().message(errno));
}

// Calls again for as long as a signal interrupts, or a pipe has nothing after all.
template <typename Read>
std::size_t retrying(Read read)
{
    for (;;) {
        if (const ssize_t count = read(); count >= 0)
            return static_cast<std::size_t>(count);
        if (errno != EINTR && errno != EAGAIN)
            throwSystemFault();
    }
}

void waitForInput(int descriptor, const std::stop_token &stop)
{
    constexpr int millisecondsBetweenChecks = 20;
    pollfd request{.fd = descriptor, .events = POLLIN, .revents = 0};
    while (::poll(&request, 1, millisecondsBetweenChecks) <= 0)
        throwIfStopped(stop);
}

} // namespace

// Without O_NONBLOCK, opening a named pipe would wait for its writer and could not be cancelled.
Descriptor::Descriptor(const std::filesystem::path &path)
    : m_number(path.native() == "-" ? ::fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                    : ::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK))
{
    if (m_number < 0)
        throwSystemFault();
}

Descriptor::~Descriptor()
{
    ::close(m_number);
}

std::size_t Descriptor::readAt(std::uint64_t position, std::span<char> buffer) const
{
    std::size_t filled = 0;
    for (std::size_t count = 1; count > 0 && filled < buffer.size(); filled += count) {
        const std::span<char> rest = buffer.subspan(filled);
        count = retrying(
            [&] { return ::pread(m_number, rest.data(), rest.size(), static_cast<off_t>(position + filled)); });
    }
    return filled;
}

RawReader::RawReader(const InputFile &file, Access access, std::stop_token stop)
    : m_file(file), m_access(access), m_stop(std::move(stop))
{
}

std::size_t RawReader::read(std::span<char> buffer)
{
    std::size_t filled = 0;
    while (filled < buffer.size()) {
        throwIfStopped(m_stop);
        const std::span<char> rest = buffer.subspan(filled);
        const std::size_t count = m_file.isPipe() ? readFromPipe(rest) : readFromFile(rest);
        if (count == 0)
            break;
        filled += count;
        m_position += count;
    }
    return filled;
}

std::size_t RawReader::readFromFile(std::span<char> buffer)
{
    if (!m_descriptor)
        m_descriptor = std::make_unique<Descriptor>(m_file.path());
    return m_descriptor->readAt(m_position, buffer);
}

std::size_t RawReader::readFromPipe(std::span<char> buffer)
{
    Pipe &pipe = *m_file.m_pipe;
    if (m_position < pipe.peeked.size())
        return pipe.peeked.copy(buffer.data(), buffer.size(), m_position);
    if (pipe.hasEnded)
        return 0;
    if (!pipe.descriptor)
        pipe.descriptor = std::make_unique<Descriptor>(m_file.path());
    const std::size_t count = retrying([&] {
        waitForInput(pipe.descriptor->number(), m_stop);
        return ::read(pipe.descriptor->number(), buffer.data(), buffer.size());
    });
    pipe.hasEnded = count == 0;
    if (m_access == Access::Peek)
        pipe.peeked.append(buffer.data(), count);
    return count;
}

} // namespace wideshot
