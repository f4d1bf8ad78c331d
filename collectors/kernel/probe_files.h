#pragma once

#include "collectors/recording/target.h"

#include <string>
#include <vector>

namespace wideshot::tracing {

// Finds the FILE of `--probe FILE:function`.
class ProbeFiles
{
public:
    // `program` is a Command's path.
    ProbeFiles(const Target &target, const std::string &program);

    // A path is taken as it is. A bare name is looked for among the files of the process, here, beside the program,
    // where libraries are, and in PATH. `libc` stands for `libc.so.6`. Empty if there is none.
    [[nodiscard]] std::string find(const std::string &name) const;
    // Empty for a Host.
    [[nodiscard]] const std::string &program() const { return m_program; }

private:
    std::string m_program;
    std::vector<std::string> m_files;
    std::vector<std::string> m_folders;
};

} // namespace wideshot::tracing
