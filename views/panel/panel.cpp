#include "views/panel/panel.h"

#include "views/panel/icons.h"

#include <QAction>

namespace wideshot {

using namespace std::chrono_literals;

Panel::Panel(Viewport &viewport, const QString &title) : m_viewport(viewport)
{
    setWindowTitle(title);
    setAccessibleName(title);
    m_timer.setSingleShot(true);
    connect(&m_timer, &QTimer::timeout, this, [this] {
        m_isStale = !isVisible();
        if (m_isStale)
            return;
        refresh();
        Q_EMIT refreshBegun();
    });
}

bool Panel::isBusy() const
{
    return isRefreshing();
}

void Panel::offerTable()
{
    offer(Export::TableCopy, "copy", tr("Copy T&able"), [this] { Q_EMIT copyRequested(tableMaker()); });
    offer(Export::TableFile, "export", tr("E&xport Table…"), [this] { Q_EMIT exportRequested(tableMaker()); });
    Q_EMIT offersChanged();
}

void Panel::offerPicture()
{
    offer(Export::PictureCopy, "copy", tr("Cop&y Picture"), [this] { Q_EMIT pictureCopyRequested(pictureMaker()); });
    offer(Export::PictureFile, "export", tr("Export &Picture…"),
          [this] { Q_EMIT pictureExportRequested(pictureMaker()); });
    Q_EMIT offersChanged();
}

void Panel::offer(Export what, const char *iconName, const QString &text, const std::function<void()> &request)
{
    auto *offered = new QAction(icon(iconName), text, this);
    offered->setIconVisibleInMenu(false);
    connect(offered, &QAction::triggered, this, request);
    m_exports.at(static_cast<std::size_t>(what)) = offered;
}

void Panel::refreshAtRest()
{
    schedule(70ms);
}

void Panel::refreshSoon()
{
    schedule(0ms);
}

void Panel::schedule(std::chrono::milliseconds delay)
{
    m_isStale = true;
    m_job.cancel();
    if (isVisible())
        m_timer.start(delay);
}

void Panel::showEvent(QShowEvent *)
{
    if (m_isStale)
        refreshSoon();
}

QList<Panel *> panelsIn(QWidget &widget)
{
    QList<Panel *> panels = widget.findChildren<Panel *>();
    if (auto *panel = qobject_cast<Panel *>(&widget))
        panels.prepend(panel);
    return panels;
}

} // namespace wideshot
