#include "app/commands/command.h"

#include "app/commands/known_counters.h"
#include "app/commands/options.h"
#include "app/commands/print_table.h"
#include "collectors/control/descriptor.h"
#include "model/pattern.h"
#include "model/text.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <spawn.h>
#include <sys/wait.h>

#include <algorithm>
#include <array>

namespace wideshot {
namespace {

// In letters.
constexpr std::size_t roomForAvailable = 160;
constexpr std::size_t roomForUnavailable = 25;
constexpr std::size_t longestBriefDescription = 50;

// The collector makes the list, so that the viewer needs none of its libraries.
std::string listingOfCollector()
{
    std::string program = std::filesystem::read_symlink("/proc/self/exe").replace_filename("wideshot-collect");
    std::string option = "--list-counters";
    std::array<int, 2> ends{};
    if (pipe2(ends.data(), O_CLOEXEC) != 0)
        throw std::system_error(errno, std::generic_category(), "cannot make a pipe");
    const UniqueDescriptor input(ends[0]);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    const std::array<char *, 3> arguments{program.data(), option.data()};
    pid_t collector = 0;
    const int error = posix_spawn(&collector, program.c_str(), &actions, nullptr, arguments.data(), environ);
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    if (error != 0)
        throw std::system_error(error, std::generic_category(),
                                fmt::format("the list needs {}, which cannot be run", program));

    std::string listing;
    std::array<char, 16384> piece{};
    for (ssize_t size = 0; (size = TEMP_FAILURE_RETRY(read(input.get(), piece.data(), piece.size()))) > 0;)
        listing.append(piece.data(), size);
    if (int status = 0; waitpid(collector, &status, 0) == collector && status != 0)
        throw std::runtime_error(fmt::format("{} {} has failed.", program, option));
    return listing;
}

// Each once, in the order of their first counters.
std::vector<std::string> distinctOf(const std::vector<KnownCounter> &counters, std::string KnownCounter::*field)
{
    std::vector<std::string> texts;
    for (const KnownCounter &counter : counters) {
        if (!(counter.*field).empty() && std::ranges::count(texts, counter.*field) == 0)
            texts.push_back(counter.*field);
    }
    return texts;
}

std::string namesAtAGlance(const std::vector<KnownCounter> &counters, const std::string &reason)
{
    std::string names;
    std::int64_t others = 0;
    for (const KnownCounter &counter : counters) {
        if (counter.reason != reason)
            continue;
        // Most of libpfm4's long names have a short one too.
        if (counter.name.starts_with("PERF_COUNT_") ||
            names.size() > (reason.empty() ? roomForAvailable : roomForUnavailable))
            ++others;
        else
            names.append(names.empty() ? "" : ", ").append(counter.name);
    }
    return others == 0 ? names : fmt::format("{}{}{} more", names, names.empty() ? "" : " and ", formatCount(others));
}

std::string sourcesAtAGlance(const std::vector<KnownCounter> &counters)
{
    std::string text;
    for (const std::string &source : distinctOf(counters, &KnownCounter::source)) {
        std::vector<KnownCounter> ofSource;
        std::ranges::copy_if(counters, std::back_inserter(ofSource),
                             [&](const KnownCounter &counter) { return counter.source == source; });
        text += source == "default" ? "default (recorded without -e)\n" : source + '\n';
        if (std::ranges::count(ofSource, "", &KnownCounter::reason) > 0)
            text += paragraphText("  available    ", printable(namesAtAGlance(ofSource, "")));
        for (const std::string &reason : distinctOf(ofSource, &KnownCounter::reason))
            text += paragraphText("  unavailable  ", printable(namesAtAGlance(ofSource, reason) + ": " + reason + '.'));
    }
    return text + fmt::format("\n{}. See their descriptions with --name REGEX, or them all with --limit all.\n"
                              "Record one with: wideshot record -e NAME -- COMMAND\n",
                              formatCountOf(counters.size(), "counter"));
}

// Text gives each reason once, in a note.
std::shared_ptr<const Table> tableOfKnown(const std::vector<KnownCounter> &counters, bool isText)
{
    const std::vector<std::string> reasons = distinctOf(counters, &KnownCounter::reason);
    std::vector<TableRow> rows;
    rows.reserve(counters.size());
    for (const KnownCounter &counter : counters) {
        const bool isAvailable = counter.reason.empty();
        const auto note = std::ranges::find(reasons, counter.reason) - reasons.begin() + 1;
        const Cell forPeople = isAvailable ? "yes" : fmt::format("no ({})", note);
        rows.push_back({{counter.name, counter.source, isText ? forPeople : Cell(std::int64_t{isAvailable}),
                         isAvailable ? Cell() : counter.reason, counter.unit, counter.description}});
    }
    std::vector<std::string> notes;
    for (std::size_t index = 0; isText && index < reasons.size(); ++index)
        notes.push_back(fmt::format("({}) {}.", index + 1, reasons[index]));
    // Else a description gets lines of its own.
    const bool isBrief = std::ranges::all_of(
        counters, [](const KnownCounter &counter) { return counter.description.size() <= longestBriefDescription; });
    std::vector<TableColumn> columns{
        {"name", "Counter", "What -e takes."},
        {"source", "Source", "Where its values come from."},
        {"available", "Available", "Whether a trial succeeded.", isText ? CellType::Name : CellType::Id},
        {.key = "reason", .title = "Reason", .help = "Why not, and what would help.", .isDetail = true},
        {.key = "unit", .title = "Unit", .help = "That of its values.", .isDetail = true},
        {"description", "Description", "What it counts.", isBrief ? CellType::Name : CellType::Sentence}};
    return std::make_shared<StoredTable>(std::move(columns), std::move(rows), std::move(notes));
}

int listCounters(const Request &request)
{
    std::vector<KnownCounter> counters = parseKnownCounters(listingOfCollector());
    const std::string &expression = request.part.pattern;
    if (!expression.empty()) {
        const Pattern pattern(expression);
        std::erase_if(counters, [&](const KnownCounter &counter) { return !pattern.matches(counter.name); });
    }
    Rows rows{tableOfKnown(counters, request.table.format == TableFormat::Text), "counters"};
    if (expression.empty())
        rows.text = sourcesAtAGlance(counters);
    else if (counters.empty())
        rows.text = "No counter of this machine has such a name.\n";
    printRows(request, rows);
    return EXIT_SUCCESS;
}

} // namespace

Command listCountersCommand()
{
    return {.name = "list-counters",
            .summary = "List the counters that can be recorded here, and why others cannot",
            .examples = R"(
  wideshot list-counters
  wideshot list-counters --name 'cache|tlb'
  wideshot list-counters -o counters.csv
)",
            .arguments = "",
            .addOptions =
                [](Options &options, Request &request) {
                    options.addNamePattern(request);
                    options.addTableOutput(request);
                },
            .run = listCounters,
            .applies = [](const Trace &) { return false; }};
}

} // namespace wideshot
