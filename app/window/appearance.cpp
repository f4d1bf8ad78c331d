#include "app/window/appearance.h"

#include "app/window/settings.h"
#include "app/window/widget_style.h"
#include "views/common/latest_job.h"

#include <QApplication>
#include <QDBusConnection>
#include <QDBusMessage>
#include <QDBusVariant>
#include <QPalette>

namespace wideshot {
namespace {

constexpr auto portalService = "org.freedesktop.portal.Desktop";
constexpr auto portalPath = "/org/freedesktop/portal/desktop";
constexpr auto portalInterface = "org.freedesktop.portal.Settings";
constexpr auto schemeGroup = "org.freedesktop.appearance";
constexpr auto schemeKey = "color-scheme";
enum PortalScheme : uint { NoPreference, PrefersDark, PrefersLight };

bool isPlatformDark()
{
    QApplication::setPalette(QPalette()); // sets no role, so the platform's colours come back
    const QPalette palette = QApplication::palette();
    return palette.color(QPalette::Window).lightness() < palette.color(QPalette::WindowText).lightness();
}

// The portal wraps its answer in one variant or two.
uint schemeIn(QVariant value)
{
    while (value.metaType() == QMetaType::fromType<QDBusVariant>())
        value = value.value<QDBusVariant>().variant();
    return value.toUInt();
}

uint askPortal(const std::stop_token &)
{
    constexpr int timeoutMilliseconds = 1000; // the application cannot end before this call does
    QDBusMessage call = QDBusMessage::createMethodCall(portalService, portalPath, portalInterface, "Read");
    call << schemeGroup << schemeKey;
    const QDBusMessage reply = QDBusConnection::sessionBus().call(call, QDBus::Block, timeoutMilliseconds);
    return reply.type() == QDBusMessage::ReplyMessage ? schemeIn(reply.arguments().value(0)) : NoPreference;
}

} // namespace

Appearance::Appearance()
    : m_mode(static_cast<Mode>(std::clamp(setting("theme").toInt(), 0, static_cast<int>(Mode::Dark)))),
      m_portalScheme(setting("desktopScheme").toUInt()), m_isPlatformDark(isPlatformDark())
{
    apply();
}

void Appearance::setMode(Mode mode)
{
    m_mode = mode;
    setSetting("theme", static_cast<int>(mode));
    update();
}

void Appearance::setPrintSafe(bool isPrintSafe)
{
    m_theme.isPrintSafe = isPrintSafe;
    setSetting("printSafeColours", isPrintSafe);
    Q_EMIT changed();
}

void Appearance::followPortal()
{
    (new LatestJob(this))->start(askPortal, [this](uint scheme) {
        setPortalScheme(scheme);
        QDBusConnection::sessionBus().connect(portalService, portalPath, portalInterface, "SettingChanged", this,
                                              SLOT(notePortalSetting(QString, QString, QDBusVariant)));
    });
}

void Appearance::notePortalSetting(const QString &group, const QString &key, const QDBusVariant &value)
{
    if (group == schemeGroup && key == schemeKey)
        setPortalScheme(schemeIn(value.variant()));
}

void Appearance::setPortalScheme(uint scheme)
{
    if (std::exchange(m_portalScheme, scheme) == scheme)
        return;
    setSetting("desktopScheme", scheme);
    update();
}

void Appearance::rereadPlatform()
{
    m_isPlatformDark = isPlatformDark();
    apply();
}

bool Appearance::wantsDark() const
{
    if (m_mode != Mode::Desktop)
        return m_mode == Mode::Dark;
    return m_portalScheme == PrefersDark || (m_portalScheme != PrefersLight && m_isPlatformDark);
}

void Appearance::update()
{
    if (wantsDark() != m_theme.isDark)
        apply();
}

void Appearance::apply()
{
    m_theme = wantsDark() ? Theme::dark() : Theme::light();
    m_theme.isPrintSafe = setting("printSafeColours").toBool();
    applyToWidgets(m_theme);
    Q_EMIT changed();
}

} // namespace wideshot
