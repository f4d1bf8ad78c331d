#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace wideshot::collect {

// One line on standard error, in one piece, with nothing in it that a terminal would obey.
void tell(std::string_view message);

// "1.5 MiB".
[[nodiscard]] std::string sizeText(std::uint64_t bytes);
// "1 record", "12 records".
[[nodiscard]] std::string countText(std::uint64_t count, std::string_view noun, std::string_view ending = "s");
// For an errno value.
[[nodiscard]] std::string remedyForWriting(int error);
// As a shell would take them.
[[nodiscard]] std::string shellText(const std::vector<std::string> &words);

} // namespace wideshot::collect
