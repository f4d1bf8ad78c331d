#pragma once

#include "app/window/run_tab.h"

#include <QStackedWidget>

class QMenu;

namespace wideshot {

class CompareView;
class ScalingView;

struct RunToCompare
{
    WindowRequest request;
    OpenedRun opened; // with a trace if it is loaded already
    EntryUse use = EntryUse::Map;
    QString notes; // these two are of the tab that it is open in
    std::optional<std::vector<Mark>> marks;
};

enum class CompareMode : std::uint8_t {
    Change, // of two runs, A first
    Scaling // of several
};

// Short, but with as much of their folders as tells them apart.
[[nodiscard]] QStringList comparedTitles(const std::vector<RunToCompare> &runs);

// A comparison from its request on: its progress, the error if that fails, and else its view.
class CompareTab : public QStackedWidget
{
    Q_OBJECT

public:
    CompareTab(CompareMode mode, std::vector<RunToCompare> runs, WindowServices services);
    ~CompareTab() override;

    [[nodiscard]] QString title() const;
    [[nodiscard]] QString description() const;
    [[nodiscard]] bool canReload() const;
    // Reads all runs again. The view stays in use meanwhile.
    void reload();

    // Each is null until the runs are compared, and in the other mode.
    [[nodiscard]] CompareView *changeView() const { return m_change; }
    [[nodiscard]] ScalingView *scalingView() const { return m_scaling; }

Q_SIGNALS:
    // The title, or what belongs in the menus.
    void changed();
    void closeRequested();

private:
    struct Compared;

    void showNoticePage();
    void takeDamage(DamageAlarm::Report &report);
    void leaveDamagedRun(const DamageAlarm::Report &report);
    void swapRuns();
    void compare(std::vector<RunToCompare> runs, bool isSwap);
    void present(Compared compared, bool isSwap);
    [[nodiscard]] QWidget *makeView(Compared &compared);
    void applyTheme();

    CompareMode m_mode;
    std::vector<RunToCompare> m_runs;
    WindowServices m_services;
    QPointer<Notice> m_notice; // of the work under way
    LatestJob m_job;
    std::string m_damagedFile; // of a run that was shown
    CompareView *m_change = nullptr;
    ScalingView *m_scaling = nullptr;
};

} // namespace wideshot
