#include "app/commands/options.h"

#include "app/commands/command.h"
#include "app/commands/option_values.h"
#include "model/pattern.h"

#include <absl/strings/ascii.h>
#include <fmt/format.h>

namespace wideshot {
namespace {

constexpr std::int64_t anyRowCount = std::numeric_limits<std::int64_t>::max();

// Text under the name of a binary format would only fail later, in another program.
TableFormat tableFormatOfOutput(const Request &request)
{
    const std::filesystem::path &output = request.output;
    const std::string suffix = absl::AsciiStrToLower(output.extension().native());
    if (pictureFormatOf(output) || suffix == ".xlsx" || suffix == ".gz" || suffix == ".zst") {
        throw UsageError(fmt::format("-o '{}': {} writes .csv, .json, .tsv or text.{}", output.native(),
                                     request.command->name,
                                     pictureFormatOf(output) ? " For a picture, use 'wideshot render'." : ""));
    }
    return tableFormatOf(output).value_or(TableFormat::Text);
}

void checkPictureSize(const PictureRequest &picture)
{
    for (const int side : {picture.size.width, picture.size.height}) {
        const double scaled = side * picture.scale;
        if (std::min<double>(side, scaled) < minPictureSide || std::max<double>(side, scaled) > maxPictureSide) {
            throw UsageError(fmt::format("each side of --size must be from {} to {} pixels, also with --scale.",
                                         minPictureSide, maxPictureSide));
        }
    }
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
    addChoice("--format", {"text", "csv", "json", "tsv"}, "By default as the suffix of -o says, or else text",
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
    addValue("--size", "WxH", "In pixels; 1920x1080 by default",
             [&picture](const std::string &text) { picture.size = parseSize(text); });
    addValue("--scale", "FACTOR", "Multiply the pixels: 2 is sharp on a high-DPI screen",
             [&picture](const std::string &text) { picture.scale = parseScale(text); });
    addChoice("--theme", {"light", "dark"}, "Light by default", picture.isDark);
    addCheck([&picture] { checkPictureSize(picture); });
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
