#include "collectors/control/control_client.h"

#include "collectors/control/protocol.h"

#include <poll.h>
#include <sys/socket.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <filesystem>
#include <set>

namespace wideshot::control {

namespace {

using Deadline = std::chrono::steady_clock::time_point;

Deadline deadlineIn(Timeout timeout)
{
    return std::chrono::steady_clock::now() + timeout;
}

// One request and its answer.
class Exchange
{
public:
    Exchange(const std::filesystem::path &path, std::string_view request, std::string_view argument)
    {
        const std::string bytes = encode({std::string(request), std::string(argument)});
        m_error = bytes.size() > maxRequestSize ? EMSGSIZE : start(path, bytes);
    }

    [[nodiscard]] bool isStale() const { return m_error == ECONNREFUSED; }

    [[nodiscard]] Failure finish(Deadline deadline)
    {
        if (m_error == 0)
            m_error = receive(deadline);
        if (m_error == ETIMEDOUT || m_error == EAGAIN)
            return "the collector does not answer. If its job is suspended, resume it.";
        if (m_error == EMSGSIZE)
            return "the text is too long. Give a shorter one.";
        if (m_error == EMFILE || m_error == ENFILE)
            return "too many files are open. Raise the limit with ulimit -n.";
        if (m_answer.empty())
            return "the recording has ended.";
        return m_answer.front() == doneAnswer ? Failure() : m_answer.back();
    }

    [[nodiscard]] Failure finish(Deadline deadline, CollectorStatus &status)
    {
        if (Failure failure = finish(deadline))
            return failure;
        return readStatus(m_answer, status) ? Failure() : "the collector is of another version of Wideshot.";
    }

private:
    // This and the next give 0 or an errno value.
    int start(const std::filesystem::path &path, const std::string &bytes)
    {
        const UniqueDescriptor folder = openPrivateFolder(path.parent_path());
        if (!folder)
            return ENOENT;
        m_socket = UniqueDescriptor(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
        const sockaddr_un address = addressIn(folder, path.filename());
        if (!m_socket || connect(m_socket.get(), reinterpret_cast<const sockaddr *>(&address), sizeof address) != 0 ||
            send(m_socket.get(), bytes.data(), bytes.size(), MSG_NOSIGNAL) < 0)
            return errno;
        shutdown(m_socket.get(), SHUT_WR);
        return 0;
    }

    int receive(Deadline deadline)
    {
        std::string bytes;
        std::array<char, 16384> buffer{};
        while (true) {
            const Timeout left = std::chrono::ceil<Timeout>(deadline - std::chrono::steady_clock::now());
            pollfd wanted{.fd = m_socket.get(), .events = POLLIN};
            if (poll(&wanted, 1, static_cast<int>(std::max(left, Timeout::zero()).count())) == 0)
                return ETIMEDOUT;
            const ssize_t size = recv(m_socket.get(), buffer.data(), buffer.size(), 0);
            if (size > 0) {
                bytes.append(buffer.data(), static_cast<std::size_t>(size));
            } else if (size == 0 || (errno != EAGAIN && errno != EINTR)) {
                m_answer = decode(bytes);
                return 0;
            }
        }
    }

    UniqueDescriptor m_socket;
    int m_error = 0;
    Message m_answer;
};

std::set<std::filesystem::path> socketPaths()
{
    std::set<std::filesystem::path> paths;
    for (const std::string &folder : socketFolders()) {
        if (!openPrivateFolder(folder))
            continue;
        std::error_code gone;
        for (std::filesystem::directory_iterator entry(std::filesystem::canonical(folder, gone), gone), end;
             entry != end; entry.increment(gone)) {
            if (entry->path().extension() == socketSuffix && entry->is_socket(gone))
                paths.insert(entry->path());
        }
    }
    return paths;
}

} // namespace

std::vector<CollectorStatus> listCollectors(Timeout timeout)
{
    // All are asked before any is waited for, so that a suspended one takes no time from the rest.
    const Deadline deadline = deadlineIn(timeout);
    std::vector<std::pair<std::string, Exchange>> exchanges;
    for (const std::filesystem::path &path : socketPaths())
        exchanges.emplace_back(path, Exchange(path, statusRequest, {}));
    std::vector<CollectorStatus> collectors;
    for (auto &[path, exchange] : exchanges) {
        if (exchange.isStale())
            unlink(path.c_str());
        else if (CollectorStatus status{.socket = path}; !exchange.finish(deadline, status))
            collectors.push_back(std::move(status));
    }
    std::ranges::sort(collectors, {}, [](const CollectorStatus &one) { return std::pair(-one.startTime, one.pid); });
    return collectors;
}

Failure refresh(CollectorStatus &collector, Timeout timeout)
{
    return Exchange(collector.socket, statusRequest, {}).finish(deadlineIn(timeout), collector);
}

Failure addCounter(const CollectorStatus &collector, std::string_view name, Timeout timeout)
{
    return Exchange(collector.socket, addRequest, name).finish(deadlineIn(timeout));
}

Failure removeCounter(const CollectorStatus &collector, std::string_view name, Timeout timeout)
{
    return Exchange(collector.socket, removeRequest, name).finish(deadlineIn(timeout));
}

Failure setMark(const CollectorStatus &collector, std::string_view label, Timeout timeout)
{
    return Exchange(collector.socket, markRequest, label).finish(deadlineIn(timeout));
}

Failure stopRecording(const CollectorStatus &collector, Timeout timeout)
{
    return Exchange(collector.socket, stopRequest, {}).finish(deadlineIn(timeout));
}

} // namespace wideshot::control
