#pragma once

#include <QFrame>

#include <filesystem>

class QLabel;

namespace wideshot {

class ElidedLabel;
class LiveFeed;
class NoticeStack;
class RunCollectors;
class RunView;

// Above a growing run: what is recorded, for how long and how much, and what can be done about it. Its actions() are
// those of the Record menu.
class LiveBar : public QFrame
{
    Q_OBJECT

public:
    LiveBar(const std::filesystem::path &recording, RunView &view, LiveFeed &feed, NoticeStack &notices);

    // "Recording", "Detached" and so on, and what follows that.
    [[nodiscard]] QString text() const;

protected:
    void showEvent(QShowEvent *event) override;
    void hideEvent(QHideEvent *event) override;

private:
    void makeActions();
    void layOut();
    void refresh();
    void enableActions();
    [[nodiscard]] QString subject() const;
    void chooseCounters();
    void setNumberedMark();
    void askForMark();

    RunView &m_view;
    LiveFeed &m_feed;
    RunCollectors *m_collectors;
    QLabel *m_state;
    QLabel *m_figures;
    ElidedLabel *m_subject;
    QAction *m_follow = nullptr;
    QAction *m_mark = nullptr;
    QAction *m_namedMark = nullptr;
    QAction *m_counters = nullptr;
    QAction *m_stop = nullptr;
    QAction *m_detach = nullptr;
    std::size_t m_markCount = 0;
};

// "0:07", "1:02:03".
[[nodiscard]] QString clockText(std::int64_t seconds);

} // namespace wideshot
