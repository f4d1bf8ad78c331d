#pragma once

#include "app/saved_view/opening.h"
#include "app/window/run_tab.h"

#include <QTimer>

namespace wideshot {

// The saved views of one tab: it saves, applies and resets them, and has the run's memory follow the user.
class ViewKeeper : public QObject
{
    Q_OBJECT

public:
    ViewKeeper(RunTab &tab, WindowServices services);

    // Each view that the tab comes to have.
    void follow(RunView &view, const std::optional<Opening> &opening);

    void askToSave();
    void askToApply();
    // The run is read again for other clocks or shifts. Its notes, marks and rules stay, and those of the view join
    // them.
    void apply(SavedView view);
    void reset() { apply({}); }
    // At once; it also happens by itself, soon after each change.
    void remember();

private:
    struct Snapshot;
    struct Written;
    struct Awaited
    {
        SavedView view;
        std::optional<Alignment> alignment; // with another, the load that it waits for has come to nothing
    };

    [[nodiscard]] Snapshot snapshot() const;
    void rememberWithin(std::chrono::milliseconds delay);
    void show(const SavedView &view);
    void say(const std::vector<std::string> &sentences);

    RunTab &m_tab;
    WindowServices m_services;
    QTimer m_timer;
    std::string m_fingerprint;
    std::shared_ptr<Written> m_written; // the writing thread's
    std::optional<Awaited> m_awaited;
    std::filesystem::path m_file; // of the latest view
};

} // namespace wideshot
