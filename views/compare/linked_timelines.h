#pragma once

#include "views/compare/compared_runs.h"
#include "views/panel/panel.h"

namespace wideshot {

class TimelineView;

// What a row or a frame stands for, in both runs.
struct ComparedSubject
{
    std::optional<MatchId> name;
    std::optional<std::uint32_t> interval; // in Comparison::intervals; without one, all states of the name
};

// The timelines of those runs that have a time axis, one above the other. While they are linked they have one scale
// and move together, at whatever distance from each other they were linked or led to.
class LinkedTimelines : public Panel
{
    Q_OBJECT

public:
    LinkedTimelines(const OfBothRuns<Viewport *> &viewports, const ComparedRuns &runs);

    // Null for a run with no time axis.
    [[nodiscard]] TimelineView *timeline(std::size_t run) const { return m_timelines[run]; }
    // The one that keys and menus act on: the last to have had the focus.
    [[nodiscard]] TimelineView &activeTimeline() const { return *m_timelines[m_active]; }
    // Checkable; disabled unless there are two timelines.
    [[nodiscard]] QAction *linkAction() const { return m_link; }

    // Picks out the subject's states in both. With `zooms`, also brings the longest of each into sight, side by side.
    void lead(const ComparedSubject &subject, bool zooms);

    void takeSettings(const Panel &other) override;
    [[nodiscard]] bool isBusy() const override;
    [[nodiscard]] PictureMaker pictureMaker() override;

Q_SIGNALS:
    void activeTimelineChanged();
    // The user selected a state of this call path.
    void stateChosen(std::size_t run, wideshot::PathId path);

protected:
    void refresh() override;

private:
    struct Found;

    void addTimeline(std::size_t run);
    void activate(std::size_t run);
    void link(bool isLinked);
    void measureShift();
    void follow(std::size_t leader);
    void followPointer(std::size_t leader);
    void show(const OfBothRuns<Found> &found, bool zooms);
    void zoomTo(const OfBothRuns<Found> &found);
    void noteSelection(std::size_t run);
    [[nodiscard]] OfBothRuns<ViewState> states() const;

    OfBothRuns<Viewport *> m_viewports;
    const ComparedRuns &m_runs;
    OfBothRuns<TimelineView *> m_timelines{};
    std::size_t m_active = runA;
    QAction *m_link;
    Time m_shift = 0;        // B's time less A's, at one place on the screen
    bool m_isMoving = false; // a viewport is changing on this panel's behalf
    bool m_areLanesArranged = false;
    LatestJob m_leading;
};

} // namespace wideshot
