#pragma once

#include "app/window/run_loading.h"
#include "views/common/damage_alarm.h"
#include "views/common/latest_job.h"
#include "views/common/view_state.h"

#include <QPointer>
#include <QWidget>

class QStackedWidget;

namespace wideshot {

class Appearance;
class Exporter;
class LiveBar;
class LiveFeed;
class OutputPane;
class RunFollower;
class RunView;
class ViewKeeper;
class Viewport;
class WindowCache;
struct SeveralRuns;

// What the tabs of one window share.
struct WindowServices
{
    Appearance &appearance;
    NoticeStack &notices;
    Exporter &exporter;
    WindowCache &cache;
    const std::optional<std::filesystem::path> &stateFolder;
};

// A run from its request on: its progress while it loads, the error if that fails or its file proves damaged, and else
// its view. A recording that grows has the live bar above it, and a program that the window started has its output
// below.
class RunTab : public QWidget
{
    Q_OBJECT

public:
    RunTab(WindowRequest request, WindowServices services);
    ~RunTab() override;

    [[nodiscard]] const WindowRequest &request() const { return m_request; }
    [[nodiscard]] const QString &title() const { return m_title; }
    // Null until the run is loaded.
    [[nodiscard]] RunView *view() const { return m_view.get(); }
    [[nodiscard]] ViewKeeper &keeper() const { return *m_keeper; }
    // With no trace while there is no view.
    [[nodiscard]] OpenedRun run() const;
    [[nodiscard]] bool hasFailed() const { return !m_view && !m_loading.isRunning(); }
    // Standard input can be read only once.
    [[nodiscard]] bool canReload() const;

    // The view stays in use meanwhile, and the new one keeps its place.
    void reload(const Alignment &alignment);
    // The same, but only a growing run is read again.
    void setRules(UserRules rules);
    // Reads on, if it was detached from a recording.
    void attach();
    // For the Record menu, in groups.
    [[nodiscard]] QList<QList<QAction *>> recordActions() const;

Q_SIGNALS:
    void viewAboutToChange();
    void viewChanged();
    // The view has other panels, or its first counters.
    void commandsChanged();
    void closeRequested();
    // One of several runs was chosen, which is to take this tab's place.
    void runChosen(const WindowRequest &request);

private:
    struct Loaded;

    void showNoticePage();
    void load(const Alignment &alignment, EntryUse use = EntryUse::Map);
    void present(Loaded loaded);
    void addDeviceCounters();
    void offerRuns(const SeveralRuns &several);
    void watch(std::shared_ptr<RunFollower> follower, const std::filesystem::path &recording);
    void dropView();
    void takeDamage(DamageAlarm::Report &report);
    void leaveDamagedRun(const QString &cause);

    WindowRequest m_request;
    WindowServices m_services;
    QString m_title;
    QPointer<Notice> m_notice; // of the load under way
    QPointer<QWidget> m_chooser;
    QStackedWidget *m_pages;
    ViewKeeper *m_keeper;
    OutputPane *m_output = nullptr;
    QPointer<LiveBar> m_liveBar;
    QPointer<LiveFeed> m_feed;
    LatestJob m_loading;
    LatestJob m_deriving;
    std::string m_mappedFile;
    bool m_isFromCache = false;
    bool m_isDamaged = false;
    std::optional<ViewState> m_interrupted; // by damage in the cache
    std::unique_ptr<Viewport> m_viewport;
    std::unique_ptr<RunView> m_view;
};

} // namespace wideshot
