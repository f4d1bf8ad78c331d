#include "collectors/collect/options.h"

#include "collectors/control/spelling.h"

#include <fmt/core.h>
#include <getopt.h>
#include <strings.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <span>

namespace wideshot::collect {

namespace {

constexpr std::string_view pointerToHelp = "See 'wideshot record --help'.";

struct Unit
{
    const char *suffix;
    double factor;
};

std::int64_t parseAmount(const std::string &text, std::span<const Unit> units, double min, double max,
                         const char *expected)
{
    double number = 0;
    auto [rest, error] = std::from_chars(text.data(), text.data() + text.size(), number);
    rest += std::strspn(rest, " ");
    for (const Unit &unit : units) {
        const double amount = number * unit.factor;
        if (error == std::errc() && strcasecmp(rest, unit.suffix) == 0 && amount >= min && amount <= max)
            return std::llround(amount);
    }
    throw OptionError(fmt::format("expected {}.", expected));
}

std::chrono::nanoseconds parseInterval(const std::string &text)
{
    constexpr std::array<Unit, 6> units{{{"", 1e9}, {"s", 1e9}, {"ms", 1e6}, {"us", 1e3}, {"µs", 1e3}, {"ns", 1}}};
    return std::chrono::nanoseconds(
        parseAmount(text, units, 1e5, 3600e9, "a time from 100us to 3600s, such as 10ms. A bare number is seconds"));
}

std::int64_t parseMaxSize(const std::string &text)
{
    constexpr std::array<Unit, 14> units{{{"", 1},
                                          {"B", 1},
                                          {"K", 0x1p10},
                                          {"KB", 0x1p10},
                                          {"KiB", 0x1p10},
                                          {"M", 0x1p20},
                                          {"MB", 0x1p20},
                                          {"MiB", 0x1p20},
                                          {"G", 0x1p30},
                                          {"GB", 0x1p30},
                                          {"GiB", 0x1p30},
                                          {"T", 0x1p40},
                                          {"TB", 0x1p40},
                                          {"TiB", 0x1p40}}};
    return parseAmount(text, units, 0x1p12, 0x1p60, "a size of at least 4K, such as 500M or 2G");
}

int parseCount(const std::string &text, int max, const char *expected)
{
    int number = 0;
    const auto [rest, error] = std::from_chars(text.data(), text.data() + text.size(), number);
    if (error != std::errc() || *rest != '\0' || number < 1 || number > max)
        throw OptionError(fmt::format("expected {}.", expected));
    return number;
}

void addMetrics(Options &options, const std::string &names)
{
    for (std::size_t begin = 0, end = 0; begin < names.size(); begin = end + 1) {
        end = std::min(names.find(',', begin), names.size());
        const std::string name = names.substr(begin, end - begin);
        if (!name.empty() && std::ranges::count(options.metrics, name) == 0)
            options.metrics.push_back(name);
    }
}

struct OptionSpec
{
    const char *heading; // of the group that it begins
    char letter;
    const char *name;
    const char *placeholder; // null for a flag
    const char *help;
    void (*take)(Options &, const std::string &);
};

// clang-format off
constexpr std::array<OptionSpec, 16> optionSpecs{{
    {"What to record, if not a COMMAND", 'p', "pid", "PID", "A running process, with its threads and children",
     [](Options &to, const std::string &text) { to.process = parseCount(text, INT_MAX, "the number of a process"); }},
    {nullptr, 'a', "all", nullptr, "The whole host",
     [](Options &to, const std::string &) { to.watchesHost = true; }},
    {"Output", 'o', "output", "RUN.wsrec", "A new folder; run.wsrec, run-2.wsrec, ... by default",
     [](Options &to, const std::string &text) { to.output = text; }},
    {nullptr, 0, "max-size", "SIZE", "Of all ranks together; 90% of free space by default",
     [](Options &to, const std::string &text) { to.maxSize = parseMaxSize(text); }},
    {"Counters", 'e', "counters", "NAME,...", "Add these to the default counters",
     [](Options &to, const std::string &text) { to.counters.push_back(text); }},
    {nullptr, 'I', "interval", "TIME", "Between samples of the counters; 50ms by default",
     [](Options &to, const std::string &text) { to.interval = parseInterval(text); }},
    {nullptr, 0, "metric", "NAME,...", "Read these at each enter and leave, for the profile", addMetrics},
    {nullptr, 0, "list-counters", nullptr, "Print this machine's counters, parted by tabs",
     [](Options &to, const std::string &) { to.action = Options::Action::ListCounters; }},
    {"Kernel and call stacks", 0, "kernel", nullptr, "System calls, interrupts, scheduling and page faults",
     [](Options &to, const std::string &) { to.kernel.recordsKernel = true; }},
    {nullptr, 0, "probe", "SYMBOL,...", "Time kernel routines, system calls or FILE:function",
     [](Options &to, const std::string &text) { to.kernel.probes.push_back(text); }},
    {nullptr, 0, "sample", "HZ", "Sample call stacks this many times a second",
     [](Options &to, const std::string &text) {
         to.kernel.sampleRate = parseCount(text, 100'000, "a number of samples a second, from 1 to 100000"); }},
    {"Programs built with -finstrument-functions", 0, "include", "PATTERN", "Only functions that match, such as 'cg::*'; repeatable",
     [](Options &to, const std::string &text) { to.include += text + '\n'; }},
    {nullptr, 0, "exclude", "PATTERN", "No functions that match; repeatable",
     [](Options &to, const std::string &text) { to.exclude += text + '\n'; }},
    {nullptr, 0, "no-throttle", nullptr, "Keep every call, also of tiny and frequent functions",
     [](Options &to, const std::string &) { to.throttles = false; }},
    {"Other", 'h', "help", nullptr, "Print this help",
     [](Options &to, const std::string &) { to.action = Options::Action::Help; }},
    {nullptr, 0, "version", nullptr, "Print the version",
     [](Options &to, const std::string &) { to.action = Options::Action::Version; }},
}};
// clang-format on
static_assert(CounterSampler::defaultInterval.count() == 50, "the help states it");

// What getopt_long() gives for it.
int codeOf(const OptionSpec &spec)
{
    return spec.letter != 0 ? spec.letter : UCHAR_MAX + 1 + static_cast<int>(&spec - optionSpecs.data());
}

std::string shortestName(const OptionSpec &spec)
{
    return spec.letter != 0 ? std::string{'-', spec.letter} : std::string("--") + spec.name;
}

std::string adviceOnOption(std::string_view typed)
{
    for (const OptionSpec &spec : optionSpecs) {
        const std::string name = std::string("--") + spec.name;
        if (typed.starts_with("--") && editDistance(typed.substr(0, typed.find('=')), name) <= 2)
            return fmt::format("Did you mean {}?", name);
    }
    return std::string(pointerToHelp);
}

void takeOption(int code, const char *lastWord, Options &options)
{
    const bool isFault = code == ':' || code == '?';
    const auto spec = std::ranges::find(optionSpecs, isFault ? optopt : code, codeOf);
    if (spec == optionSpecs.end()) {
        const std::string typed = optopt != 0 ? std::string{'-', static_cast<char>(optopt)} : lastWord;
        throw OptionError(fmt::format("there is no option {}. {}", typed, adviceOnOption(typed)));
    }
    const std::string value = optarg != nullptr ? optarg : "";
    if (code == '?')
        throw OptionError(fmt::format("{} takes no value. {}", shortestName(*spec), pointerToHelp));
    if (spec->placeholder != nullptr && (isFault || value.empty() || value == "--"))
        throw OptionError(fmt::format("{} needs a value. {}", shortestName(*spec), pointerToHelp));
    try {
        spec->take(options, value);
    } catch (const OptionError &error) {
        throw OptionError(fmt::format("{} '{}': {}", shortestName(*spec), value, error.what()));
    }
}

void checkTarget(const Options &options)
{
    const int targets = int{!options.command.empty()} + int{options.process != 0} + int{options.watchesHost};
    if (targets != 1) {
        throw OptionError(
            fmt::format("give {}one of: a command after --, a process with -p PID, or -a for the host. {}",
                        targets == 0 ? "" : "only ", pointerToHelp));
    }
    if (options.command.empty() && !(options.metrics.empty() && options.include.empty() && options.exclude.empty()))
        throw OptionError(
            "--metric, --include and --exclude work inside the program, so they need a command to start.");
    if (options.output == "-")
        throw OptionError("a recording is a folder, and cannot go to standard output. Give -o a name.");
}

} // namespace

Options parseOptions(int argc, char **argv)
{
    // Options end at the first other word, and faults are not printed.
    std::string letters = "+:";
    std::vector<option> names;
    for (const OptionSpec &spec : optionSpecs) {
        const bool hasValue = spec.placeholder != nullptr;
        names.push_back({spec.name, hasValue ? required_argument : no_argument, nullptr, codeOf(spec)});
        if (spec.letter != 0)
            letters += spec.letter + std::string(hasValue ? ":" : "");
    }
    names.emplace_back();

    Options options;
    for (int code = 0; (code = getopt_long(argc, argv, letters.c_str(), names.data(), nullptr)) != -1;)
        takeOption(code, argv[optind - 1], options);
    options.command.assign(argv + std::min(optind, argc), argv + argc);
    if (options.action == Options::Action::Record)
        checkTarget(options);
    return options;
}

std::string helpText()
{
    std::string text = R"(Record a program, a running process or the host.

Usage:
  wideshot record [OPTIONS] (-- COMMAND... | -p PID | -a)
  wideshot-collect [OPTIONS] (-- COMMAND... | -p PID | -a)   needs no Qt

With no options: CPU time, context switches, page faults, memory, I/O, the
network, IPC where there is a PMU, and MPI and OpenMP if the command uses them.
)";
    for (const OptionSpec &spec : optionSpecs) {
        if (spec.heading != nullptr)
            text += fmt::format("\n{}:\n", spec.heading);
        const std::string names = fmt::format("{}--{} {}", spec.letter != 0 ? shortestName(spec) + "," : "", spec.name,
                                              spec.placeholder != nullptr ? spec.placeholder : "");
        text += fmt::format("  {:<24}{}\n", names, spec.help);
    }
    return text + R"(
Examples:
  wideshot record -- ./app input.txt
  mpirun -n 4 wideshot record -o run.wsrec -- ./app
  sudo wideshot record --kernel --probe write -- ./app
  wideshot record -e 'PAPI_TOT_INS,net:::eth0:*' -I 10ms -p 4711
  wideshot attach                  watch a recording grow

Exit status: the command's; 126 it cannot be run; 127 it was not found;
1 recording could not begin; 2 wrong usage.
)";
}

} // namespace wideshot::collect
