#pragma once

#include "collectors/control/protocol.h"

#include <poll.h>

#include <functional>

namespace wideshot::collect {

// The first place for sockets that is this user's alone, made if need be. Empty if there is none.
[[nodiscard]] std::string makeRuntimeFolder();

// The collector's end of the control socket. It never waits for a client.
class ControlServer
{
public:
    // What it throws is the client's answer.
    using Handler = std::function<control::Message(std::string_view request, const std::string &argument)>;

    // If there can be no socket in `folder`, it is left closed.
    ControlServer(const std::string &folder, Handler handler);
    ~ControlServer() { close(); }
    ControlServer(const ControlServer &) = delete;
    ControlServer &operator=(const ControlServer &) = delete;

    [[nodiscard]] bool isOpen() const { return static_cast<bool>(m_listener); }
    // Takes no more clients.
    void close();
    // Adds what it waits for. Call serve() when any of that is ready.
    void addWaits(std::vector<pollfd> &waits) const;
    void serve();

private:
    struct Client
    {
        UniqueDescriptor socket;
        std::string request;
        std::string answer; // what is left to send
    };

    void acceptClients();
    // False when it is done with.
    [[nodiscard]] bool advance(Client &client);
    [[nodiscard]] control::Message answerTo(const control::Message &request) const;

    Handler m_handler;
    UniqueDescriptor m_folder;
    std::string m_name;
    UniqueDescriptor m_listener;
    UniqueDescriptor m_spare; // given up to turn a client away when no descriptor is left
    std::vector<Client> m_clients;
};

} // namespace wideshot::collect
