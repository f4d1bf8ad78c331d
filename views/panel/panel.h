#pragma once

#include "views/common/latest_job.h"
#include "views/export/view_pictures.h"
#include "views/table/table_arrangement.h"

#include <QDeadlineTimer>
#include <QTimer>
#include <QWidget>

#include <array>
#include <ctime>
#include <optional>

namespace wideshot {

class Viewport;

enum class Export : std::uint8_t { TableCopy, TableFile, PictureCopy, PictureFile };

// A view whose contents are computed on a worker: only while it is visible, and only once the timeline rests.
// While the run grows it is refreshed now and then: work under way is finished, and followed by a far longer rest.
// A panel may hold others, if it makes them in its constructor: the window finds them among its children, and serves
// each one's exports, settings and isBusy() by itself. See ScopePanel, TablePanel, ChartPanel and PagedPanel.
class Panel : public QWidget
{
    Q_OBJECT

public:
    Panel(Viewport &viewport, const QString &title);

    // Whether it is visible and what it shows is not yet up to date.
    [[nodiscard]] virtual bool isBusy() const;
    // From the panel of the same class that this one replaces, when a run is read again.
    virtual void takeSettings(const Panel & /*other*/) {}

    // Null unless the panel offers it.
    [[nodiscard]] QAction *action(Export what) const { return m_exports.at(static_cast<std::size_t>(what)); }
    // What the panel shows, or would if it were visible. Override those that it offers.
    [[nodiscard]] virtual TableMaker tableMaker() { return {}; }
    [[nodiscard]] virtual PictureMaker pictureMaker() { return {}; }

Q_SIGNALS:
    void exportRequested(const wideshot::TableMaker &table);
    void copyRequested(const wideshot::TableMaker &table);
    void pictureExportRequested(const wideshot::PictureMaker &picture);
    void pictureCopyRequested(const wideshot::PictureMaker &picture);
    void offersChanged();
    void refreshBegun();

protected:
    [[nodiscard]] Viewport &viewport() const { return m_viewport; }
    [[nodiscard]] LatestJob &job() { return m_job; }
    // Whether a refresh() is due, or its job is running.
    [[nodiscard]] bool isRefreshing() const { return m_timer.isActive() || m_job.isRunning(); }

    // Call them in the constructor. They make the actions, which the File menu and a ScopePanel's bar then show.
    void offerTable();
    void offerPicture();

    // Has refresh() called once no such call has come for a moment, as during a zoom they come with every frame.
    void refreshAtRest();
    void refreshSoon();
    virtual void refresh() = 0;
    // Whether refresh() is being called only because the run has grown. The user's place should then stay as it is.
    [[nodiscard]] bool isCatchingUp() const { return m_isCatchingUp; }
    // For a part of a larger panel that is refreshed whenever another part is.
    void ignoreViewport();

    void showEvent(QShowEvent *event) override;

private:
    void schedule(std::chrono::milliseconds delay);
    void runRefresh(bool isCatchingUp);
    void noteGrowth();
    void keepPace();
    void offer(Export what, const char *iconName, const QString &text, const std::function<void()> &request);

    Viewport &m_viewport;
    LatestJob m_job;
    QTimer m_timer;
    bool m_isStale = true;
    bool m_isCatchingUp = false;
    QTimer m_pace;
    std::optional<std::clock_t> m_processorTimeAtStart; // of a refresh whose work may not have ended
    QDeadlineTimer m_rest;
    std::array<QAction *, 4> m_exports{};
};

// The widget itself, if it is a panel, and all the panels in it.
[[nodiscard]] QList<Panel *> panelsIn(QWidget &widget);

} // namespace wideshot
