#pragma once

#include <filesystem>

namespace wideshot {

// The embedded demo run, unpacked into a private temporary folder that is removed with the object.
class DemoRun
{
public:
    // Throws std::system_error if the folder cannot be made or written.
    DemoRun();
    ~DemoRun();
    DemoRun(const DemoRun &) = delete;
    DemoRun &operator=(const DemoRun &) = delete;

    // What to open: a folder named "demo" that holds a recording.
    [[nodiscard]] std::filesystem::path path() const { return m_folder / "demo"; }

private:
    void removeFolder() const;

    std::filesystem::path m_folder;
};

} // namespace wideshot
