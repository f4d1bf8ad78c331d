#pragma once

#include <sys/types.h>

#include <cstdint>
#include <string>
#include <vector>

// What several parts of the collector ask of the system.
namespace wideshot::collect {

// Empty if it cannot be read.
[[nodiscard]] std::string contentOf(const std::string &path);
[[nodiscard]] std::vector<std::string> commandLineOf(pid_t process);
// Empty if it is not set.
[[nodiscard]] std::string variable(const char *name);

[[nodiscard]] std::string hostName();
// As the Host record has it: what tells its monotonic clock from others, a space, and its network namespace.
[[nodiscard]] std::string hostIdentity();
[[nodiscard]] std::uint64_t randomNumber();
// Sixteen digits that stand for the text, on any host.
[[nodiscard]] std::string digestOf(const std::string &text);

// Puts /dev/null in place of standard descriptors that are closed, so that no file gets their numbers. A program that
// is started finds them closed.
void fillStandardDescriptors();
// Lets go of the input, the output and all descriptors that a program would inherit, but for standard error. Their
// other ends then see them closed as soon as the program closes them.
void dropInheritedDescriptors();

} // namespace wideshot::collect
