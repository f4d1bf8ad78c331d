#include "app/saved_view/view_keeper.h"

#include "app/commands/saved_view/merging.h"
#include "app/commands/saved_view/view_file.h"
#include "app/commands/saved_view/view_input.h"
#include "app/saved_view/saved_state.h"
#include "app/window/exporter.h"
#include "app/window/run_view.h"
#include "app/window/settings.h"
#include "model/text.h"
#include "views/common/qt_text.h"
#include "views/common/succession.h"
#include "views/common/viewport.h"
#include "views/output/output_file.h"

#include <QFileDialog>
#include <fmt/format.h>

namespace wideshot {
namespace {

bool isSameAlignment(const Alignment &a, const Alignment &b)
{
    const auto partsOf = [](const SourceShift &shift) { return std::tie(shift.path, shift.amount); };
    return a.clocks == b.clocks && std::ranges::equal(a.shifts, b.shifts, {}, partsOf, partsOf);
}

} // namespace

// Quick to take; a worker makes the rest of it.
struct ViewKeeper::Snapshot
{
    ViewState state;
    WidgetPlace widgets;
    WindowRequest request;
    std::string fingerprint;

    [[nodiscard]] SavedView run() const
    {
        return {.paths = readsPipe(request.paths) ? RunPaths() : request.paths, .isDemo = request.isDemo};
    }

    [[nodiscard]] SavedView runAndPlace() const
    {
        SavedView view = run();
        view.alignment = request.alignment();
        view.place = savedPlaceOf(state);
        view.place.find = widgets.find;
        view.place.findsInArguments = widgets.findsInArguments;
        if (widgets.topLane)
            view.place.lanes.top = laneListOf(*state.trace, {*widgets.topLane});
        return view;
    }
};

// What the run's memory holds, as far as this tab knows. Of failures in a row, only the first throws.
struct ViewKeeper::Written
{
    RunMemory memory;
    Annotations annotations;
    std::optional<std::string> place;
    bool haveAnnotationsFailed = false;
    bool hasPlaceFailed = false;

    void writeAnnotations(const Snapshot &now)
    try {
        SavedView view = now.run();
        view.fingerprint = now.fingerprint;
        view.annotations = annotationsOf(now.state, now.request.rules);
        if (view.annotations == annotations)
            return;
        memory.writeAnnotations(view, annotations);
        annotations = std::move(view.annotations);
        haveAnnotationsFailed = false;
    } catch (const OutputError &error) {
        if (!std::exchange(haveAnnotationsFailed, true)) {
            throw OutputError(fmt::format(
                "Your notes, marks and rules are not being kept; File > Save View keeps them. {}", error.what()));
        }
    }

    void writePlace(const Snapshot &now)
    try {
        SavedView view = now.runAndPlace();
        if (now.state.trace->isGrowing || (view.paths.empty() && !view.isDemo))
            return;
        // What the window has arranged by itself, it does again to suit its size.
        if (!now.widgets.areLanesUsers) {
            view.place.lanes.expanded.reset();
            view.place.lanes.fitsAll.reset();
        }
        if (!now.widgets.areGraphsUsers)
            view.place.graphs.reset();
        const bool isDefault = viewText({.alignment = view.alignment, .place = view.place}) == viewText({});
        view.fingerprint = now.fingerprint;
        if (std::string text = viewText(view); text != place) {
            isDefault ? memory.forgetPlace() : memory.writePlace(view);
            place = std::move(text);
        }
    } catch (const OutputError &error) {
        if (!std::exchange(hasPlaceFailed, true))
            throw OutputError(fmt::format("Your place in the run is not being remembered. {}", error.what()));
    }
};

ViewKeeper::ViewKeeper(RunTab &tab, WindowServices services) : QObject(&tab), m_tab(tab), m_services(services)
{
    m_timer.setSingleShot(true);
    connect(&m_timer, &QTimer::timeout, this, &ViewKeeper::remember);
    connect(&tab, &RunTab::viewAboutToChange, this, &ViewKeeper::remember);
}

void ViewKeeper::follow(RunView &view, const std::optional<Opening> &opening)
{
    using namespace std::chrono_literals;
    if (opening)
        m_fingerprint = opening->outcome().fingerprint;
    if (opening && !opening->outcome().isAgain) {
        const Opening::Outcome &outcome = opening->outcome();
        m_written = std::make_shared<Written>(Written{outcome.memory, outcome.remembered});
        if (outcome.place)
            view.takeWidgetPlace(*outcome.place);
        if (const SavedView *opened = opening->request().view.get())
            m_file = opened->file;
        if (!outcome.fault.empty())
            m_services.notices.add()->showError(plainText(outcome.fault));
        say(outcome.remarks);
    }
    for (const auto changed : {&Viewport::notesChanged, &Viewport::marksChanged})
        connect(&view.viewport(), changed, this, [this] { rememberWithin(100ms); });
    for (const auto changed :
         {&Viewport::visibleChanged, &Viewport::selectionChanged, &Viewport::lanesChanged, &Viewport::graphsChanged,
          &Viewport::hitsChanged, &Viewport::metricChanged, &Viewport::looksChanged})
        connect(&view.viewport(), changed, this, [this] { rememberWithin(1s); });
    connect(&view.viewport(), &Viewport::traceChanged, this, [this](const Succession &succession) {
        if (!succession.from().isGrowing)
            return;
        m_fingerprint = fingerprintOf(succession.to());
        rememberWithin(1s); // its marks may have moved
    });
    rememberWithin(opening ? 1s : 100ms);

    std::optional<Awaited> awaited = std::exchange(m_awaited, std::nullopt);
    if (awaited && (!awaited->alignment || isSameAlignment(*awaited->alignment, m_tab.request().alignment())))
        QMetaObject::invokeMethod(
            this, [this, saved = std::move(awaited->view)] { apply(saved); }, Qt::QueuedConnection);
}

ViewKeeper::Snapshot ViewKeeper::snapshot() const
{
    return {m_tab.view()->viewport().state(), m_tab.view()->widgetPlace(), m_tab.request(), m_fingerprint};
}

// Changes that go on and on do not put it off.
void ViewKeeper::rememberWithin(std::chrono::milliseconds delay)
{
    if (!m_timer.isActive() || m_timer.remainingTimeAsDuration() > delay)
        m_timer.start(delay);
}

void ViewKeeper::remember()
{
    m_timer.stop();
    if (!m_tab.view() || !m_written || !m_services.stateFolder)
        return;
    const auto now = std::make_shared<const Snapshot>(snapshot());
    for (const auto write : {&Written::writeAnnotations, &Written::writePlace}) {
        queueWrite([written = m_written, write, now] { std::invoke(write, *written, *now); },
                   [notices = QPointer(&m_services.notices)](const QString &message) {
                       if (notices)
                           notices->add()->showError(message);
                   });
    }
}

void ViewKeeper::askToSave()
{
    if (!m_file.empty())
        setSetting("exportFolder", QFileInfo(pathText(m_file)).absolutePath());
    m_services.exporter.askForFile(
        tr("Save View"), QFileInfo(m_file.empty() ? m_tab.title() : pathText(m_file)).completeBaseName(),
        {{tr("Wideshot view"), "wsview"}},
        [now = snapshot()](const std::filesystem::path &path, const std::stop_token &, Progress &) {
            if (path.extension() != viewSuffix)
                throw OutputError(printable(path.native()) + " was not written: end its name in .wsview.");
            SavedView view = now.runAndPlace();
            view.annotations = annotationsOf(now.state, now.request.rules);
            writeView(view, path);
            std::vector<std::string> losses;
            if (view.paths.empty() && !view.isDemo)
                losses.emplace_back("The run came through a pipe, so the view cannot open it; apply it to a run.");
            return losses;
        });
}

void ViewKeeper::askToApply()
{
    auto *dialog = new QFileDialog(&m_tab, tr("Apply View"), setting("exportFolder").toString());
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setFileMode(QFileDialog::ExistingFile);
    dialog->setNameFilters({tr("Wideshot view (*.wsview)"), tr("Any file (*)")});
    auto *reading = new LatestJob(this);
    connect(reading, &LatestJob::failed, this,
            [this](const QString &message) { m_services.notices.add()->showError(message); });
    connect(dialog, &QFileDialog::fileSelected, this, [this, reading](const QString &file) {
        reading->start(
            [file = pathOf(file), request = m_tab.request()](const std::stop_token &) {
                WindowRequest run = request;
                SavedView view = viewForRun(file, run.paths, run.isDemo);
                if (!isViewOf(view, run.paths))
                    view.alignment.shifts = run.shifts;
                return view;
            },
            [this](SavedView view) { apply(std::move(view)); });
    });
    dialog->open();
}

void ViewKeeper::apply(SavedView view)
{
    if (!m_tab.view()) {
        m_awaited = {std::move(view)};
        return;
    }
    const Alignment present = m_tab.request().alignment();
    if (!isSameAlignment(view.alignment, present) &&
        (readsPipe(m_tab.request().paths) || !m_tab.view()->viewport().trace().wshotPath.empty())) {
        view.alignment = present;
        view.remarks.emplace_back("The clocks of this run cannot be changed, and stay as they are.");
    }
    const Alignment alignment = view.alignment;
    UserRules rules = merged(view.annotations.rules, m_tab.request().rules);
    if (!isSameAlignment(alignment, present)) {
        m_awaited = {std::move(view), alignment};
        m_tab.reload(alignment);
    } else if (rules != m_tab.request().rules) {
        m_awaited = {std::move(view), alignment};
        m_tab.setRules(std::move(rules));
    } else {
        show(view);
    }
}

void ViewKeeper::show(const SavedView &view)
{
    const ViewState &present = m_tab.view()->viewport().state();
    ViewState state(present.trace, present.theme);
    state.notes = present.notes;
    state.marks = present.marks;
    std::vector<std::string> sentences = view.remarks;
    std::ranges::move(applyView(state, view), std::back_inserter(sentences));
    m_tab.view()->showState(state);
    m_tab.view()->takeWidgetPlace(view.place);
    if (!view.file.empty()) {
        m_file = view.file;
        sentences.insert(sentences.begin(), "Applied " + view.file.filename().native());
    }
    say(sentences);
}

void ViewKeeper::say(const std::vector<std::string> &sentences)
{
    QStringList lines;
    for (const std::string &sentence : sentences)
        lines.append(plainText(sentence));
    if (!lines.isEmpty())
        m_services.notices.add()->showResult(lines.join('\n'));
}

} // namespace wideshot
