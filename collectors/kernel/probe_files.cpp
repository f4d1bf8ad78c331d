#include "collectors/kernel/probe_files.h"

#include "collectors/kernel/address_space.h"

#include <dlfcn.h>
#include <fmt/format.h>

#include <filesystem>
#include <sstream>

namespace wideshot::tracing {

namespace {

// LD_LIBRARY_PATH and the system's.
std::vector<std::string> foldersOfDynamicLinker()
{
    void *self = dlopen(nullptr, RTLD_LAZY);
    Dl_serinfo sizes{};
    if (dlinfo(self, RTLD_DI_SERINFOSIZE, &sizes) != 0)
        return {};
    std::vector<Dl_serinfo> room(sizes.dls_size / sizeof(Dl_serinfo) + 1, sizes);
    std::vector<std::string> folders;
    if (dlinfo(self, RTLD_DI_SERINFO, room.data()) == 0) {
        const Dl_serpath *paths = room.front().dls_serpath;
        for (unsigned index = 0; index < sizes.dls_cnt; ++index)
            folders.emplace_back(paths[index].dls_name);
    }
    return folders;
}

bool isFileCalled(const std::filesystem::path &path, const std::string &name)
{
    const std::string own = path.filename();
    std::error_code error;
    return (own == name || own.starts_with(name + ".so.") ||
            (name.find(".so") != std::string::npos && own.starts_with(name + '.'))) &&
           is_regular_file(path, error);
}

} // namespace

ProbeFiles::ProbeFiles(const Target &target, const std::string &program)
    : m_program(target.kind == Target::Kind::Process ? fmt::format("/proc/{}/exe", target.pid) : program),
      m_files{program}, m_folders{".", std::filesystem::path(program).parent_path()}
{
    if (target.kind == Target::Kind::Process) {
        AddressSpace space;
        space.read(target.pid);
        for (const auto &[end, mapping] : space.mappings())
            m_files.push_back(fmt::format("/proc/{}/root{}", target.pid, mapping.path));
    }
    for (const std::string &folder : foldersOfDynamicLinker())
        m_folders.push_back(folder);
    m_folders.emplace_back("/usr/local/lib");
    const char *commands = std::getenv("PATH");
    std::istringstream list(commands != nullptr ? commands : "");
    for (std::string folder; std::getline(list, folder, ':');)
        m_folders.push_back(folder);
}

std::string ProbeFiles::find(const std::string &name) const
{
    std::error_code error;
    if (name.find('/') != std::string::npos)
        return std::filesystem::is_regular_file(name, error) ? name : "";
    for (const std::string &file : m_files) {
        if (isFileCalled(file, name))
            return file;
    }
    for (const std::filesystem::path folder : m_folders) {
        if (isFileCalled(folder / name, name))
            return folder / name;
        for (std::filesystem::directory_iterator entry(folder, error), end; entry != end; entry.increment(error)) {
            if (isFileCalled(entry->path(), name))
                return entry->path();
        }
    }
    return {};
}

} // namespace wideshot::tracing
