#include "app/commands/command_line.h"

#include "app/commands/command.h"
#include "app/commands/help.h"
#include "app/commands/option_values.h"
#include "app/commands/options.h"
#include "app/commands/rule_options.h"
#include "model/memory/budget.h"
#include "model/text.h"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <absl/strings/str_replace.h>
#include <fmt/format.h>

namespace wideshot {
namespace {

constexpr std::int64_t maxThreads = 1024;
constexpr std::size_t helpIndent = 24;

// Lists an option as "--from TIME", without the parser's notes on how it is collected.
class OptionFormatter final : public CLI::Formatter
{
public:
    OptionFormatter() { column_width(helpIndent); }

    [[nodiscard]] std::string listOptions(const CLI::App &app) const
    {
        return absl::StrReplaceAll(make_groups(&app, CLI::AppFormatMode::Normal), {{"\n\n\n", "\n\n"}});
    }

    std::string make_option_opts(const CLI::Option *option) const override
    {
        return option->get_type_size() == 0 || option->get_expected_max() == 0 ? "" : " " + option->get_type_name();
    }
};

// Among the paths for the window, a word that is no file was meant as a command if it looks like one, or if it stands
// where one would.
void rejectMistakenCommand(const std::vector<std::string> &paths, const std::vector<std::string> &arguments)
{
    std::vector<std::string> names;
    for (const Command &command : commands().subspan(1))
        names.emplace_back(command.name);
    std::vector<std::string> words;
    std::ranges::copy_if(paths, std::back_inserter(words), [](const std::string &path) {
        std::error_code unreachable;
        return path != "-" && path.find_first_of("./") == std::string::npos &&
               !std::filesystem::exists(path, unreachable);
    });
    if (const auto command = std::ranges::find_first_of(words, names); command != words.end())
        throw UsageError(fmt::format("the command comes first: wideshot {} PATH... [OPTIONS]", *command));
    if (words.empty() || words.front() != arguments.front())
        return;
    const std::string complaint = fmt::format("'{}' is not a command or a file.", words.front());
    if (const std::optional<std::string> meant = nearestWord(words.front(), names))
        throw UsageError(fmt::format("{} Did you mean '{}'?", complaint, *meant));
    if (arguments.size() > 1)
        throw UsageError(fmt::format("{} The commands are {}.", complaint, fmt::join(names, ", ")));
}

// The options of one command.
class Parser final : private Options
{
public:
    explicit Parser(const Command &command) : m_command(command)
    {
        m_request.command = &command;
        m_app.allow_extras()->set_help_flag();
        m_app.add_option("PATH", m_paths)->group("");
        m_app.option_defaults()->take_last();
        beginGroup("Output");
        if (command.addOptions)
            command.addOptions(*this, m_request);
        if (command.rows)
            addTableOutput(m_request);
        if (!command.arguments.empty()) {
            addPartOptions();
            addReadingOptions();
        }
        beginGroup("Other");
        m_app.set_help_flag("-h,--help", "Print this help");
        m_app.set_version_flag("--version", "wideshot " WIDESHOT_VERSION "\n", "Print the version");
    }

    [[nodiscard]] std::variant<Request, std::string> parse(const std::vector<std::string> &arguments)
    {
        try {
            m_app.parse(std::vector<std::string>(arguments.rbegin(), arguments.rend()));
        } catch (const CLI::CallForHelp &) {
            return helpIntroduction(m_command) + OptionFormatter().listOptions(m_app) + helpConclusion(m_command);
        } catch (const CLI::CallForVersion &version) {
            return version.what();
        } catch (const CLI::ArgumentMismatch &) {
            throw UsageError(fmt::format("{} needs a value. {}", arguments.back(), pointerToHelp()));
        } catch (const CLI::ParseError &error) {
            throw UsageError(fmt::format("{}. {}", error.what(), pointerToHelp()));
        }
        if (m_request.isWindow())
            rejectMistakenCommand(m_paths, arguments);
        rejectUnknownOptions();
        m_request.isAttach() ? takePid() : takePaths();
        checkRange();
        for (const std::function<void()> &check : m_checks)
            check();
        checkMemory();
        return m_request;
    }

    [[nodiscard]] std::vector<std::string> optionNames() const
    {
        std::vector<std::string> names;
        for (const CLI::Option *option : m_app.get_options()) {
            for (const std::string &name : option->get_lnames())
                names.push_back("--" + name);
            for (const std::string &name : option->get_snames())
                names.push_back("-" + name);
        }
        return names;
    }

private:
    void beginGroup(const std::string &title) override { m_app.option_defaults()->group(title); }
    void addCheck(std::function<void()> check) override { m_checks.push_back(std::move(check)); }
    [[nodiscard]] bool isGiven(const std::string &name) const override { return m_app.count(name) > 0; }

    void addFlag(const std::string &name, const std::string &help, bool &flag) override
    {
        m_app.add_flag(name, flag, help);
    }

    void addValue(const std::string &name, const std::string &placeholder, const std::string &help,
                  std::function<void(const std::string &)> take) override
    {
        m_app.add_option_function<std::string>(name, explaining(name, std::move(take)), help)->type_name(placeholder);
    }

    static std::function<void(const std::string &)> explaining(const std::string &name,
                                                               std::function<void(const std::string &)> take)
    {
        return [name, take = std::move(take)](const std::string &text) {
            try {
                take(text);
            } catch (const std::runtime_error &error) {
                throw UsageError(fmt::format("{} '{}': {}", name.substr(0, name.find(',')), text, error.what()));
            }
        };
    }

    void addValues(const std::string &name, const std::string &placeholder, const std::string &help,
                   std::function<void(const std::string &)> take) override
    {
        const auto takeAll = [takeOne = explaining(name, std::move(take))](const std::vector<std::string> &texts) {
            std::ranges::for_each(texts, takeOne);
        };
        m_app.add_option_function<std::vector<std::string>>(name, takeAll, help)
            ->type_name(placeholder)
            ->allow_extra_args(false)
            ->take_all();
    }

    void addPartOptions()
    {
        PartRequest &part = m_request.part;
        beginGroup("Part of the run");
        addValue("--from", "TIME", "From the run's start: 1.5s, 200ms, 30us, or seconds",
                 [&part](const auto &text) { part.from = parseTime(text); });
        addValue("--to", "TIME", "Up to this time, but not including it",
                 [&part](const auto &text) { part.to = parseTime(text); });
        addValue("--steps", "STEPS", "In place of those, these steps: 3-5, 3, or 3-",
                 [&part](const auto &text) { part.steps = parseSteps(text); });
        addValue("--lanes", "RANKS", "Only the lanes of these ranks, such as 0-3,7",
                 [&part](const auto &text) { part.ranks = parseRanks(text); });
        m_app.get_option("--lanes")->delimiter(',')->join();
        addNamePattern(m_request);
        addValue("--saved-view", "FILE", "Apply a .wsview file; other options win over it", [this](const auto &text) {
            if (text.empty())
                throw UsageError("expected the name of a file");
            m_request.viewFile = text;
        });
    }

    void addReadingOptions()
    {
        beginGroup("Reading");
        m_app.add_flag("--demo", m_request.isDemo, "Read the built-in run of a small MPI program");
        addChoice("--clocks", {"aligned", "raw"}, "Correct clocks that provably disagree (default), or not",
                  m_request.clocks);
        addCheck([this] { m_request.choosesClocks = isGiven("--clocks"); });
        addValues("--shift", "PATH=TIME", "Move one source of the run, as in perf.csv=+1.5ms",
                  [this](const auto &text) { m_request.shifts.push_back(parseShift(text)); });
        addRuleOptions(*this, m_request);
        addValue("--memory", "SIZE", "Use no more than this, such as 1G; by default, what is free",
                 [this](const auto &text) { m_request.memory = parseBytes(text); });
        addValue("--threads", "N", "Use N threads; one per core by default", [this](const auto &text) {
            m_request.threads = static_cast<int>(parseWholeNumber(text, 1, maxThreads));
        });
        addFlag("--no-cache", "Read the input itself, and keep no index of it", m_request.skipsCache);
    }

    [[nodiscard]] std::string pointerToHelp() const
    {
        return fmt::format("See 'wideshot {}{}--help'.", m_command.name, m_command.name.empty() ? "" : " ");
    }

    void rejectUnknownOptions() const
    {
        for (const std::string &extra : m_app.remaining()) {
            if (extra != "--")
                throw UsageError(adviceOnOption(extra.substr(0, extra.find('='))));
        }
    }

    [[nodiscard]] std::string adviceOnOption(const std::string &option) const
    {
        std::vector<std::string_view> owners;
        for (const Command &command : commands().subspan(1)) {
            if (std::ranges::count(Parser(command).optionNames(), option) > 0)
                owners.push_back(command.name);
        }
        if (!owners.empty()) {
            return fmt::format("{} is an option of {}, and not of {}.", option, fmt::join(owners, ", "),
                               m_command.name.empty() ? "the window" : m_command.name);
        }
        const std::optional<std::string> meant = option.size() > 2 ? nearestWord(option, optionNames()) : std::nullopt;
        return fmt::format("there is no option {}. {}", option,
                           meant ? fmt::format("Did you mean {}?", *meant) : pointerToHelp());
    }

    void takePid()
    {
        if (m_paths.size() > 1 || m_request.isDemo)
            throw UsageError(fmt::format("attach takes one PID, or none. {}", pointerToHelp()));
        try {
            if (!m_paths.empty())
                m_request.attachedPid =
                    static_cast<int>(parseWholeNumber(m_paths.front(), 1, std::numeric_limits<int>::max()));
        } catch (const std::runtime_error &) {
            throw UsageError(fmt::format("'{0}' is not a process id. To watch a recording by its path: wideshot {0}",
                                         m_paths.front()));
        }
    }

    void takePaths()
    {
        if (m_command.arguments.empty()) {
            if (!m_paths.empty())
                throw UsageError(fmt::format("{} takes only options, and not '{}'. {}", m_command.name, m_paths.front(),
                                             pointerToHelp()));
            return;
        }
        if (m_request.isDemo && !m_paths.empty())
            throw UsageError("give either --demo or a PATH, not both.");
        if (!m_request.isDemo && m_paths.empty() && !m_request.viewFile && !m_request.isWindow())
            throw UsageError(fmt::format("{} needs the PATH of a run, or --demo. {}", m_command.name, pointerToHelp()));
        if (std::ranges::count(m_paths, "") > 0)
            throw UsageError("a PATH is empty. Is a variable not set?");
        m_request.paths.assign(m_paths.begin(), m_paths.end());
    }

    void checkRange() const
    {
        const PartRequest &part = m_request.part;
        if (part.steps && (part.from || part.to))
            throw UsageError(
                fmt::format("--steps and {} both choose the time. Give one of them.", part.from ? "--from" : "--to"));
        if (part.to && *part.to <= part.from.value_or(0)) {
            throw UsageError(fmt::format("--to ({}) must be later than --from ({}).", formatDuration(*part.to),
                                         formatDuration(part.from.value_or(0))));
        }
    }

    void checkMemory() const
    {
        const std::size_t least = m_request.needsQt() ? MemoryBudget::leastWithQt : MemoryBudget::least;
        if (m_request.memory.value_or(least) < least) {
            throw UsageError(fmt::format("--memory must be at least {}M{}.", least / MemoryBudget::mebibyte,
                                         m_request.needsQt() ? " for windows and pictures" : ""));
        }
    }

    const Command &m_command;
    CLI::App m_app;
    Request m_request;
    std::vector<std::string> m_paths;
    std::vector<std::function<void()>> m_checks;
};

} // namespace

std::variant<Request, std::string> parseCommandLine(std::vector<std::string> arguments)
{
    if (!arguments.empty() && arguments.front() == "help") {
        arguments.erase(arguments.begin());
        arguments.emplace_back("--help");
    }
    for (const Command &command : commands().subspan(1)) {
        if (!arguments.empty() && arguments.front() == command.name)
            return Parser(command).parse({arguments.begin() + 1, arguments.end()});
    }
    return Parser(commands().front()).parse(arguments);
}

} // namespace wideshot
