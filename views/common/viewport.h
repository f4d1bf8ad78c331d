#pragma once

#include "views/common/time_axis.h"
#include "views/common/view_state.h"

#include <QDeadlineTimer>
#include <QObject>

#include <optional>
#include <vector>

class QPaintDevice;

namespace wideshot {

class Succession;

struct PointerPreferences
{
    bool wheelZooms = false; // instead of scrolling
    bool dragZooms = false;  // instead of selecting
};

// The one object through which a run's views talk. Setting what is already set emits nothing.
class Viewport : public QObject
{
    Q_OBJECT

public:
    explicit Viewport(ViewState state, QObject *parent = nullptr);

    [[nodiscard]] const ViewState &state() const { return m_state; }
    [[nodiscard]] const Trace &trace() const { return *m_state.trace; }

    // The run's range, or a longer one while the time axis is shared with a longer run.
    [[nodiscard]] TimeRange extent() const { return {0, std::max(m_sharedEnd, trace().range().end)}; }
    void extendTo(Time end);

    // Takes a later trace of a growing run in place, and emits traceChanged() for all that this changes. Of `later`,
    // the palette and the hits count, and the arrangement of lanes that are new; the rest is kept.
    void advance(ViewState later);
    // Whether the visible range keeps to the end of a growing run: all of it, or as much as it is zoomed to. Zooming
    // then keeps the end in sight, and going elsewhere or selecting ends it.
    [[nodiscard]] bool isFollowing() const { return m_isFollowing; }
    void setFollowing(bool follows);

    // The visible range stays within the extent, and never gets shorter than a few nanoseconds.
    // Each change is one step of the history, but all between beginGesture() and endGesture() are one together.
    void setVisible(TimeRange range);
    // A factor below 1 zooms in; `about` stays where it is on the screen.
    void zoom(double factor, Time about);
    void pan(Time amount);
    // With a margin around it.
    void zoomTo(TimeRange range);
    // For a wheel or a pinch, which has no clear end: the next change joins the step of one a moment ago.
    void continueScroll();
    void beginGesture();
    void endGesture();
    // Goes back to where the gesture began.
    void abortGesture();
    [[nodiscard]] bool isInGesture() const { return m_gestureStart.has_value(); }
    [[nodiscard]] bool canUndoZoom() const;
    [[nodiscard]] bool canRedoZoom() const;
    void undoZoom();
    void redoZoom();

    void setSelection(Selection selection);
    // The time that the selection takes up, if there is one.
    [[nodiscard]] std::optional<TimeRange> selectedRange() const;
    // Selects it and brings it into sight: shows its lane, and pans or zooms only if it could not be made out.
    void reveal(Selection selection);
    // The same for the state, instant or message of an event; for a sample, its time.
    void reveal(const Event &event);
    void revealTime(Time time, std::optional<LaneId> lane);
    // Zooms to a stretch of time with some of what led to it, and selects the lane's state that best covers it.
    void revealRange(TimeRange range, std::optional<LaneId> lane);
    // Only scrolls the timeline to it, whether or not that is in sight.
    void scrollToLane(LaneId lane);

    void setMarks(std::vector<Mark> marks);
    void setNotes(QString notes);
    void setLanes(LaneArrangement lanes);
    void setGraphs(std::vector<CounterGraph> graphs);
    // At the top, unless it is shown already.
    void showGraphOf(CounterId counter);
    void setHits(std::shared_ptr<const EventIndex> hits);
    void setShowsMessages(bool shows);
    void setShowsInstants(bool shows);
    void setShowsWaits(bool shows);
    void setShowsCriticalPath(bool shows);
    void setMetric(MetricId metric);
    void setTheme(Theme theme);
    void setNameStyles(std::map<NameId, NameStyle> styles);
    // One that was made on a worker, for this trace and theme.
    void setPalette(std::shared_ptr<const Palette> palette);

    // Where the pointer is, for the line through all lanes and graphs, and the name whose states are outlined.
    [[nodiscard]] std::optional<Time> hoverTime() const { return m_hoverTime; }
    [[nodiscard]] std::optional<NameId> hoverName() const { return m_hoverName; }
    void setHover(std::optional<Time> time, std::optional<NameId> name = {});

    // Logical pixels to the left and right of the time axis, the same in every view that shares it.
    [[nodiscard]] int leftMargin() const { return m_leftMargin; }
    [[nodiscard]] int rightMargin() const { return m_rightMargin; }
    void setMargins(int left, int right);
    // A range laid between the margins of a widget.
    [[nodiscard]] TimeAxis axis(TimeRange range, const QPaintDevice &widget) const;

    [[nodiscard]] PointerPreferences pointerPreferences() const { return m_pointerPreferences; }
    void setPointerPreferences(PointerPreferences preferences) { m_pointerPreferences = preferences; }

Q_SIGNALS:
    // Ids and times of the earlier trace mean nothing in the new one.
    void traceChanged(const wideshot::Succession &succession);
    void followingChanged();
    void visibleChanged();
    void historyChanged();
    void selectionChanged();
    // What ViewState::scope() gives may have changed.
    void scopeChanged();
    void marksChanged();
    void notesChanged();
    void lanesChanged();
    void graphsChanged();
    void hitsChanged();
    void metricChanged();
    // The theme, the palette, or what kinds of things are shown.
    void looksChanged();
    void hoverChanged();
    void marginsChanged();
    // The timeline should scroll to this lane, and to the selection within it.
    void laneRevealed(wideshot::LaneId lane);
    // The user has asked to see something on the timeline.
    void revealed();

private:
    [[nodiscard]] TimeRange withinRun(TimeRange range) const;
    [[nodiscard]] TimeRange followedRange() const;
    void show(TimeRange range);
    void remember(TimeRange range);
    void travel(std::vector<TimeRange> &from, std::vector<TimeRange> &to);
    void bringIntoSight(TimeRange range);
    void showLane(LaneId lane, bool needsDepths);

    ViewState m_state;
    Time m_sharedEnd = 0;
    bool m_isFollowing = false;
    bool m_showsWhole = false; // the visible range was the whole run when that last grew, and has not been moved
    std::vector<TimeRange> m_undo;
    std::vector<TimeRange> m_redo;
    std::optional<TimeRange> m_gestureStart;
    QDeadlineTimer m_scrollEnd; // expired unless the last step was a scroll's
    bool m_isScrolling = false; // the next change is a scroll's
    PointerPreferences m_pointerPreferences;
    std::optional<Time> m_hoverTime;
    std::optional<NameId> m_hoverName;
    int m_leftMargin = 160;
    int m_rightMargin = 0;
};

} // namespace wideshot
