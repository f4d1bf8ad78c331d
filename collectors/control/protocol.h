#pragma once

#include "collectors/control/control_client.h"
#include "collectors/control/descriptor.h"

#include <sys/un.h>

// A client connects to a collector's stream socket, sends one message and shuts its side down. The collector answers
// with one message and closes. A message is a list of texts, each ended by a zero byte, and then a line feed.
namespace wideshot::control {

using Message = std::vector<std::string>;

// The first text of a request. One argument follows, which may be empty.
constexpr std::string_view statusRequest = "status";
constexpr std::string_view addRequest = "add";
constexpr std::string_view removeRequest = "remove";
constexpr std::string_view markRequest = "mark";
constexpr std::string_view stopRequest = "stop";

// The first text of an answer. The status, or the reason, follows.
constexpr std::string_view doneAnswer = "done";
constexpr std::string_view failedAnswer = "failed";

constexpr std::size_t maxRequestSize = 65536;
constexpr std::string_view socketSuffix = ".socket";

[[nodiscard]] std::string encode(const Message &message);
// Empty unless the bytes are one whole message.
[[nodiscard]] Message decode(std::string_view bytes);

[[nodiscard]] Message answerWith(const CollectorStatus &status);
[[nodiscard]] bool readStatus(const Message &answer, CollectorStatus &status);

// The user as whom this thread opens files. In a collector under sudo, that is the caller.
[[nodiscard]] uid_t fileUser();
// Where that user's sockets may be, the best place first.
[[nodiscard]] std::vector<std::string> socketFolders();
// None unless it is a folder of that user's that no other may enter.
[[nodiscard]] UniqueDescriptor openPrivateFolder(const std::string &path);
// Through the descriptor, as a folder's path may be longer than an address can be.
[[nodiscard]] sockaddr_un addressIn(const UniqueDescriptor &folder, const std::string &name);

} // namespace wideshot::control
