#include "app/commands/help.h"

#include <fmt/core.h>

#include <array>

namespace wideshot {
namespace {

constexpr std::array helps{
    CommandHelp{Command::Window, "", "Wideshot shows where a parallel program's time went", R"(
  wideshot --demo                          explore a small MPI run
  wideshot traces.otf2                     open a run in the window
  wideshot ranks/ --from 2s --to 2.5s      open a folder of traces, zoomed in
  wideshot profile traces.otf2             see which names took the time
  wideshot render ranks/ -o timeline.png   draw the timeline, with no display
  wideshot profile --help                  see the options of a command
)"},
    CommandHelp{Command::Info, "info", "Summarise a run: its size, its duration and the problems of its input", R"(
  wideshot info traces.otf2
  wideshot info ranks/ --format json
  wideshot info traces.otf2 --from 1s --to 2s --lanes 0-3
  ssh cluster cat trace.json.gz | wideshot info -
)"},
    CommandHelp{Command::Profile, "profile", "List the time spent in each name, call path or lane", R"(
  wideshot profile traces.otf2
  wideshot profile traces.otf2 --by path --from 1.2s --to 1.9s
  wideshot profile traces.otf2 --by lane --name '^MPI_Wait'
  wideshot profile ranks/ -o profile.csv
)"},
    CommandHelp{Command::Events, "events", "List the events in time order", R"(
  wideshot events traces.otf2 --from 1.5s --lanes 3
  wideshot events traces.otf2 --skip 1000000 --limit 10
  wideshot events ranks/ --name nccl -o nccl.json
)"},
    CommandHelp{Command::Counters, "counters", "List the counters with their statistics, or their samples", R"(
  wideshot counters traces.otf2
  wideshot counters traces.otf2 --name PAPI_TOT_CYC --samples -o cycles.csv
)"},
    CommandHelp{Command::Messages, "messages", "List the messages between each sender and receiver", R"(
  wideshot messages traces.otf2
  wideshot messages traces.otf2 --lanes 0 --name MPI_Isend --format csv
)"},
    CommandHelp{Command::Render, "render", "Draw the timeline, the counters or the profile as PNG, SVG or PDF", R"(
  wideshot render traces.otf2 -o timeline.png
  wideshot render ranks/ --from 2s --to 2.1s --lanes 0-3 --expand -o step.svg
  wideshot render traces.otf2 --view profile --size 900x500 -o profile.pdf
  wideshot render traces.otf2 --view counters --theme dark --scale 2 -o c.png
)"}};

} // namespace

std::span<const CommandHelp> commandHelps()
{
    return helps;
}

std::string helpIntroduction(const CommandHelp &help)
{
    std::string text = fmt::format("{}.\n\nUsage:\n", help.summary);
    if (help.command == Command::Window) {
        text += "  wideshot [PATH...] [OPTIONS]         open the window\n"
                "  wideshot COMMAND PATH... [OPTIONS]   needs no display\n\nCommands:\n";
        for (const CommandHelp &command : commandHelps().subspan(1))
            text += fmt::format("  {:<10}{}\n", command.name, command.summary);
    } else {
        text += fmt::format("  wideshot {} PATH...{} [OPTIONS]\n", help.name,
                            help.command == Command::Render ? " -o FILE" : "");
    }
    return text + "\nA PATH is an OTF2 archive, a Chrome JSON or ALOG file (also in gzip or zstd),\n"
                  "a folder of them, or - for standard input. Several paths make one run.\n";
}

std::string helpConclusion(const CommandHelp &help)
{
    return fmt::format("\nExamples:{}\nExit status: 0 done, also when problems were reported; 1 the input cannot be\n"
                       "used, or the output cannot be written; 2 wrong usage.\n",
                       help.examples);
}

} // namespace wideshot
