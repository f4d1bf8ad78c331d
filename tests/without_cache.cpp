#include <cstdlib>
#include <filesystem>
#include <random>

namespace {

// In every test program, however it is started, so that no command that it runs touches the user's cache.
[[gnu::constructor]] void turnCacheOff()
{
    ::setenv("WIDESHOT_CACHE_SIZE", "0", 1);
}

// Nor does a window that it starts find or leave any notes but the program's own.
const struct OwnState
{
    OwnState()
    {
        std::error_code none;
        folder =
            std::filesystem::temp_directory_path(none) / ("wideshot-state-" + std::to_string(std::random_device()()));
        ::setenv("XDG_STATE_HOME", folder.c_str(), 1);
    }
    ~OwnState()
    {
        std::error_code none;
        std::filesystem::remove_all(folder, none);
    }

    std::filesystem::path folder;
} ownState;

} // namespace
