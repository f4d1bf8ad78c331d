#pragma once

#include "collectors/collect/options.h"
#include "collectors/control/descriptor.h"
#include "collectors/probe/probe_settings.h"

#include <filesystem>

namespace wideshot::collect {

// False if it had to be cut.
template <std::size_t Size>
bool setText(std::array<char, Size> &field, const std::string &text)
{
    return text.copy(field.data(), Size - 1) == text.size();
}

// What the options ask of the probe. Throws RecordError.
[[nodiscard]] std::unique_ptr<probe::Settings> probeSettingsFor(const Options &options);

// The probe's settings, in a file that the program's processes map too.
class SharedSettings
{
public:
    explicit SharedSettings(std::unique_ptr<probe::Settings> settings) : m_unshared(std::move(settings)) {}
    ~SharedSettings();
    SharedSettings(const SharedSettings &) = delete;
    SharedSettings &operator=(const SharedSettings &) = delete;

    // Moves them to a new file, so take no reference before. Gives 0 or an errno value.
    [[nodiscard]] int share(const std::filesystem::path &folder);
    // Processes that start afterwards are not recorded.
    void withdraw();
    // Empty unless they are shared.
    [[nodiscard]] const std::string &path() const { return m_path; }
    [[nodiscard]] probe::Settings *operator->() const { return m_shared != nullptr ? m_shared : m_unshared.get(); }

private:
    std::unique_ptr<probe::Settings> m_unshared;
    probe::Settings *m_shared = nullptr;
    std::string m_path;
    UniqueDescriptor m_folder;
};

} // namespace wideshot::collect
