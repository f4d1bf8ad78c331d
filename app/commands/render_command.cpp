#include "app/commands/command.h"

#include "app/commands/option_values.h"
#include "app/commands/options.h"
#include "views/output/view_kinds.h"

#include <absl/strings/str_split.h>
#include <fmt/format.h>

namespace wideshot {
namespace {

void takeShown(const std::string &list, PictureRequest &picture)
{
    static constexpr std::array<std::string_view, 2> words{"waits", "critical-path"};
    for (const std::string &word : std::vector<std::string>(absl::StrSplit(list, ',')))
        (parseChoice(word, words) == 0 ? picture.showsWaits : picture.showsCriticalPath) = true;
}

void completePicture(const Options &options, Request &request)
{
    PictureRequest &picture = request.picture;
    request.part.namesSteps = picture.view == PictureView::Steps;
    if (!options.isGiven("--output"))
        throw UsageError("render needs a file to write, such as -o timeline.png");
    if (!options.isGiven("--format")) {
        const std::optional<PictureFormat> format = pictureFormatOf(request.output);
        if (!format) {
            throw UsageError(fmt::format("-o '{}': expected a name that ends in .png, .svg or .pdf, or --format",
                                         request.output.native()));
        }
        picture.format = *format;
    }
}

// An option that changes nothing would pass for one that had worked.
void rejectOptionsOfOtherViews(const Options &options, PictureView view)
{
    for (const auto &[option, owner] : {std::pair{"--show", PictureView::Timeline},
                                        {"--interval", PictureView::Breakdown},
                                        {"--bottom-up", PictureView::Flame},
                                        {"--amount", PictureView::Matrix},
                                        {"--with-children", PictureView::Kernel}}) {
        if (view != owner && options.isGiven(option))
            throw UsageError(fmt::format("{} is an option of --view {}.", option, viewKindOf(owner).name));
    }
}

void addViewOptions(Options &options, Request &request)
{
    PictureRequest &picture = request.picture;
    options.beginGroup("Within a view");
    options.addFlag("--expand", "timeline: give each lane a row per depth", picture.expandsLanes);
    options.addValue("--show", "waits,critical-path", "timeline: shade the waits, draw the critical path",
                     [&picture](const std::string &text) { takeShown(text, picture); });
    options.addMetric(request);
    options.addInterval(request, "breakdown: the one whose processes are drawn");
    options.addFlag("--bottom-up", "flame: from each name to its callers", picture.choices.isBottomUp);
    options.addChoice("--amount", {"count", "bytes", "time"}, "matrix: what a cell shows; bytes by default",
                      picture.choices.amount);
    options.addFlag("--with-children", "kernel: include the functions that each one calls",
                    picture.choices.isWithChildren);
    options.addCheck([&options, &picture] { rejectOptionsOfOtherViews(options, picture.view); });
}

void addRenderOptions(Options &options, Request &request)
{
    PictureRequest &picture = request.picture;
    options.beginGroup("Picture");
    options.addOutput(request, "The file to write, which appears whole or not at all");
    options.addChoice("--format", {"png", "svg", "pdf"}, "By default as the suffix of -o says", picture.format);
    std::vector<std::string_view> views;
    std::ranges::transform(viewKinds(), std::back_inserter(views), &ViewKind::name);
    options.addWords("--view", views, "What to draw; the timeline by default",
                     [&picture](std::size_t word) { picture.view = viewKinds()[word].view; });
    options.addCheck([&options, &request] { completePicture(options, request); });
    options.addPictureLook(request);
    addViewOptions(options, request);
}

} // namespace

Command renderCommand()
{
    return {.name = "render",
            .summary = "Draw the timeline or any other view as PNG, SVG or PDF",
            .examples = R"(
  wideshot render traces.otf2 -o timeline.png
  wideshot render ranks/ --from 2s --to 2.1s --lanes 0-3 --expand -o step.svg
  wideshot render traces.otf2 --show waits,critical-path -o causes.png
  wideshot render sts.gz+ --view breakdown --size 900x500 -o breakdown.pdf
  wideshot render traces.otf2 --view histogram --name MPI_Wait -o waits.png
  wideshot render ranks/ --view step-map --name nccl --steps 3-20 -o map.png
  wideshot render traces.otf2 --view flame --theme dark --scale 2 -o flame.png
  wideshot render ranks/ --size 85x60mm --palette print --title '' -o figure.pdf
)",
            .arguments = "PATH... -o FILE",
            .addOptions = addRenderOptions};
}

} // namespace wideshot
