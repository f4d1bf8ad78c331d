#include "app/index/index_request.h"

#include "app/commands/option_values.h"
#include "model/memory/budget.h"

#include <fmt/format.h>

#include <getopt.h>

#include <array>

namespace wideshot {
namespace {

constexpr std::string_view indexHelp = R"(Convert a run to one .wshot file, spread over the ranks of an MPI job

Usage: mpirun -n RANKS wideshot-index PATH... -o RUN.wshot [OPTIONS]

The ranks share out an OTF2 archive's locations, a recording's processes, or the
files of Chrome JSON, Perfetto and ALOG.
All hosts must see the run and the output's folder.

Options:
  -o, --output FILE      A .wshot file, which appears whole or not at all
  --clocks aligned|raw   Shift clocks that messages prove wrong (default), or not
  --memory SIZE          For each rank, such as 4G (default: what is free)
  --threads N            For each rank (default: its share of the host's cores)
  --stats                Print the bytes that the ranks exchanged, and their memory
  -h, --help             Print this
  --version              Print the version

Examples:
  mpirun -n 16 wideshot-index scorep-run/traces.otf2 -o run.wshot
  srun wideshot-index run.wsrec -o run.wshot --stats
)";

constexpr std::array<std::string_view, 2> clockWords{"aligned", "raw"};
constexpr int mostThreads = 4096;

enum LongOption : std::uint16_t { ClocksOption = 256, MemoryOption, ThreadsOption, StatsOption, VersionOption };
constexpr auto longOptions = std::to_array<option>({{"output", required_argument, nullptr, 'o'},
                                                    {"clocks", required_argument, nullptr, ClocksOption},
                                                    {"memory", required_argument, nullptr, MemoryOption},
                                                    {"threads", required_argument, nullptr, ThreadsOption},
                                                    {"stats", no_argument, nullptr, StatsOption},
                                                    {"help", no_argument, nullptr, 'h'},
                                                    {"version", no_argument, nullptr, VersionOption},
                                                    {}});

void takeValue(int code, std::string_view value, IndexRequest &request)
try {
    if (code == 'o')
        request.output = value;
    else if (code == ClocksOption)
        request.clocks = static_cast<Clocks>(parseChoice(value, clockWords));
    else if (code == MemoryOption)
        request.memory = parseBytes(value);
    else
        request.threads = static_cast<int>(parseWholeNumber(value, 1, mostThreads));
} catch (const UsageError &error) {
    const char *name = std::ranges::find(longOptions, code, &option::val)->name;
    throw UsageError(fmt::format("--{} '{}': {}", name, value, error.what()));
}

void checkRequest(const IndexRequest &request)
{
    if (request.paths.empty())
        throw UsageError("there is nothing to index. Name a file or a folder, or see 'wideshot-index --help'.");
    if (request.memory.value_or(MemoryBudget::least) < MemoryBudget::least)
        throw UsageError(fmt::format("--memory must be at least {}M.", MemoryBudget::least / MemoryBudget::mebibyte));
    if (request.output.empty())
        throw UsageError("wideshot-index needs a file to write, such as -o run.wshot");
    if (request.output.extension() != ".wshot") {
        throw UsageError(fmt::format("-o '{}': end the name in .wshot. For other formats, use 'wideshot convert'.",
                                     request.output.native()));
    }
}

} // namespace

std::string_view indexHelpText()
{
    return indexHelp;
}

std::variant<IndexRequest, std::string> parseIndexCommandLine(int argc, char **argv)
{
    IndexRequest request;
    optind = 0;
    // "-" gives paths in their turn, as the code 1, and ":" tells a missing value from an unknown option.
    for (int word = 1, code = 0; (code = getopt_long(argc, argv, "-:o:h", longOptions.data(), nullptr)) != -1;
         word = optind) {
        switch (code) {
        case 1:
            request.paths.emplace_back(optarg);
            break;
        case 'h':
            return std::string(indexHelp);
        case VersionOption:
            return "wideshot-index " WIDESHOT_VERSION "\n";
        case StatsOption:
            request.printsStatistics = true;
            break;
        case ':':
            throw UsageError(fmt::format("{} needs a value. See 'wideshot-index --help'.", argv[word]));
        case '?':
            throw UsageError(fmt::format("there is no option {}. See 'wideshot-index --help'.", argv[word]));
        default:
            takeValue(code, optarg, request);
        }
    }
    request.paths.insert(request.paths.end(), argv + optind, argv + argc);
    checkRequest(request);
    return request;
}

} // namespace wideshot
