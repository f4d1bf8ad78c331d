#include "app/commands/saved_view/view_input.h"

#include "app/commands/saved_view/merging.h"
#include "app/commands/saved_view/view_file.h"
#include "app/commands/terminal.h"
#include "loaders/loader.h"
#include "model/holding_file.h"
#include "model/text.h"
#include "views/output/output_file.h"

#include <fmt/format.h>

namespace wideshot {
namespace {

namespace fs = std::filesystem;

// A view may be a stranger's, so it cannot have a device or a pipe read.
void checkRunOf(const SavedView &view)
{
    const std::string name = printable(view.file.native());
    if (view.paths.empty() && !view.isDemo)
        throw LoadError(name + ": the view names no run. Apply it to one, with --saved-view or File > Apply View.");
    for (const fs::path &path : view.paths) {
        std::error_code error;
        const fs::file_status status = fs::status(holdingFile(path), error);
        if (!fs::is_regular_file(status) && !fs::is_directory(status)) {
            throw LoadError(fmt::format("{}: its run cannot be opened: {}: {}. Correct \"run\" in the view, or apply "
                                        "the view to the run, with --saved-view or File > Apply View.",
                                        name, printable(path.native()),
                                        error ? error.message() : "it is neither a file nor a folder"));
        }
    }
}

void dropWhatOptionsChoose(SavedPlace &place, const PartRequest &part)
{
    if (part.from || part.to || part.steps) {
        place.range.reset();
        place.area.reset();
    }
    if (!part.ranks.empty()) {
        place.lanes.hidden.clear();
        place.lanes.shown.clear();
        place.lanes.only.reset();
        place.lanes.filter.clear();
        if (place.area)
            place.area->lanes.reset();
    }
    if (!part.pattern.empty()) {
        place.find.clear();
        place.findsInArguments = false;
    }
}

} // namespace

std::optional<fs::path> takeViewFile(std::vector<fs::path> &paths)
{
    // Of thousands of ranks' files, none is opened twice.
    const auto isView = [&](const fs::path &path) {
        return (paths.size() <= 2 || path.extension() == viewSuffix) && isViewFile(path);
    };
    const auto found = std::ranges::find_if(paths, isView);
    if (found == paths.end())
        return std::nullopt;
    if (const auto other = std::find_if(found + 1, paths.end(), isView); other != paths.end()) {
        throw UsageError(fmt::format("{} and {} are both saved views. Open one at a time.", printable(found->native()),
                                     printable(other->native())));
    }
    fs::path file = *found;
    paths.erase(found);
    return file;
}

bool isViewOf(const SavedView &view, const std::vector<fs::path> &paths)
{
    const auto isSame = [](const fs::path &a, const fs::path &b) { return isWithin(a, b) && isWithin(b, a); };
    return std::ranges::equal(view.paths, paths, isSame);
}

SavedView viewForRun(const fs::path &file, std::vector<fs::path> &paths, bool &isDemo)
{
    SavedView view = readView(file);
    if (paths.empty() && !isDemo) {
        checkRunOf(view);
        paths = view.paths;
        isDemo = view.isDemo;
    } else if (!view.alignment.shifts.empty() && !isViewOf(view, paths)) {
        view.alignment.shifts.clear();
        view.remarks.emplace_back("Its shifts are for the sources of another run, and are passed over.");
    }
    return view;
}

void takeSavedView(Request &request)
{
    std::optional<fs::path> file = takeViewFile(request.paths);
    const auto protect = [&](const fs::path &input) {
        if (std::error_code missing;
            fs::is_regular_file(input, missing) && fs::equivalent(input, request.output, missing))
            throw OutputError(printable(input.native()) + ": the view is read from this file. Choose another name.");
    };
    if (file && request.viewFile) { // the one gives only the run that the other is applied to
        protect(*file);
        std::ignore = viewForRun(*file, request.paths, request.isDemo);
    }
    file = request.viewFile ? request.viewFile : file;
    if (!file)
        return;
    protect(*file);
    SavedView view = viewForRun(*file, request.paths, request.isDemo);
    dropWhatOptionsChoose(view.place, request.part);
    if (!request.choosesClocks)
        request.clocks = view.alignment.clocks;
    if (request.shifts.empty())
        request.shifts = view.alignment.shifts;
    request.rules = merged(std::move(request.rules), view.annotations.rules);
    request.part.view = std::make_shared<SavedView>(std::move(view));
}

void tellLacks(const SavedView &view, const Trace &trace, const std::vector<std::string> &lacks)
{
    static std::set<std::pair<std::string, std::string>> told;
    const std::string run = trace.sources.empty() ? "" : trace.sources.front().path;
    for (const std::vector<std::string> *sentences : {&view.remarks, &lacks}) {
        for (const std::string &sentence : *sentences) {
            if (told.emplace(run, sentence).second)
                tell(fmt::format("note: {}: {}", view.file.native(), sentence));
        }
    }
}

} // namespace wideshot
