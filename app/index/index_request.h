#pragma once

#include "model/build/trace_builder.h"

#include <filesystem>
#include <optional>
#include <string>
#include <variant>
#include <vector>

namespace wideshot {

struct IndexRequest
{
    std::vector<std::filesystem::path> paths;
    std::filesystem::path output;
    Clocks clocks = Clocks::Aligned;
    std::optional<int> threads;
    std::optional<std::size_t> memory; // in bytes
    bool printsStatistics = false;
};

[[nodiscard]] std::string_view indexHelpText();

// The request, or else the help or the version. Throws UsageError.
[[nodiscard]] std::variant<IndexRequest, std::string> parseIndexCommandLine(int argc, char **argv);

} // namespace wideshot
