#pragma once

#include "app/commands/saved_view/saved_view.h"

#include <functional>

class QString;

namespace wideshot {

// Under $XDG_STATE_HOME; empty for a user without a home.
[[nodiscard]] std::filesystem::path userStateFolder();

// What the window remembers of one run, as two saved views: where the user was, and what the user wrote. Only those of
// the first kind are ever pruned. All of this waits for the disk, so none of it is for the GUI thread.
class RunMemory
{
public:
    // Without a folder, it remembers nothing.
    RunMemory() = default;
    RunMemory(const std::filesystem::path &folder, const std::string &identity);

    // Both wait for the writes that are queued.
    // Nothing if there is none, or it cannot be read.
    [[nodiscard]] std::optional<SavedView> readPlace() const;
    // Throws LoadError.
    [[nodiscard]] SavedView readAnnotations() const;

    // These throw OutputError.
    void writePlace(const SavedView &view) const;
    void forgetPlace() const;
    // `base` is what this tab read or wrote last. What another has added since is kept.
    void writeAnnotations(SavedView view, const Annotations &base) const;

private:
    std::filesystem::path m_place;
    std::filesystem::path m_annotations;
};

// For the GUI thread. Writes are done in turn, also those that are still queued as the program ends. If one throws,
// its message goes to standard error, and to `failed` on the GUI thread.
void queueWrite(std::function<void()> write, std::function<void(const QString &)> failed);

} // namespace wideshot
