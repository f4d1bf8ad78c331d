#pragma once

#include "app/saved_view/run_memory.h"
#include "app/window/run_window.h"

#include <absl/functional/function_ref.h>

namespace wideshot {

struct ViewState;

// Tells a run from another at the same path. Copying or touching its files, other clocks and a recording's growth
// leave it alone.
[[nodiscard]] std::string fingerprintOf(const Trace &trace);

// If a saved view is among the paths, reads it and completes the request from it. Throws LoadError and UsageError.
void takeView(WindowRequest &request);

// How a run is to open: as its request or its saved view says, or else where the user left it; and with what the user
// has written about it. Made on the worker that loads the run.
class Opening
{
public:
    // What the tab's ViewKeeper goes on with.
    struct Outcome
    {
        RunMemory memory;
        std::string fingerprint;
        bool isAgain = false;   // then only the fingerprint counts
        Annotations remembered; // as they were read
        std::optional<SavedPlace> place;
        std::vector<std::string> remarks;
        std::string fault;
    };

    // A run that is read again keeps its place by itself.
    Opening(std::filesystem::path stateFolder, WindowRequest request, bool isAgain);

    // With the clocks, shifts and rules that are remembered.
    [[nodiscard]] const WindowRequest &request() const { return m_request; }
    [[nodiscard]] bool hasGraphsToKeep() const;
    [[nodiscard]] const Outcome &outcome() const { return m_outcome; }

    // Has the run loaded: twice, if the clocks or shifts that are remembered prove to be for files that have changed.
    void open(absl::FunctionRef<std::shared_ptr<const Trace>(const WindowRequest &)> load);
    // In place of open(), for a run that has been loaded by other means.
    void meet(const Trace &trace);
    void arrange(ViewState &state);

private:
    void recallAnnotations();

    std::filesystem::path m_stateFolder;
    WindowRequest m_request;
    bool m_isPiped = false;
    std::optional<SavedView> m_left; // where the user was
    SavedView m_written;
    Outcome m_outcome;
};

} // namespace wideshot
