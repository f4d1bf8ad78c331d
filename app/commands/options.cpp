#include "app/commands/options.h"

#include "app/commands/command.h"
#include "app/commands/option_values.h"
#include "model/pattern.h"

#include <absl/strings/ascii.h>
#include <fmt/format.h>

namespace wideshot {
namespace {

constexpr double minScale = 0.25;
constexpr double maxScale = 8;
constexpr std::int64_t anyRowCount = std::numeric_limits<std::int64_t>::max();

// Text under the name of a binary format would only fail later, in another program.
TableFormat tableFormatOfOutput(const Request &request)
{
    const std::filesystem::path &output = request.output;
    const std::string suffix = absl::AsciiStrToLower(output.extension().native());
    if (pictureFormatOf(output) || suffix == ".gz" || suffix == ".zst") {
        throw UsageError(fmt::format("-o '{}': {} writes .csv, .json, .tsv, .xlsx or text.{}", output.native(),
                                     request.command->name,
                                     pictureFormatOf(output) ? " For a picture, use 'wideshot render'." : ""));
    }
    return tableFormatOf(output).value_or(TableFormat::Text);
}

// A size in pixels alone is that of a screen. Anything that speaks of paper makes it a figure.
void completePage(const Options &options, PictureRequest &picture)
{
    PicturePage &page = picture.page;
    const auto check = [&page] {
        if (const std::string fault = page.fault(); !fault.empty())
            throw UsageError("--size: " + fault);
    };
    if (page.unit == LengthUnit::Pixels && !options.isGiven("--dpi") && !page.textPoints) {
        check();
        page = PicturePage::ofScreen(page.width, page.height, picture.scale);
    } else if (options.isGiven("--scale")) {
        throw UsageError("--scale goes with a --size in pixels alone. Here, --dpi and --text-size do its work.");
    } else {
        page.textPoints = page.textPoints.value_or(PicturePage::printPoints);
        if (page.unit != LengthUnit::Pixels && !options.isGiven("--dpi"))
            page.dpi = PicturePage::printDpi;
    }
    check();
}

} // namespace

void Options::addWords(const std::string &name, const std::vector<std::string_view> &words, const std::string &help,
                       std::function<void(std::size_t)> take)
{
    addValue(name, fmt::format("{}", fmt::join(words, "|")), help,
             [words, take = std::move(take)](const std::string &text) { take(parseChoice(text, words)); });
}

void Options::addOutput(Request &request, const std::string &help)
{
    addValue("-o,--output", "FILE", help, [&request](const std::string &text) {
        if (text.empty())
            throw UsageError("expected the name of a file");
        request.output = text;
    });
}

void Options::addTableFormat(Request &request)
{
    addOutput(request, "Write to a file, which appears whole or not at all");
    addChoice("--format", {"text", "csv", "json", "tsv", "xlsx"}, "By default as the suffix of -o says, or else text",
              request.table.format);
    addCheck([this, &request] {
        if (!isGiven("--format") && !request.compare.isPicture && !request.report.isWanted)
            request.table.format = tableFormatOfOutput(request);
    });
}

void Options::addTableOutput(Request &request)
{
    addTableFormat(request);
    TableRequest &table = request.table;
    addValue("--skip", "N", "Leave out the first N rows",
             [&table](const std::string &text) { table.skip = parseWholeNumber(text, 0, anyRowCount); });
    addValue("--limit", "N|all", "Print at most N rows; only text has a limit by default",
             [&table](const std::string &text) {
                 table.limit = text == "all" ? anyRowCount : parseWholeNumber(text, 0, anyRowCount);
             });
}

void Options::addPictureLook(Request &request)
{
    PictureRequest &picture = request.picture;
    addValue("--size", "WxH", "1920x1080 pixels by default; for paper, as 85x60mm or 7x4in",
             [&picture](const std::string &text) { parseSize(text, picture.page); });
    addValue("--scale", "FACTOR", "Multiply the pixels: 2 is sharp on a high-DPI screen",
             [&picture](const std::string &text) { picture.scale = parseDecimal(text, minScale, maxScale); });
    addValue("--dpi", "N", "Pixels to the inch; 300 for a size on paper", [&picture](const std::string &text) {
        picture.page.dpi = parseDecimal(text, PicturePage::minDpi, PicturePage::maxDpi);
    });
    addValue("--text-size", "POINTS", "Of the text on paper; 7 by default", [&picture](const std::string &text) {
        picture.page.textPoints = parseDecimal(text, PicturePage::minPoints, PicturePage::maxPoints);
    });
    addValue("--title", "TEXT", "In place of the run and the view; '' for no title",
             [&picture](const std::string &text) { picture.title = text; });
    addFlag("--no-legend", "Leave out the legend", picture.hidesLegend);
    addChoice("--theme", {"light", "dark"}, "Light by default", picture.isDark);
    addChoice("--palette", {"standard", "print"}, "print: for colour-blind readers and grey print",
              picture.isPrintSafe);
    addCheck([this, &picture] { completePage(*this, picture); });
}

void Options::addNamePattern(Request &request)
{
    addValue("--name", "REGEX", "Only names with a match; a capital makes case matter", [&request](const auto &text) {
        [[maybe_unused]] const Pattern valid(text);
        request.part.pattern = text;
    });
}

void Options::addMetric(Request &request)
{
    addValue("--metric", "NAME", "What a profile measures, of those that info lists",
             [&request](const std::string &text) { request.metric = text; });
}

void Options::addInterval(Request &request, const std::string &help)
{
    addValue("--interval", "NAME|ROW", help, [&request](const std::string &text) { request.interval = text; });
}

} // namespace wideshot
