#include "app/commands/command_line.h"

#include "app/commands/help.h"
#include "app/commands/option_values.h"
#include "model/pattern.h"
#include "model/text.h"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>
#include <fmt/format.h>

namespace wideshot {
namespace {

constexpr std::int64_t maxThreads = 1024;
constexpr std::int64_t unbounded = std::numeric_limits<std::int64_t>::max();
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
    std::vector<std::string> commands;
    for (const CommandHelp &help : commandHelps().subspan(1))
        commands.emplace_back(help.name);
    std::vector<std::string> words;
    std::ranges::copy_if(paths, std::back_inserter(words), [](const std::string &path) {
        std::error_code unreachable;
        return path != "-" && path.find_first_of("./") == std::string::npos &&
               !std::filesystem::exists(path, unreachable);
    });
    if (const auto command = std::ranges::find_first_of(words, commands); command != words.end())
        throw UsageError(fmt::format("the command comes first: wideshot {} PATH... [OPTIONS]", *command));
    if (words.empty() || words.front() != arguments.front())
        return;
    const std::string complaint = fmt::format("'{}' is not a command or a file.", words.front());
    if (const std::optional<std::string> meant = nearestWord(words.front(), commands))
        throw UsageError(fmt::format("{} Did you mean '{}'?", complaint, *meant));
    if (arguments.size() > 1)
        throw UsageError(fmt::format("{} The commands are {}.", complaint, fmt::join(commands, ", ")));
}

// The options of one command.
class Parser
{
public:
    explicit Parser(const CommandHelp &help) : m_help(help)
    {
        m_request.command = help.command;
        m_app.allow_extras()->set_help_flag();
        m_app.add_option("PATH", m_paths)->group("");
        m_app.option_defaults()->take_last();
        if (help.command == Command::Render)
            addPictureOptions();
        else if (help.command != Command::Window)
            addTableOptions();
        addPartOptions();
        addReadingOptions();
        m_app.option_defaults()->group("Other");
        m_app.set_help_flag("-h,--help", "Print this help");
        m_app.set_version_flag("--version", "wideshot " WIDESHOT_VERSION "\n", "Print the version");
    }

    [[nodiscard]] std::variant<Request, std::string> parse(const std::vector<std::string> &arguments)
    {
        try {
            m_app.parse(std::vector<std::string>(arguments.rbegin(), arguments.rend()));
        } catch (const CLI::CallForHelp &) {
            return helpIntroduction(m_help) + OptionFormatter().listOptions(m_app) + helpConclusion(m_help);
        } catch (const CLI::CallForVersion &version) {
            return version.what();
        } catch (const CLI::ArgumentMismatch &) {
            throw UsageError(fmt::format("{} needs a value. {}", arguments.back(), pointerToHelp()));
        } catch (const CLI::ParseError &error) {
            throw UsageError(fmt::format("{}. {}", error.what(), pointerToHelp()));
        }
        if (m_request.command == Command::Window)
            rejectMistakenCommand(m_paths, arguments);
        rejectUnknownOptions();
        takePaths();
        checkRange();
        if (m_request.command == Command::Render)
            completePicture();
        else if (m_app.get_option_no_throw("--format") && m_app.count("--format") == 0)
            takeTableFormatFromOutput();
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
    CLI::Option *addValue(const std::string &name, const std::string &placeholder, const std::string &help,
                          std::function<void(const std::string &)> take)
    {
        const auto takeOrExplain = [name, take = std::move(take)](const std::string &text) {
            try {
                take(text);
            } catch (const std::runtime_error &error) {
                throw UsageError(fmt::format("{} '{}': {}", name.substr(0, name.find(',')), text, error.what()));
            }
        };
        return m_app.add_option_function<std::string>(name, takeOrExplain, help)->type_name(placeholder);
    }

    // The words are in the order of the values of `choice`.
    template <typename Choice>
    void addChoice(const std::string &name, const std::vector<std::string_view> &words, const std::string &help,
                   Choice &choice)
    {
        addValue(name, fmt::format("{}", fmt::join(words, "|")), help,
                 [words, &choice](const auto &text) { choice = static_cast<Choice>(parseChoice(text, words)); });
    }

    void addOutput(const std::string &help)
    {
        addValue("-o,--output", "FILE", help, [this](const auto &text) {
            if (text.empty())
                throw UsageError("expected the name of a file");
            m_request.output = text;
        });
    }

    void addMetric()
    {
        addValue("--metric", "time", "What the profile measures", [](const auto &text) {
            if (text != "time")
                throw UsageError("the only metric is time. For other measurements, see 'wideshot counters'");
        });
    }

    void addTableOptions()
    {
        TableRequest &table = m_request.table;
        m_app.option_defaults()->group("Output");
        if (m_request.command == Command::Profile) {
            addChoice("--by", {"name", "path", "lane"}, "A row per name (default), call path, or name and lane",
                      table.by);
            addMetric();
        }
        if (m_request.command == Command::Counters)
            m_app.add_flag("--samples", table.listsSamples, "A row per sample");
        addOutput("Write to a file, which appears whole or not at all");
        addChoice("--format", {"text", "csv", "json", "tsv"}, "By default as the suffix of -o says, or else text",
                  table.format);
        if (m_request.command == Command::Info)
            return;
        addValue("--skip", "N", "Leave out the first N rows",
                 [&table](const auto &text) { table.skip = parseWholeNumber(text, 0, unbounded); });
        addValue("--limit", "N|all", "Print at most N rows; only text has a limit by default",
                 [&table](const auto &text) {
                     table.limit = text == "all" ? unbounded : parseWholeNumber(text, 0, unbounded);
                 });
    }

    void addPictureOptions()
    {
        PictureRequest &picture = m_request.picture;
        m_app.option_defaults()->group("Picture");
        addOutput("The file to write, which appears whole or not at all");
        addChoice("--format", {"png", "svg", "pdf"}, "By default as the suffix of -o says", picture.format);
        addChoice("--view", {"timeline", "counters", "profile"}, "What to draw; the timeline by default", picture.view);
        addValue("--size", "WxH", "In pixels; 1920x1080 by default",
                 [&picture](const auto &text) { picture.size = parseSize(text); });
        addValue("--scale", "FACTOR", "Multiply the pixels: 2 is sharp on a high-DPI screen",
                 [&picture](const auto &text) { picture.scale = parseScale(text); });
        addChoice("--theme", {"light", "dark"}, "Light by default", picture.isDark);
        m_app.add_flag("--expand", picture.expandsLanes, "Give each lane of the timeline a row per depth");
        addMetric();
    }

    void addPartOptions()
    {
        PartRequest &part = m_request.part;
        m_app.option_defaults()->group("Part of the run");
        addValue("--from", "TIME", "From the run's start: 1.5s, 200ms, 30us, or seconds",
                 [&part](const auto &text) { part.from = parseTime(text); });
        addValue("--to", "TIME", "Up to this time, but not including it",
                 [&part](const auto &text) { part.to = parseTime(text); });
        addValue("--lanes", "RANKS", "Only the lanes of these ranks, such as 0-3,7",
                 [&part](const auto &text) { part.ranks = parseRanks(text); })
            ->delimiter(',')
            ->join();
        addValue("--name", "REGEX", "Only names with a match; a capital makes case matter", [&part](const auto &text) {
            [[maybe_unused]] const Pattern valid(text);
            part.pattern = text;
        });
    }

    void addReadingOptions()
    {
        m_app.option_defaults()->group("Reading");
        m_app.add_flag("--demo", m_request.isDemo, "Read the built-in run of a small MPI program");
        addChoice("--clocks", {"aligned", "raw"}, "Correct clocks that provably disagree (default), or not",
                  m_request.clocks);
        addValue("--threads", "N", "Use N threads; one per core by default", [this](const auto &text) {
            m_request.threads = static_cast<int>(parseWholeNumber(text, 1, maxThreads));
        });
        m_app.add_flag("--no-cache")->description("Read the input itself, as Wideshot always does");
    }

    [[nodiscard]] std::string pointerToHelp() const
    {
        return fmt::format("See 'wideshot {}{}--help'.", m_help.name, m_help.name.empty() ? "" : " ");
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
        for (const CommandHelp &help : commandHelps().subspan(1)) {
            if (std::ranges::count(Parser(help).optionNames(), option) > 0)
                owners.push_back(help.name);
        }
        if (!owners.empty()) {
            return fmt::format("{} is an option of {}, and not of {}.", option, fmt::join(owners, ", "),
                               m_help.name.empty() ? "the window" : m_help.name);
        }
        const std::optional<std::string> meant = option.size() > 2 ? nearestWord(option, optionNames()) : std::nullopt;
        return fmt::format("there is no option {}. {}", option,
                           meant ? fmt::format("Did you mean {}?", *meant) : pointerToHelp());
    }

    void takePaths()
    {
        if (m_request.isDemo && !m_paths.empty())
            throw UsageError("give either --demo or a PATH, not both.");
        if (!m_request.isDemo && m_paths.empty() && m_request.command != Command::Window)
            throw UsageError(fmt::format("{} needs the PATH of a run, or --demo. {}", m_help.name, pointerToHelp()));
        if (std::ranges::count(m_paths, "") > 0)
            throw UsageError("a PATH is empty. Is a variable not set?");
        m_request.paths.assign(m_paths.begin(), m_paths.end());
    }

    void checkRange() const
    {
        const PartRequest &part = m_request.part;
        if (part.to && *part.to <= part.from.value_or(0)) {
            throw UsageError(fmt::format("--to ({}) must be later than --from ({}).", formatDuration(*part.to),
                                         formatDuration(part.from.value_or(0))));
        }
    }

    // Text under the name of a binary format would only fail later, in another program.
    void takeTableFormatFromOutput()
    {
        const std::filesystem::path &output = m_request.output;
        const std::string suffix = absl::AsciiStrToLower(output.extension().native());
        if (pictureFormatOf(output) || suffix == ".xlsx" || suffix == ".gz" || suffix == ".zst") {
            throw UsageError(fmt::format("-o '{}': {} writes .csv, .json, .tsv or text.{}", output.native(),
                                         m_help.name,
                                         pictureFormatOf(output) ? " For a picture, use 'wideshot render'." : ""));
        }
        m_request.table.format = tableFormatOf(output).value_or(TableFormat::Text);
    }

    void completePicture()
    {
        PictureRequest &picture = m_request.picture;
        if (m_app.count("--output") == 0)
            throw UsageError("render needs a file to write, such as -o timeline.png");
        if (m_app.count("--format") == 0) {
            const std::optional<PictureFormat> format = pictureFormatOf(m_request.output);
            if (!format) {
                throw UsageError(fmt::format("-o '{}': expected a name that ends in .png, .svg or .pdf, or --format",
                                             m_request.output.native()));
            }
            picture.format = *format;
        }
        for (const int side : {picture.size.width, picture.size.height}) {
            const double scaled = side * picture.scale;
            if (std::min<double>(side, scaled) < minPictureSide || std::max<double>(side, scaled) > maxPictureSide) {
                throw UsageError(fmt::format("each side of --size must be from {} to {} pixels, also with --scale.",
                                             minPictureSide, maxPictureSide));
            }
        }
    }

    const CommandHelp &m_help;
    CLI::App m_app;
    Request m_request;
    std::vector<std::string> m_paths;
};

} // namespace

std::variant<Request, std::string> parseCommandLine(std::vector<std::string> arguments)
{
    if (!arguments.empty() && arguments.front() == "help") {
        arguments.erase(arguments.begin());
        arguments.emplace_back("--help");
    }
    for (const CommandHelp &help : commandHelps().subspan(1)) {
        if (!arguments.empty() && arguments.front() == help.name)
            return Parser(help).parse({arguments.begin() + 1, arguments.end()});
    }
    return Parser(commandHelps().front()).parse(arguments);
}

} // namespace wideshot
