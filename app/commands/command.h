#pragma once

#include "app/commands/part.h"

#include <functional>
#include <span>
#include <string_view>

namespace wideshot {

class Options;
class Table;

// What a command prints.
struct Rows
{
    std::shared_ptr<const Table> table;
    std::string noun;       // for "No messages in the run."
    std::string treeWeight; // of a tree: the key by which text chooses its costliest rows
    std::string text;       // if there is any, it stands in for the table as text
    std::string heading;    // comes before the table as text
};

// A command is one of these, in the list in command.cpp. It has either `rows` or `run`.
struct Command
{
    std::string_view name; // empty for the window
    std::string_view summary;
    std::string_view examples;
    std::string_view arguments = "PATH..."; // empty if it reads no run

    // Its own. Those that choose a part of the run, and how it is read, are added to every command.
    void (*addOptions)(Options &, Request &) = nullptr;
    // The table of one run. Such a command also gets Options::addTableOutput(), and all else is done for it.
    Rows (*rows)(const Request &, const Part &) = nullptr;
    // Gives the exit status. See run_input.h and print_table.h.
    int (*run)(const Request &) = nullptr;

    // Whether it can say anything about a run; null if always. If not, the user is told that the run has no `subject`.
    bool (*applies)(const Trace &) = nullptr;
    std::string_view subject;
    bool printsUnknown = false; // where it does not apply, its rows are still printed, with unknown cells
};

// The window first.
[[nodiscard]] std::span<const Command> commands();

[[nodiscard]] Command windowCommand();
[[nodiscard]] Command infoCommand();
[[nodiscard]] Command diagnoseCommand();
[[nodiscard]] Command profileCommand();
[[nodiscard]] Command breakdownCommand();
[[nodiscard]] Command waitsCommand();
[[nodiscard]] Command criticalPathCommand();
[[nodiscard]] Command collectivesCommand();
[[nodiscard]] Command stepsCommand();
[[nodiscard]] Command kernelCommand();
[[nodiscard]] Command eventsCommand();
[[nodiscard]] Command countersCommand();
[[nodiscard]] Command messagesCommand();
[[nodiscard]] Command compareCommand();
[[nodiscard]] Command reportCommand();
[[nodiscard]] Command renderCommand();
[[nodiscard]] Command convertCommand();
[[nodiscard]] Command recordCommand();
[[nodiscard]] Command attachCommand();
[[nodiscard]] Command listCountersCommand();
[[nodiscard]] Command clearCacheCommand();

} // namespace wideshot
