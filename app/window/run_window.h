#pragma once

#include "loaders/cache/run_cache.h"
#include "model/build/trace_builder.h"
#include "model/trace.h"
#include "model/user_rules.h"

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

namespace wideshot {

class LaunchedProgram;
struct SavedView;

// A run to open, and what to show of it first. With no paths and no demo, the window shows its start page.
struct WindowRequest
{
    std::vector<std::filesystem::path> paths; // together one run
    bool isDemo = false;
    Clocks clocks = Clocks::Aligned;
    std::vector<SourceShift> shifts;
    UserRules rules;
    // The range and lanes to show; all if there is no function. Called on a worker once the run is loaded. If it
    // throws, the window shows the whole run and the exception's message.
    std::function<Scope(const Trace &)> scope;
    std::string namePattern;                        // goes into the find box
    bool choosesRecording = false;                  // instead of paths: the window lists the recordings under way
    std::shared_ptr<const LaunchedProgram> program; // one that is to record into the one path
    std::shared_ptr<const SavedView> view;          // whose clocks, shifts and rules are among those above
    bool choosesClocks = false;

    [[nodiscard]] Alignment alignment() const { return {clocks, shifts}; }
};

// Makes the QApplication, shows the window and returns the exit status once it is closed.
int runWindow(int &argc, char **argv, WindowRequest request, const RunCache &cache,
              const std::filesystem::path &stateFolder);

} // namespace wideshot
