#pragma once

#include "views/common/theme.h"

#include <QObject>

class QDBusVariant;

namespace wideshot {

// Light or dark, as the desktop or the user says, for the application's widgets and for the pictures.
class Appearance : public QObject
{
    Q_OBJECT

public:
    enum class Mode : std::uint8_t { Desktop, Light, Dark };

    Appearance();

    [[nodiscard]] const Theme &theme() const { return m_theme; }
    [[nodiscard]] Mode mode() const { return m_mode; }
    void setMode(Mode mode);
    void setPrintSafe(bool isPrintSafe);

    // Asks the desktop portal for its colour scheme, now and whenever that changes.
    void followPortal();
    // For when the platform says that its own theme has changed.
    void rereadPlatform();

Q_SIGNALS:
    void changed();

private Q_SLOTS:
    void notePortalSetting(const QString &group, const QString &key, const QDBusVariant &value);

private:
    void setPortalScheme(uint scheme);
    [[nodiscard]] bool wantsDark() const;
    void update();
    void apply();

    Mode m_mode;
    uint m_portalScheme; // remembered, so that the first frame need not wait for the portal
    bool m_isPlatformDark;
    Theme m_theme;
};

} // namespace wideshot
