#include "views/panel/icons.h"

#include <QFile>
#include <QGuiApplication>
#include <QIconEngine>
#include <QPainter>
#include <QPixmapCache>
#include <QSvgRenderer>

namespace wideshot {
namespace {

class TintedIcon : public QIconEngine
{
public:
    TintedIcon(QString path, QPalette::ColorRole role) : m_path(std::move(path)), m_role(role) {}

    [[nodiscard]] QIconEngine *clone() const override { return new TintedIcon(m_path, m_role); }

    void paint(QPainter *painter, const QRect &area, QIcon::Mode mode, QIcon::State state) override
    {
        painter->drawPixmap(area, pixmap(area.size() * painter->device()->devicePixelRatio(), mode, state));
    }

    QPixmap pixmap(const QSize &size, QIcon::Mode mode, QIcon::State) override
    {
        const auto group = mode == QIcon::Disabled ? QPalette::Disabled : QPalette::Active;
        const QString colour = QGuiApplication::palette().color(group, m_role).name();
        const QString key = QStringLiteral("%1 %2 %3 %4").arg(m_path, colour).arg(size.width()).arg(size.height());
        QPixmap picture;
        QFile file(m_path);
        if (size.isEmpty() || QPixmapCache::find(key, &picture) || !file.open(QIODevice::ReadOnly))
            return picture;
        picture = QPixmap(size);
        picture.fill(Qt::transparent);
        QPainter painter(&picture);
        QSvgRenderer(file.readAll().replace("currentColor", colour.toLatin1())).render(&painter);
        painter.end();
        QPixmapCache::insert(key, picture);
        return picture;
    }

private:
    QString m_path;
    QPalette::ColorRole m_role;
};

} // namespace

QIcon icon(const char *name, QPalette::ColorRole role)
{
    return QIcon(new TintedIcon(QStringLiteral(":/icons/%1.svg").arg(QLatin1String(name)), role));
}

} // namespace wideshot
