#include "collectors/collect/control_server.h"

#include "collectors/collect/system.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/socket.h>
#include <sys/stat.h>

#include <array>

namespace wideshot::collect {

namespace {

// Past this, the oldest is dropped: it is one that says nothing, or does not read.
constexpr std::size_t maxClients = 64;

bool isOwnersClient(const UniqueDescriptor &client)
{
    ucred peer{};
    socklen_t size = sizeof peer;
    return getsockopt(client.get(), SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 &&
           (peer.uid == control::fileUser() || peer.uid == geteuid());
}

} // namespace

std::string makeRuntimeFolder()
{
    for (const std::string &folder : control::socketFolders()) {
        // Root may have kept another user's variable, and a folder of root's would be in that user's way.
        struct stat parent{};
        if (stat((folder.substr(0, folder.rfind('/'))).c_str(), &parent) != 0 ||
            (parent.st_uid != control::fileUser() && (parent.st_mode & S_ISVTX) == 0))
            continue;
        mkdir(folder.c_str(), S_IRWXU);
        if (control::openPrivateFolder(folder))
            return folder;
    }
    return {};
}

ControlServer::ControlServer(const std::string &folder, Handler handler)
    : m_handler(std::move(handler)), m_folder(control::openPrivateFolder(folder))
{
    // It gets its name once it listens, as a client removes a socket that refuses.
    const std::string draft = fmt::format("{}-{:08x}", getpid(), static_cast<std::uint32_t>(randomNumber()));
    m_name = draft + std::string(control::socketSuffix);
    UniqueDescriptor listener(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
    const sockaddr_un address = control::addressIn(m_folder, draft);
    if (!m_folder || fchmod(listener.get(), S_IRUSR | S_IWUSR) != 0 ||
        bind(listener.get(), reinterpret_cast<const sockaddr *>(&address), sizeof address) != 0)
        return;
    if (listen(listener.get(), SOMAXCONN) != 0 ||
        renameat(m_folder.get(), draft.c_str(), m_folder.get(), m_name.c_str()) != 0) {
        unlinkat(m_folder.get(), draft.c_str(), 0);
        return;
    }
    m_listener = std::move(listener);
    m_spare = UniqueDescriptor(fcntl(m_folder.get(), F_DUPFD_CLOEXEC, 0));
}

void ControlServer::close()
{
    if (isOpen())
        unlinkat(m_folder.get(), m_name.c_str(), 0);
    m_listener = {};
}

void ControlServer::addWaits(std::vector<pollfd> &waits) const
{
    waits.push_back({.fd = m_listener.get(), .events = POLLIN});
    for (const Client &client : m_clients)
        waits.push_back({.fd = client.socket.get(), .events = client.answer.empty() ? short{POLLIN} : short{POLLOUT}});
}

void ControlServer::serve()
{
    acceptClients();
    for (Client &client : m_clients) {
        if (!advance(client))
            client.socket = {};
    }
    std::erase_if(m_clients, [](const Client &client) { return !client.socket; });
    if (m_clients.size() > maxClients)
        m_clients.erase(m_clients.begin(), m_clients.end() - maxClients);
}

void ControlServer::acceptClients()
{
    for (std::size_t count = 0; count < maxClients && isOpen(); ++count) {
        UniqueDescriptor client(accept4(m_listener.get(), nullptr, nullptr, SOCK_CLOEXEC | SOCK_NONBLOCK));
        if (!client && errno == EMFILE) {
            m_spare = {};
            m_spare = UniqueDescriptor(accept4(m_listener.get(), nullptr, nullptr, SOCK_CLOEXEC));
            shutdown(m_spare.get(), SHUT_RDWR);
        }
        if (!client)
            return;
        if (isOwnersClient(client))
            m_clients.push_back({.socket = std::move(client)});
    }
}

bool ControlServer::advance(Client &client)
{
    std::array<char, 4096> buffer{};
    while (client.answer.empty()) {
        const ssize_t size = recv(client.socket.get(), buffer.data(), buffer.size(), 0);
        if (size < 0)
            return errno == EAGAIN;
        client.request.append(buffer.data(), static_cast<std::size_t>(size));
        if (client.request.size() > control::maxRequestSize)
            return false;
        if (size > 0)
            continue;
        // One that gave up waiting has told its user that the request failed.
        if (pollfd state{.fd = client.socket.get()}; poll(&state, 1, 0) != 0)
            return false;
        client.answer = control::encode(answerTo(control::decode(client.request)));
    }
    const ssize_t size = send(client.socket.get(), client.answer.data(), client.answer.size(), MSG_NOSIGNAL);
    return size < 0 ? errno == EAGAIN : !client.answer.erase(0, static_cast<std::size_t>(size)).empty();
}

control::Message ControlServer::answerTo(const control::Message &request) const
{
    try {
        if (request.size() != 2)
            throw std::runtime_error("the collector does not understand the request.");
        return m_handler(request[0], request[1]);
    } catch (const std::exception &error) {
        return {std::string(control::failedAnswer), error.what()};
    }
}

} // namespace wideshot::collect
