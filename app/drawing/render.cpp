#include "app/drawing/render.h"

#include "app/commands/run_input.h"
#include "app/commands/saved_view/view_input.h"
#include "app/commands/terminal.h"
#include "app/saved_view/saved_state.h"
#include "app/window/run_tab.h"
#include "loaders/loader.h"
#include "model/analysis/breakdown/breakdown.h"
#include "model/analysis/kernel.h"
#include "views/common/qt_text.h"
#include "views/export/view_pictures.h"
#include "views/output/run_contents.h"
#include "views/output/view_kinds.h"

#include <QApplication>
#include <fmt/format.h>

#include <array>

namespace wideshot {
namespace {

// The desktop must neither be needed nor change the picture.
void ignoreDesktop()
{
    qputenv("QT_QPA_PLATFORM", "offscreen");
    for (const char *name :
         {"QT_QPA_PLATFORMTHEME", "QT_STYLE_OVERRIDE", "QT_SCALE_FACTOR", "QT_SCREEN_SCALE_FACTORS", "QT_FONT_DPI"})
        qunsetenv(name);
    QApplication::setDesktopSettingsAware(false);
    qInstallMessageHandler([](QtMsgType type, const QMessageLogContext &, const QString &message) {
        if (type == QtFatalMsg) {
            tell("cannot draw: " + message.simplified().toStdString());
            std::_Exit(EXIT_FAILURE);
        }
    });
}

std::vector<CounterGraph> chosenGraphs(const Request &request, const Part &part)
{
    std::set<std::string_view> names;
    for (const CounterId counter : part.counters())
        names.insert(part.trace()->counters[counter].name);
    if (names.empty())
        throw LoadError(request.title() + ": there are no counters to draw with these --lanes and --name.");
    std::vector<CounterGraph> graphs = allGraphs(*part.trace());
    std::erase_if(graphs, [&](const CounterGraph &graph) { return !names.contains(graph.name); });
    return graphs;
}

// Those of --name, or else of a saved view's find. Null if nothing is sought.
std::shared_ptr<const EventIndex> soughtEvents(const Request &request, const Part &part, const ViewState &state)
{
    EventFilter filter = part.eventFilter();
    filter.isFind = true;
    if (const SavedView *view = request.part.view.get()) {
        std::ranges::sort(filter.lanes.emplace(state.shownLanes()));
        filter.pattern = part.names() ? filter.pattern : view->place.find;
        filter.searchesArguments = view->place.findsInArguments;
    }
    return filter.pattern.empty() ? nullptr : std::make_shared<EventIndex>(*state.trace, filter);
}

// As in the window, and so without the folders above the run: pictures get passed on.
QString pictureTitle(const Request &request)
{
    if (request.isDemo)
        return plainText(request.title());
    std::vector<std::filesystem::path> paths = request.paths;
    if (paths.front() != "-")
        paths.front() = (std::filesystem::absolute(paths.front()) / "").lexically_normal().parent_path();
    return runTitle(paths);
}

void checkView(const Request &request, const Trace &trace)
{
    const ViewKind &wanted = viewKindOf(request.picture.view);
    if (wanted.applies(trace))
        return;
    std::vector<std::string_view> others;
    for (const ViewKind &kind : viewKinds()) {
        if (kind.applies(trace))
            others.push_back(kind.name);
    }
    throw LoadError(
        fmt::format("{} Choose another --view: {}.", lackOf(request, trace, wanted.subject), fmt::join(others, ", ")));
}

// An option that the view would pass over is refused.
void checkViewOptions(const Request &request, const Trace &trace)
{
    const PictureRequest &picture = request.picture;
    if (picture.view == PictureView::Breakdown || picture.view == PictureView::Summary)
        refuseRangeOfStoredBreakdown(request, trace);
    if ((picture.showsWaits || picture.showsCriticalPath) && !hasWholeTrace(trace))
        throw LoadError(lackOf(request, trace, "calls whose waits could be found") + " Leave out --show.");
    if (chosenMetric(request, trace) != 0 && picture.view != PictureView::Profile &&
        picture.view != PictureView::Flame &&
        !(picture.view == PictureView::Kernel &&
          userFunctionsOf(trace, chosenMetric(request, trace)) == UserFunctions::Sampled))
        throw UsageError("--metric is an option of --view profile and flame, and --metric sampled of kernel too.");
}

// Text that is a whole name means that name, and not all that hold it.
std::optional<NameId> exactName(const Trace &trace, const std::string &text)
{
    const auto name = std::ranges::find(trace.names, text, &Name::text);
    return text.empty() || name == trace.names.end() ? std::nullopt : std::optional<NameId>(name - trace.names.begin());
}

PictureOptions pictureOptions(const Request &request, const Part &part)
{
    std::optional<IntervalId> interval;
    if (request.interval)
        interval = chosenInterval(request, *breakdownOf(part.trace(), part.scope()));
    ViewChoices choices = request.picture.choices;
    choices.steps = part.steps();
    std::optional<NameSet> names = part.names() ? std::optional(*part.names()) : std::nullopt;
    // As in the window, where a run without a timeline has no find but the profile's filter.
    if (const SavedView *view = request.part.view.get(); view != nullptr && !view->place.find.empty() &&
                                                         !hasTimeline(*part.trace()) &&
                                                         request.picture.view == PictureView::Profile)
        names = Pattern(view->place.find).matchingNames(*part.trace());
    return {.names = std::move(names),
            .name = exactName(*part.trace(), request.part.pattern),
            .interval = interval,
            .choices = choices};
}

PictureStyle pictureStyleOf(const PictureRequest &picture)
{
    return {.isDark = picture.isDark,
            .isPrintSafe = picture.isPrintSafe,
            .heading = picture.title ? std::optional(plainText(*picture.title)) : std::nullopt,
            .showsLegend = !picture.hidesLegend};
}

} // namespace

ViewState viewStateFor(const Request &request, const Part &part)
{
    const Trace &trace = *part.trace();
    ViewState state(part.trace(), request.picture.isDark ? Theme::dark() : Theme::light());
    state.title = pictureTitle(request);
    const SavedView *view = request.part.view.get();
    const Scope asked = view != nullptr ? scopeOf(trace, request.part) : part.scope();
    showScope(state, asked);
    if (view != nullptr)
        tellLacks(*view, trace, applyView(state, *view));
    if (request.metric)
        state.metric = chosenMetric(request, trace);
    state.showsWaits = state.showsWaits || request.picture.showsWaits;
    state.showsCriticalPath = state.showsCriticalPath || request.picture.showsCriticalPath;
    if (request.picture.expandsLanes)
        state.lanes.expanded.insert(asked.lanes.begin(), asked.lanes.end());
    if (request.picture.view == PictureView::Counters &&
        (view == nullptr || !view->place.graphs || state.graphs.empty() || part.names()))
        state.graphs = chosenGraphs(request, part);
    if (request.picture.view == PictureView::Timeline)
        state.hits = soughtEvents(request, part, state);
    return state;
}

void runOffscreen(const std::function<void()> &work)
{
    ignoreDesktop();
    std::string name = "wideshot";
    std::array<char *, 2> arguments{name.data(), nullptr};
    int count = 1;
    const QApplication application(count, arguments.data());
    work();
}

void renderOffscreen(const Request &request, const PictureMaker &makePicture)
{
    runOffscreen([&] {
        const PictureRequest &wanted = request.picture;
        const PageLayout page(wanted.page);
        writePicture(makePicture(page.size, page.ratioFor(wanted.format), pictureStyleOf(wanted)), request.output,
                     wanted.format, page);
    });
}

void render(const Request &request, const Part &part)
{
    checkView(request, *part.trace());
    checkViewOptions(request, *part.trace());
    renderOffscreen(request, [&](QSize size, qreal pixelRatio, const PictureStyle &style) {
        const PictureOptions options = pictureOptions(request, part);
        return viewPictureMaker(request.picture.view, viewStateFor(request, part), options)(size, pixelRatio, style);
    });
}

} // namespace wideshot
