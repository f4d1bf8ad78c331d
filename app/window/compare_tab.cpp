#include "app/window/compare_tab.h"

#include "app/commands/saved_view/merging.h"
#include "app/window/appearance.h"
#include "app/window/exporter.h"
#include "app/window/notices.h"
#include "app/window/panel_list.h"
#include "app/window/rewrite_watch.h"
#include "app/window/settings.h"
#include "app/window/window_cache.h"
#include "model/analysis/applied_rules.h"
#include "views/common/qt_text.h"
#include "views/compare/compare_view.h"
#include "views/compare/linked_timelines.h"
#include "views/compare/scaling_view.h"
#include "views/panel/discard.h"

#include <QAction>

namespace wideshot {
namespace {

// How far the work has come: the runs are read one after the other, and then compared.
struct CompareProgress
{
    std::atomic<qsizetype> run = 0;
    Progress ofRun;
};

std::filesystem::path wholePathOf(const std::filesystem::path &path)
{
    std::error_code unreachable;
    return path == "-" ? path : (std::filesystem::absolute(path, unreachable) / "").lexically_normal().parent_path();
}

// The deepest folder that holds them all.
std::filesystem::path commonFolderOf(const std::vector<RunPaths> &runs)
{
    std::optional<std::filesystem::path> common;
    for (const RunPaths &paths : runs) {
        if (paths.empty() || paths.front() == "-")
            continue;
        const std::filesystem::path folder = paths.front().parent_path();
        common = common.value_or(folder);
        while (std::ranges::mismatch(*common, folder).in1 != common->end())
            common = common->parent_path();
    }
    return common.value_or("");
}

// Has those that were mapped from this entry of the cache read from their sources. False if there are none.
bool passOverEntry(std::vector<RunToCompare> &runs, std::string_view entry)
{
    bool isAmongThem = false;
    for (RunToCompare &run : runs) {
        if (run.opened.cacheEntry == entry) {
            run = {.request = run.request, .use = EntryUse::Replace};
            isAmongThem = true;
        }
    }
    return isAmongThem;
}

} // namespace

struct CompareTab::Compared
{
    std::vector<RunToCompare> runs;
    std::vector<ViewState> states; // of a scaling, only the first run's
    ComparedRuns change;
    std::shared_ptr<const Scaling> scaling;

    void read(const RunCache &cache, CompareProgress &progress, const std::stop_token &stop)
    {
        progress.run = 0;
        for (RunToCompare &run : runs) {
            if (!run.opened.trace)
                run.opened = openRequested(run.request, cache, run.use, progress.ofRun, stop);
            progress.ofRun.start(Progress::Phase::Reading, 0);
            ++progress.run;
        }
        // Runs are only comparable by the same categories.
        UserRules rules;
        for (const RunToCompare &run : runs)
            rules = merged(std::move(rules), run.request.rules);
        for (RunToCompare &run : runs)
            run.opened.trace = withRules(run.opened.trace, rules, stop);
    }

    // Takes the states that it has, or else shows each run as it opens.
    void findChange(const QStringList &titles, const Theme &theme, const std::stop_token &stop)
    {
        for (std::size_t run = states.size(); run < runs.size(); ++run) {
            ViewState &state = states.emplace_back(runs[run].opened.trace, theme);
            state.title = titles[static_cast<qsizetype>(run)];
            state.notes = runs[run].notes;
            state.marks = runs[run].marks.value_or(state.marks);
        }
        change = compareScopes({states[runA], states[runB]}, {comparedScope(states[runA]), comparedScope(states[runB])},
                               stop);
    }

    void findScaling(const QStringList &titles, const Theme &theme, const std::stop_token &stop)
    {
        std::vector<ComparedPart> parts;
        parts.reserve(runs.size());
        for (const RunToCompare &run : runs)
            parts.push_back({run.opened.trace, run.opened.trace->wholeScope()});
        std::vector<ScaledRun> scaled;
        for (const std::shared_ptr<const RunTimes> &times : comparableTimesOf(parts, ComparePer::Fitting, stop))
            scaled.push_back({titles[std::ssize(scaled)].toStdString(), times});
        scaling = scalingOf(std::move(scaled), stop);
        states.emplace_back(runs.front().opened.trace, theme);
    }
};

QStringList comparedTitles(const std::vector<RunToCompare> &runs)
{
    std::vector<RunPaths> paths;
    QStringList titles;
    for (const RunToCompare &run : runs) {
        std::ranges::transform(run.request.paths, std::back_inserter(paths.emplace_back()), wholePathOf);
        titles.append(run.request.isDemo ? CompareTab::tr("Demo") : runTitle(paths.back()));
    }
    const QStringList shortest = titles;
    const std::filesystem::path common = commonFolderOf(paths);
    for (qsizetype run = 0; run < titles.size(); ++run) {
        const RunPaths &own = paths[static_cast<std::size_t>(run)];
        if (shortest.count(shortest[run]) > 1 && !own.empty() && own.front().parent_path() != common)
            titles[run] = plainText(pathText(own.front().lexically_proximate(common)).toStdString());
    }
    return titles;
}

CompareTab::CompareTab(CompareMode mode, std::vector<RunToCompare> runs, WindowServices services)
    : m_mode(mode), m_runs(std::move(runs)), m_services(services)
{
    showNoticePage();
    connect(&DamageAlarm::instance(), &DamageAlarm::raised, this, &CompareTab::takeDamage);
    connect(&m_job, &LatestJob::failed, this, [this](const QString &message) { m_notice->showError(message); });
    connect(&services.appearance, &Appearance::changed, this, &CompareTab::applyTheme);
    compare(m_runs, false);
}

CompareTab::~CompareTab()
{
    delete m_notice;
    discard(std::move(m_runs));
}

void CompareTab::showNoticePage()
{
    delete m_notice;
    m_change = nullptr;
    m_scaling = nullptr;
    setFocusProxy(nullptr);
    delete currentWidget();
    m_notice = new Notice;
    addWidget(makeNoticePage(*m_notice));
    connect(m_notice, &Notice::dismissed, this, &CompareTab::closeRequested);
}

void CompareTab::takeDamage(DamageAlarm::Report &report)
{
    const auto run =
        std::ranges::find(m_runs, report.file, [](const RunToCompare &each) { return each.opened.mappedFile(); });
    if (run == m_runs.end())
        return;
    const bool wasTaken = std::exchange(report.isTaken, true);
    if (std::exchange(m_damagedFile, report.file) == report.file)
        return;
    if (!run->opened.cacheEntry.empty() && !wasTaken)
        m_services.cache.tellOfDamagedEntry(runTitle(run->request.paths));
    QMetaObject::invokeMethod(this, [this, report] { leaveDamagedRun(report); }, Qt::QueuedConnection);
}

void CompareTab::leaveDamagedRun(const DamageAlarm::Report &report)
{
    if (m_damagedFile.empty()) // the runs have been read again meanwhile
        return;
    m_job.cancel();
    showNoticePage();
    if (passOverEntry(m_runs, report.file))
        compare(m_runs, false);
    else
        m_notice->showError(report.cause);
    Q_EMIT changed();
}

QString CompareTab::title() const
{
    const QStringList titles = comparedTitles(m_runs);
    if (m_mode == CompareMode::Scaling)
        return tr("Scaling of %1 runs").arg(titles.size());
    return tr("%1 → %2").arg(titles[runA], titles[runB]);
}

QString CompareTab::description() const
{
    QStringList lines;
    for (const RunToCompare &run : m_runs)
        lines.append(run.request.isDemo ? tr("Demo") : pathText(run.request.paths.front()));
    return lines.join('\n');
}

bool CompareTab::canReload() const
{
    return std::ranges::none_of(m_runs,
                                [](const RunToCompare &run) { return std::ranges::count(run.request.paths, "-") > 0; });
}

void CompareTab::reload()
{
    std::vector<RunToCompare> runs;
    runs.reserve(m_runs.size());
    for (const RunToCompare &run : m_runs)
        runs.push_back({run.request});
    compare(std::move(runs), false);
}

void CompareTab::swapRuns()
{
    compare({m_runs[runB], m_runs[runA]}, true);
}

void CompareTab::compare(std::vector<RunToCompare> runs, bool isSwap)
{
    if (m_change != nullptr || m_scaling != nullptr) {
        delete m_notice;
        m_notice = m_services.notices.add();
        connect(m_notice, &Notice::dismissed, &m_job, &LatestJob::cancel);
    }
    const QStringList titles = comparedTitles(runs);
    const auto progress = std::make_shared<CompareProgress>();
    m_notice->showProgress([titles, progress] {
        const qsizetype run = progress->run;
        return run < titles.size() ? loadingStatus(titles[run], progress->ofRun) : Notice::Status{tr("Comparing…")};
    });
    Compared given{std::move(runs)};
    if (isSwap)
        given.states = {m_change->states()[runB], m_change->states()[runA]};
    m_job.start(
        [given, titles, progress, mode = m_mode, cache = m_services.cache.settings(),
         theme = m_services.appearance.theme()](const std::stop_token &stop) {
            for (Compared compared = given;; compared.states.clear()) {
                try {
                    compared.read(cache, *progress, stop);
                    mode == CompareMode::Change ? compared.findChange(titles, theme, stop)
                                                : compared.findScaling(titles, theme, stop);
                    return compared;
                } catch (const DamagedFile &damage) {
                    if (!passOverEntry(compared.runs, damage.file()))
                        throw;
                }
            }
        },
        [this, isSwap](Compared compared) { present(std::move(compared), isSwap); });
}

QWidget *CompareTab::makeView(Compared &compared)
{
    if (m_mode == CompareMode::Scaling)
        return m_scaling = new ScalingView(std::move(compared.scaling), std::move(compared.states.front()));
    m_change = new CompareView({compared.states[runA], compared.states[runB]}, std::move(compared.change));
    connect(m_change->swapAction(), &QAction::triggered, this, &CompareTab::swapRuns);
    connect(m_change, &CompareView::failed, this,
            [this](const QString &message) { m_services.notices.add()->showError(message); });
    if (const LinkedTimelines *timelines = m_change->timelines())
        connect(timelines, &LinkedTimelines::activeTimelineChanged, this, &CompareTab::changed);
    return m_change;
}

void CompareTab::present(Compared compared, bool isSwap)
{
    discard(std::exchange(m_runs, std::move(compared.runs)));
    m_damagedFile.clear();
    for (RunToCompare &run : m_runs) {
        m_services.exporter.protect(run.opened.trace);
        m_services.cache.keep(run.opened);
    }
    const bool hadView = m_change != nullptr || m_scaling != nullptr;
    QWidget *before = currentWidget();
    QWidget *view = makeView(compared);
    for (const RunToCompare &run : m_runs)
        watchForRewrite(*run.opened.trace, *view);
    applyTheme();
    takePanelSettings(*view, *before);
    m_services.exporter.serve(*view, title());
    if (hadView && !isSwap)
        m_notice->showResult(tr("Read again"));
    else
        delete m_notice;
    setCurrentIndex(addWidget(view));
    setFocusProxy(view);
    delete before;
    if (isVisible())
        setFocus();
    Q_EMIT changed();
}

void CompareTab::applyTheme()
{
    if (m_change != nullptr)
        m_change->setTheme(m_services.appearance.theme());
    if (m_scaling != nullptr)
        m_scaling->setTheme(m_services.appearance.theme());
}

} // namespace wideshot
