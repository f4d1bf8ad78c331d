#pragma once

#include <span>
#include <string_view>

namespace wideshot {

struct EmbeddedFile
{
    std::string_view path;
    std::string_view bytes;
};

// The files below demo/fire.wsrec. The build generates the definition from demo_files.cpp.in.
[[nodiscard]] std::span<const EmbeddedFile> demoFiles();

} // namespace wideshot
