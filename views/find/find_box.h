#pragma once

#include "model/events.h"
#include "views/common/latest_job.h"

#include <QWidget>

#include <optional>

namespace wideshot {

class ElidedLabel;

class PatternEdit;
class Viewport;

// Finds the states and instants of the shown lanes whose names match, as the user types, and steps through them.
class FindBox : public QWidget
{
    Q_OBJECT

public:
    explicit FindBox(Viewport &viewport, QWidget *parent = nullptr);

    [[nodiscard]] PatternEdit &edit() const { return *m_edit; }
    [[nodiscard]] QAction *nextAction() const { return m_next; }
    [[nodiscard]] QAction *previousAction() const { return m_previous; }
    [[nodiscard]] QAction *argumentsAction() const { return m_arguments; }
    // "3 of 1,204", or what is wrong with the pattern.
    [[nodiscard]] QString status() const;

    void begin();
    // What it finds, but for the lanes, which are the shown ones; nothing without a pattern.
    [[nodiscard]] std::optional<EventFilter> filter() const;
    [[nodiscard]] bool isSearching() const { return m_searching.isRunning(); }
    // Exactly that name.
    void findName(NameId name);

private:
    void search();
    void setHits(std::shared_ptr<const EventIndex> hits);
    void step(int distance);
    void locate();
    void showCount(std::optional<std::uint64_t> place);

    Viewport &m_viewport;
    PatternEdit *m_edit;
    ElidedLabel *m_count;
    QAction *m_next;
    QAction *m_previous;
    QAction *m_arguments;
    std::vector<LaneId> m_lanes; // that were searched
    int m_steps = 0;             // asked for and not yet taken
    LatestJob m_searching;
    LatestJob m_locating;
};

} // namespace wideshot
