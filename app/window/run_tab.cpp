#include "app/window/run_tab.h"

#include "app/window/appearance.h"

#include "app/live/launched_program.h"
#include "app/live/live_bar.h"
#include "app/live/live_feed.h"
#include "app/live/output_pane.h"
#include "app/saved_view/opening.h"
#include "app/saved_view/saved_state.h"
#include "app/saved_view/view_keeper.h"
#include "app/window/notices.h"
#include "app/window/rewrite_watch.h"
#include "app/window/run_chooser.h"
#include "app/window/run_view.h"
#include "app/window/settings.h"
#include "app/window/shift_dialog.h"
#include "app/window/window_cache.h"
#include "loaders/open_run.h"
#include "loaders/run_follower.h"
#include "model/analysis/applied_rules.h"
#include "model/analysis/counter_derivation.h"
#include "model/holding_file.h"
#include "model/text.h"
#include "views/common/kept_place.h"
#include "views/common/qt_text.h"
#include "views/common/succession.h"
#include "views/common/viewport.h"
#include "views/panel/discard.h"

#include <QSplitter>
#include <QStackedWidget>
#include <QVBoxLayout>

#include <thread>
#include <variant>

namespace wideshot {
namespace {

// Lanes and the selection are matched by their events, which the earlier run may have lost.
void takePlace(ViewState &state, const ViewState &earlier)
try {
    const Succession succession(*earlier.trace, *state.trace);
    keepPlace(state, earlier, succession);
    keepLegend(state, earlier, succession);
} catch (const DamagedRun &) {
    if (earlier.trace->range() == state.trace->range())
        state.visible = earlier.visible;
}

// The collector makes the recording once it has found nothing to refuse.
void awaitRecording(const WindowRequest &request, const std::stop_token &stop)
{
    while (!growingRecording(request.paths) && !request.program->waitStatus()) {
        throwIfStopped(stop);
        std::this_thread::sleep_for(std::chrono::milliseconds(20));
    }
    if (std::error_code unreachable; !std::filesystem::exists(request.paths.front(), unreachable))
        throw std::runtime_error(
            "Nothing was recorded. The output below says why; Record > New still has what you entered.");
}

// A large run is shown before the counters of its GPUs are worked out, unless their graphs are to be kept.
std::shared_ptr<const Trace> firstShown(const std::shared_ptr<const Trace> &trace, bool isAgain,
                                        const std::stop_token &stop)
{
    constexpr std::uint64_t mostStatesToWaitFor = 100'000;
    return isAgain || !rulesOf(*trace).ratios.empty() || trace->stateCount <= mostStatesToWaitFor
               ? withDerivedCounters(trace, stop)
               : trace;
}

} // namespace

struct RunTab::Loaded
{
    Loaded(OpenedRun opened, const WindowRequest &request, const Theme &theme, bool isAgain = false,
           const std::stop_token &stop = {})
        : run(std::move(opened)), state(firstShown(withRules(run.trace, request.rules, stop), isAgain, stop), theme),
          alignment(request.alignment())
    {
        try {
            if (request.scope)
                showScope(state, request.scope(*run.trace));
        } catch (const DamagedFile &) {
            throw;
        } catch (const std::runtime_error &error) {
            complaint = plainText(error.what());
        }
    }

    Loaded(OpenedRun opened, Opening how, const Theme &theme, const std::stop_token &stop)
        : Loaded(std::move(opened), how.request(), theme, how.hasGraphsToKeep(), stop)
    {
        how.arrange(state);
        opening = std::move(how);
    }

    OpenedRun run;
    ViewState state;
    std::optional<Opening> opening; // unless only the rules have changed
    Alignment alignment;
    QString complaint;                     // about the range or the lanes that were asked for
    std::shared_ptr<RunFollower> follower; // of a recording that grows
    std::filesystem::path recording;
};

RunTab::RunTab(WindowRequest request, WindowServices services)
    : m_request(std::move(request)), m_services(services),
      m_title(m_request.isDemo ? tr("Demo") : runTitle(m_request.paths)), m_pages(new QStackedWidget),
      m_keeper(new ViewKeeper(*this, services))
{
    showNoticePage();
    auto *splitter = new QSplitter(Qt::Vertical);
    splitter->setChildrenCollapsible(false);
    splitter->setHandleWidth(1);
    splitter->addWidget(m_pages);
    splitter->setStretchFactor(0, 1);
    if (m_request.program) {
        m_output = new OutputPane(m_request.program);
        splitter->addWidget(m_output);
    }
    auto *column = new QVBoxLayout(this);
    column->setContentsMargins({});
    column->setSpacing(0);
    column->addWidget(splitter, 1);

    connect(&DamageAlarm::instance(), &DamageAlarm::raised, this, &RunTab::takeDamage);
    connect(&m_loading, &LatestJob::failed, this, [this](const QString &message) { m_notice->showError(message); });
    connect(&services.appearance, &Appearance::changed, this, [this] {
        if (m_viewport)
            m_viewport->setTheme(m_services.appearance.theme());
    });
    load(m_request.alignment());
}

RunTab::~RunTab()
{
    m_keeper->remember();
    delete m_notice;
    dropView();
}

void RunTab::showNoticePage()
{
    delete m_notice;
    delete m_pages->widget(0);
    m_notice = new Notice;
    m_pages->addWidget(makeNoticePage(*m_notice));
    connect(m_notice, &Notice::dismissed, this, &RunTab::closeRequested);
}

OpenedRun RunTab::run() const
{
    if (!m_view)
        return {};
    return {m_viewport->state().trace, m_isFromCache ? m_mappedFile : ""};
}

void RunTab::takeDamage(DamageAlarm::Report &report)
{
    if (report.file != m_mappedFile)
        return;
    const bool wasTaken = std::exchange(report.isTaken, true);
    if (std::exchange(m_isDamaged, true))
        return;
    if (m_isFromCache && !wasTaken)
        m_services.cache.tellOfDamagedEntry(m_title);
    QMetaObject::invokeMethod(this, [this, cause = report.cause] { leaveDamagedRun(cause); }, Qt::QueuedConnection);
}

// What the view shows may be half made, so all of it goes.
void RunTab::leaveDamagedRun(const QString &cause)
{
    if (!m_isDamaged) // it has been read again meanwhile
        return;
    Q_EMIT viewAboutToChange();
    m_loading.cancel();
    if (m_isFromCache && m_viewport)
        m_interrupted = m_viewport->state();
    dropView();
    showNoticePage();
    if (m_isFromCache)
        load(m_request.alignment(), EntryUse::Replace);
    else
        m_notice->showError(cause);
    Q_EMIT viewChanged();
}

void RunTab::dropView()
{
    if (!m_viewport)
        return;
    m_deriving.cancel();
    ViewState last = m_viewport->state();
    delete m_liveBar;
    m_view.reset();
    m_viewport.reset();
    discard(std::move(last));
}

bool RunTab::canReload() const
{
    return std::ranges::count(m_request.paths, "-") == 0;
}

void RunTab::reload(const Alignment &alignment)
{
    if (m_view) {
        delete m_notice;
        m_notice = m_services.notices.add();
        connect(m_notice, &Notice::dismissed, &m_loading, &LatestJob::cancel);
    }
    load(alignment);
}

void RunTab::setRules(UserRules rules)
{
    if (rules == m_request.rules)
        return;
    m_request.rules = std::move(rules);
    if (!m_view || m_viewport->trace().isGrowing) {
        reload(m_request.alignment());
        return;
    }
    delete m_notice;
    m_notice = m_services.notices.add();
    m_notice->showProgress([] { return Notice::Status{tr("Applying your categories and ratios")}; });
    connect(m_notice, &Notice::dismissed, &m_loading, &LatestJob::cancel);
    m_loading.start([opened = run(), request = m_request, theme = m_services.appearance.theme()](
                        const std::stop_token &stop) { return Loaded(opened, request, theme, true, stop); },
                    [this](Loaded loaded) {
                        present(std::move(loaded));
                        delete m_notice;
                    });
}

void RunTab::load(const Alignment &alignment, EntryUse use)
{
    using Outcome = std::variant<Loaded, SeveralRuns>;
    delete m_chooser;
    const auto progress = std::make_shared<Progress>();
    m_notice->showProgress([title = m_title, progress] { return loadingStatus(title, *progress); });
    WindowRequest request = m_request;
    request.clocks = alignment.clocks;
    request.shifts = alignment.shifts;
    m_loading.start(
        [request, use, progress, isAgain = m_viewport || m_interrupted, cache = m_services.cache.settings(),
         stateFolder = m_services.stateFolder.value_or(""),
         theme = m_services.appearance.theme()](const std::stop_token &stop) -> Outcome {
            if (request.program)
                awaitRecording(request, stop);
            const std::optional<std::filesystem::path> recording = growingRecording(request.paths);
            const auto follower = recording ? std::make_shared<RunFollower>(*recording) : nullptr;
            if (const auto snapshot = follower ? firstSnapshot(*follower, *progress, stop) : nullptr) {
                Opening opening(stateFolder, request, isAgain);
                opening.meet(*snapshot);
                Loaded loaded({snapshot}, std::move(opening), theme, stop);
                loaded.follower = follower;
                loaded.recording = *recording;
                return loaded;
            }
            OpenedRun run;
            const auto loadWith = [&](EntryUse entryUse) {
                Opening opening(stateFolder, request, isAgain);
                opening.open([&](const WindowRequest &asked) {
                    run = openRequested(asked, cache, entryUse, *progress, stop);
                    return run.trace;
                });
                return Loaded(run, std::move(opening), theme, stop);
            };
            try {
                return loadWith(use);
            } catch (const SeveralRuns &several) {
                return several;
            } catch (const DamagedFile &) {
                if (run.cacheEntry.empty())
                    throw;
                return loadWith(EntryUse::Replace);
            }
        },
        [this](Outcome outcome) {
            if (auto *loaded = std::get_if<Loaded>(&outcome))
                present(std::move(*loaded));
            else
                offerRuns(std::get<SeveralRuns>(outcome));
        });
}

void RunTab::offerRuns(const SeveralRuns &several)
{
    if (m_view || readsPipe(m_request.paths)) {
        m_notice->showError(QString::fromUtf8(several.what()));
        return;
    }
    showNoticePage(); // ends the progress
    auto *chooser = new RunChooser(m_title, several.runs());
    m_chooser = chooser;
    m_pages->setCurrentIndex(m_pages->addWidget(chooser));
    if (isVisible())
        chooser->setFocus();
    connect(chooser, &RunChooser::cancelled, this, &RunTab::closeRequested);
    connect(chooser, &RunChooser::chosen, this, [this](const std::vector<std::filesystem::path> &paths) {
        WindowRequest request = m_request;
        request.paths = paths;
        Q_EMIT runChosen(request);
    });
}

void RunTab::present(Loaded loaded)
{
    Q_EMIT viewAboutToChange();
    m_request.clocks = loaded.alignment.clocks;
    m_request.shifts = loaded.alignment.shifts;
    if (loaded.opening)
        m_request.rules = loaded.opening->request().rules;
    m_request.view = nullptr;
    m_request.scope = nullptr;
    m_request.program = nullptr;
    m_mappedFile = loaded.run.mappedFile();
    m_isFromCache = !loaded.run.cacheEntry.empty();
    m_isDamaged = false;
    m_services.cache.keep(loaded.run);
    const bool follows =
        m_viewport ? m_viewport->isFollowing() : loaded.state.visible.end >= loaded.state.trace->range().end;
    loaded.state.title = m_title;
    if (m_viewport) {
        takePlace(loaded.state, m_viewport->state());
        if (follows && m_viewport->state().visible == m_viewport->extent())
            loaded.state.visible = loaded.state.trace->range();
    } else if (const std::optional<ViewState> interrupted = std::exchange(m_interrupted, std::nullopt)) {
        takePlace(loaded.state, *interrupted);
    }
    auto viewport = std::make_unique<Viewport>(std::move(loaded.state));
    viewport->setFollowing(follows);
    viewport->setTheme(m_services.appearance.theme());
    auto view = std::make_unique<RunView>(*viewport, m_services.exporter, m_pages);
    if (m_view) {
        view->takeSettings(*m_view);
        m_notice->showResult(m_request.clocks == Clocks::Raw ? tr("Read again, with the file's own clocks")
                                                             : tr("Read again"));
    } else {
        view->seekNames(QString::fromStdString(m_request.namePattern));
        delete m_notice;
    }
    if (const QString placement = placementText(viewport->trace()); !placement.isEmpty())
        m_services.notices.add()->showResult(placement);
    if (!loaded.complaint.isEmpty())
        m_services.notices.add()->showError(loaded.complaint);
    if (!m_request.isDemo && canReload())
        addRecentRun(m_request.paths);

    dropView();
    m_viewport = std::move(viewport);
    m_view = std::move(view);
    watchForRewrite(m_viewport->trace(), *m_view);
    m_pages->setCurrentIndex(m_pages->addWidget(m_view.get()));
    connect(m_view.get(), &RunView::commandsChanged, this, &RunTab::commandsChanged);
    if (loaded.follower)
        watch(std::move(loaded.follower), loaded.recording);
    if (lacksDerivedCounters(m_viewport->trace()))
        addDeviceCounters();
    m_keeper->follow(*m_view, loaded.opening);
    Q_EMIT viewChanged();
}

void RunTab::addDeviceCounters()
{
    m_deriving.setPriority(LatestJob::Priority::AfterFrames);
    m_deriving.start([trace = m_viewport->state().trace, theme = m_viewport->state().theme](
                         const std::stop_token &stop) { return ViewState(withDerivedCounters(trace, stop), theme); },
                     [this](ViewState later) {
                         const ViewState &now = m_viewport->state();
                         if (later.trace == now.trace)
                             return;
                         std::tie(later.theme, later.palette, later.hits) = std::tie(now.theme, now.palette, now.hits);
                         m_view->advance(std::move(later));
                     });
}

void RunTab::watch(std::shared_ptr<RunFollower> follower, const std::filesystem::path &recording)
{
    m_feed = new LiveFeed(std::move(follower), m_request, *m_view);
    m_liveBar = new LiveBar(recording, *m_view, *m_feed, m_services.notices);
    static_cast<QBoxLayout *>(layout())->insertWidget(0, m_liveBar);
    connect(m_feed, &LiveFeed::failed, this,
            [this](const QString &message) { m_services.notices.add()->showError(message); });
}

void RunTab::attach()
{
    if (m_feed && m_viewport->trace().isGrowing)
        m_feed->setAttached(true);
}

QList<QList<QAction *>> RunTab::recordActions() const
{
    QList<QList<QAction *>> groups;
    for (const QWidget *part : std::initializer_list<const QWidget *>{m_liveBar, m_output}) {
        if (part != nullptr)
            groups.append(part->actions());
    }
    return groups;
}

} // namespace wideshot
