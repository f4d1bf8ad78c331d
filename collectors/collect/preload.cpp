#include "collectors/collect/preload.h"

#include "collectors/collect/program_file.h"
#include "collectors/collect/system.h"
#include "collectors/probe/probe_settings.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <filesystem>

namespace wideshot::collect {

namespace {

// LD_PRELOAD has no way to quote these.
bool fitsPreloadList(const std::string &path)
{
    return path.find_first_of(" :$") == std::string::npos;
}

// The link stays, for processes that start after the collector has ended.
std::string libraryThroughLink(const std::filesystem::path &library, const std::string &runtimeFolder)
{
    const std::string link = runtimeFolder + "/lib-" + digestOf(library);
    if (runtimeFolder.empty() || !fitsPreloadList(link) ||
        (symlink(library.parent_path().c_str(), link.c_str()) != 0 && errno != EEXIST))
        return {};
    return link / library.filename();
}

std::string joinedByColon(const std::string &first, const std::string &second)
{
    return first + (first.empty() || second.empty() ? "" : ":") + second;
}

} // namespace

std::string lackOfStates(const std::string &cause, const std::string &remedy)
{
    return fmt::format("MPI, OpenMP, functions and regions are not recorded, as {}. {}.", cause, remedy);
}

Preload Preload::forProgram(const std::string &program, const std::string &runtimeFolder)
{
    const std::filesystem::path library =
        std::filesystem::read_symlink("/proc/self/exe").parent_path().parent_path() / "lib" / probe::libraryName;
    if (faccessat(AT_FDCWD, library.c_str(), R_OK, AT_EACCESS) != 0) {
        return {.omission = lackOfStates(fmt::format("{} cannot be read ({})", library.string(), std::strerror(errno)),
                                         "Keep lib/ beside bin/, where the program's user can read it")};
    }
    Preload preload{.library =
                        fitsPreloadList(library) ? library.string() : libraryThroughLink(library, runtimeFolder)};
    const ProgramKind kind = kindOfProgram(program);
    if (preload.library.empty()) {
        preload.omission = lackOfStates(fmt::format("LD_PRELOAD cannot name {}", library.string()),
                                        "Move Wideshot to a path without spaces or colons");
    } else if (kind == ProgramKind::Static) {
        preload.omission = lackOfStates(program + " is statically linked", "Link it dynamically, or use --sample");
    } else if (kind == ProgramKind::OtherWidth) {
        preload = {.omission = lackOfStates(program + " is a 32-bit program", "Build it for 64 bits")};
    } else if (kind == ProgramKind::Privileged) {
        preload.omission = fmt::format("little of {} is recorded, as it is setuid or setgid and the kernel shields it. "
                                       "Record it as its owner.",
                                       program);
    }
    return preload;
}

std::vector<std::string> Preload::variables(const std::string &settingsPath) const
{
    if (library.empty() || settingsPath.empty())
        return {};
    // The user's own libraries come first, as they would alone. The probe of a collector around this one gives way.
    std::string libraries;
    const std::string inherited = variable("LD_PRELOAD");
    for (std::size_t begin = 0, end = 0; begin < inherited.size(); begin = end + 1) {
        end = std::min(inherited.find_first_of(" :", begin), inherited.size());
        if (const std::filesystem::path one = inherited.substr(begin, end - begin);
            one.filename() != probe::libraryName)
            libraries = joinedByColon(libraries, one);
    }
    // AddressSanitizer ends a program in which its library is not the first.
    return {"LD_PRELOAD=" + joinedByColon(libraries, library),
            "ASAN_OPTIONS=" + joinedByColon("verify_asan_link_order=0", variable("ASAN_OPTIONS")),
            fmt::format("{}={}", probe::settingsVariable, settingsPath)};
}

} // namespace wideshot::collect
