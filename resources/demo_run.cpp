#include "resources/demo_run.h"

#include "resources/demo_files.h"

#include <cerrno>
#include <cstdlib>
#include <fstream>
#include <system_error>

namespace wideshot {
namespace {

std::filesystem::path makePrivateFolder()
{
    const std::filesystem::path parent = std::filesystem::temp_directory_path();
    std::string folder = parent / "wideshot-XXXXXX";
    if (!mkdtemp(folder.data()))
        throw std::system_error(errno, std::generic_category(), "cannot unpack the demo run into " + parent.string());
    return folder;
}

void writeFile(const std::filesystem::path &path, std::string_view bytes)
{
    std::filesystem::create_directories(path.parent_path());
    std::ofstream file(path, std::ios::binary);
    file << bytes << std::flush;
    if (!file)
        throw std::system_error(errno, std::generic_category(), "cannot unpack the demo run as " + path.string());
}

} // namespace

DemoRun::DemoRun() : m_folder(makePrivateFolder())
{
    try {
        for (const EmbeddedFile &file : demoFiles())
            writeFile(path() / file.path, file.bytes);
    } catch (...) {
        removeFolder();
        throw;
    }
}

DemoRun::~DemoRun()
{
    removeFolder();
}

void DemoRun::removeFolder() const
{
    std::error_code ignored;
    std::filesystem::remove_all(m_folder, ignored);
}

} // namespace wideshot
