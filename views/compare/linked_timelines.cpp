#include "views/compare/linked_timelines.h"

#include "model/analysis/profile.h"
#include "views/common/qt_text.h"
#include "views/common/viewport.h"
#include "views/compare/comparison_pictures.h"
#include "views/panel/controls.h"
#include "views/panel/icons.h"
#include "views/timeline/lane_canvas.h"
#include "views/timeline/lane_edits.h"
#include "views/timeline/timeline_actions.h"
#include "views/timeline/timeline_view.h"

#include <QAction>
#include <QApplication>
#include <QBoxLayout>
#include <QScopedValueRollback>
#include <QSplitter>

namespace wideshot {

// A subject in one run.
struct LinkedTimelines::Found
{
    Found() = default;
    Found(const Comparison &comparison, std::size_t run, const ComparedSubject &subject, const std::stop_token &stop)
    {
        const RunTimes &times = *comparison.runs[run];
        const Trace &trace = *times.trace;
        const std::string spellings = subject.name ? comparison.spellingsOf(*subject.name, run) : "";
        if (spellings.empty() || !times.hasStates())
            return;
        hits = std::make_shared<EventIndex>(trace, EventFilter{.pattern = spellings, .isFind = true}, stop);
        const auto interval = subject.interval ? comparison.intervals[*subject.interval].intervals[run] : std::nullopt;
        if (subject.interval && !interval)
            return;
        const std::optional<PathId> wanted = interval ? times.intervals[*interval].path : std::nullopt;
        const MetricId metric = times.metric ? findMetric(trace, times.metric->name).value_or(0) : 0;
        longest = longestProfiled(
            trace, times.scope, metric,
            [&](const Path &path, PathId id) {
                return wanted ? id == *wanted
                              : id != rootPath && path.name < trace.names.size() && hits->names()[path.name];
            },
            stop);
    }

    std::shared_ptr<const EventIndex> hits;
    std::optional<State> longest;
};

LinkedTimelines::LinkedTimelines(const OfBothRuns<Viewport *> &viewports, const ComparedRuns &runs)
    : Panel(*viewports[runA], tr("Timelines")), m_viewports(viewports), m_runs(runs),
      m_link(new QAction(icon("link"), tr("Lin&k Axes"), this))
{
    auto *splitter = new QSplitter(Qt::Vertical);
    splitter->setChildrenCollapsible(false);
    splitter->setHandleWidth(1);
    auto *layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->addWidget(splitter);
    for (const std::size_t run : bothRuns) {
        if (viewports[run]->trace().hasTimeAxis())
            addTimeline(run);
    }
    splitter->setSizes({1000, 1000});
    activate(m_timelines[runA] != nullptr ? runA : runB);
    offerPicture();

    m_link->setShortcut(Qt::Key_L);
    m_link->setCheckable(true);
    m_link->setEnabled(splitter->count() == 2);
    connect(m_link, &QAction::toggled, this, &LinkedTimelines::link);
    m_link->setChecked(m_link->isEnabled());
    connect(qApp, &QApplication::focusChanged, this, [this](QWidget *, const QWidget *focus) {
        for (const std::size_t run : bothRuns) {
            if (run != m_active && m_timelines[run] != nullptr && m_timelines[run]->isAncestorOf(focus))
                activate(run);
        }
    });
}

void LinkedTimelines::addTimeline(std::size_t run)
{
    Viewport &own = *m_viewports[run];
    m_timelines[run] = new TimelineView(own);
    m_timelines[run]->setHasPanels(false);
    QLabel *letter = plainLabel(letterOfRun(run), "heading");
    letter->setAlignment(Qt::AlignCenter);
    letter->setFixedWidth(fontMetrics().height() + 10);
    letter->setToolTip(plainToolTip(own.state().title));
    auto *row = new QWidget;
    auto *layout = new QHBoxLayout(row);
    layout->setContentsMargins({});
    layout->setSpacing(0);
    layout->addWidget(letter);
    layout->addWidget(m_timelines[run], 1);
    findChild<QSplitter *>()->addWidget(row);

    connect(&own, &Viewport::visibleChanged, this, [this, run] { follow(run); });
    connect(&own, &Viewport::hoverChanged, this, [this, run] { followPointer(run); });
    connect(&own, &Viewport::selectionChanged, this, [this, run] { noteSelection(run); });
    connect(&own, &Viewport::marginsChanged, this, [this, run] {
        if (TimelineView *other = m_timelines[1 - run])
            other->setNameWidth(m_timelines[run]->nameWidth());
    });
    connect(&own, &Viewport::looksChanged, this, [this, &own, before = own.state().theme]() mutable {
        if (std::exchange(before, own.state().theme) != own.state().theme)
            refreshSoon();
    });
}

// Two timelines have the same keys, and Qt would obey neither.
void LinkedTimelines::activate(std::size_t run)
{
    m_active = run;
    for (TimelineView *each : m_timelines) {
        for (std::size_t command = 0; each != nullptr && command < std::size_t(TimelineCommand::Count); ++command) {
            QAction *action = each->commands().action(static_cast<TimelineCommand>(command));
            each == m_timelines[run] ? each->canvas().addAction(action) : each->canvas().removeAction(action);
        }
    }
    setFocusProxy(m_timelines[run]);
    Q_EMIT activeTimelineChanged();
}

void LinkedTimelines::link(bool isLinked)
{
    const Time end = std::max(m_viewports[runA]->trace().range().end, m_viewports[runB]->trace().range().end);
    const auto showsAll = [](const Viewport *each) { return each->state().visible == each->extent(); };
    const bool showedAll = showsAll(m_viewports[m_active]);
    {
        const QScopedValueRollback moving(m_isMoving, true);
        for (Viewport *each : m_viewports)
            each->extendTo(isLinked ? end : 0);
        if (isLinked && showedAll)
            m_viewports[m_active]->setVisible({0, end});
    }
    measureShift();
    follow(m_active);
}

void LinkedTimelines::follow(std::size_t leader)
{
    if (m_isMoving || !m_link->isChecked())
        return;
    const QScopedValueRollback moving(m_isMoving, true);
    const TimeRange visible = m_viewports[leader]->state().visible;
    if (visible == m_viewports[leader]->extent())
        m_shift = 0;
    const Time shift = leader == runA ? m_shift : -m_shift;
    m_viewports[1 - leader]->continueScroll();
    m_viewports[1 - leader]->setVisible({visible.begin + shift, visible.end + shift});
}

void LinkedTimelines::followPointer(std::size_t leader)
{
    if (m_isMoving || !m_link->isChecked())
        return;
    const QScopedValueRollback moving(m_isMoving, true);
    Viewport &follower = *m_viewports[1 - leader];
    const std::optional<Time> time = m_viewports[leader]->hoverTime();
    const Time shift = follower.state().visible.begin - m_viewports[leader]->state().visible.begin;
    follower.setHover(time ? std::optional(*time + shift) : std::nullopt);
}

void LinkedTimelines::lead(const ComparedSubject &subject, bool zooms)
{
    m_leading.start(
        [comparison = m_runs.comparison, subject](const std::stop_token &stop) {
            return OfBothRuns<Found>{Found(*comparison, runA, subject, stop), Found(*comparison, runB, subject, stop)};
        },
        [this, zooms](const OfBothRuns<Found> &found) { show(found, zooms); });
}

void LinkedTimelines::show(const OfBothRuns<Found> &found, bool zooms)
{
    {
        const QScopedValueRollback moving(m_isMoving, true);
        for (const std::size_t run : bothRuns) {
            Viewport &own = *m_viewports[run];
            const std::optional<State> &state = found[run].longest;
            own.setHits(found[run].hits);
            // Selecting a state would give up the area that is being compared.
            const bool keepsArea = std::holds_alternative<Scope>(own.state().selection);
            if (zooms && state)
                keepsArea ? own.revealTime(state->begin, state->lane) : own.reveal(*state);
            else if (!keepsArea)
                own.setSelection(state ? Selection(*state) : Selection());
        }
    }
    if (zooms)
        zoomTo(found);
}

void LinkedTimelines::zoomTo(const OfBothRuns<Found> &found)
{
    Time longest = 1;
    Time earliest = maxTime;
    for (const Found &each : found) {
        if (each.longest) {
            longest = std::max(longest, each.longest->duration());
            earliest = std::min(earliest, each.longest->begin);
        }
    }
    const Time margin = std::min(longest / 2, earliest);
    for (const std::size_t run : bothRuns) {
        const std::optional<State> &state = found[run].longest;
        const QScopedValueRollback moving(m_isMoving, found[1 - run].longest.has_value());
        if (state)
            m_viewports[run]->setVisible({state->begin - margin, state->begin + longest + (longest / 2)});
    }
    measureShift();
}

void LinkedTimelines::noteSelection(std::size_t run)
{
    if (m_isMoving)
        return;
    m_leading.cancel();
    for (Viewport *each : m_viewports)
        each->setHits(nullptr);
    if (const auto *state = std::get_if<State>(&m_viewports[run]->state().selection))
        Q_EMIT stateChosen(run, state->path);
}

OfBothRuns<ViewState> LinkedTimelines::states() const
{
    return {m_viewports[runA]->state(), m_viewports[runB]->state()};
}

// First once the timelines have their room, and then whenever the theme has given each run its own colours again.
void LinkedTimelines::refresh()
{
    const bool mustArrange = !std::exchange(m_areLanesArranged, true);
    int nameWidth = 0;
    for (const std::size_t run : bothRuns) {
        if (m_timelines[run] != nullptr && mustArrange)
            m_viewports[run]->setLanes(withRanksInSight(m_viewports[run]->state(), m_timelines[run]->height()));
        nameWidth = std::max(nameWidth, m_timelines[run] != nullptr ? m_timelines[run]->nameWidth() : 0);
    }
    for (TimelineView *each : m_timelines) {
        if (each != nullptr)
            each->setNameWidth(nameWidth);
    }
    job().start(
        [before = states()](const std::stop_token &stop) {
            OfBothRuns<ViewState> shared = before;
            shareColours(shared, stop);
            return shared;
        },
        [this](const OfBothRuns<ViewState> &shared) {
            for (const std::size_t run : bothRuns)
                m_viewports[run]->setPalette(shared[run].palette);
        });
}

// Those of the same runs, swapped or read again.
void LinkedTimelines::takeSettings(const Panel &other)
{
    const auto &before = static_cast<const LinkedTimelines &>(other);
    m_link->setChecked(m_link->isEnabled() && before.m_link->isChecked());
    for (Viewport *each : m_viewports) {
        for (const Viewport *old : before.m_viewports) {
            if (old->state().title != each->state().title)
                continue;
            const QScopedValueRollback moving(m_isMoving, true);
            each->setVisible(old->state().visible == old->extent() ? each->extent() : old->state().visible);
            m_areLanesArranged = old->state().trace == each->state().trace;
        }
    }
    measureShift();
}

void LinkedTimelines::measureShift()
{
    m_shift = m_viewports[runB]->state().visible.begin - m_viewports[runA]->state().visible.begin;
}

bool LinkedTimelines::isBusy() const
{
    return Panel::isBusy() || m_leading.isRunning();
}

PictureMaker LinkedTimelines::pictureMaker()
{
    return [runs = m_runs, shown = states()](QSize size, qreal, const PictureStyle &style) {
        return timelinesPicture(runs, shown, size, style);
    };
}

} // namespace wideshot
