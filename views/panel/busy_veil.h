#pragma once

#include <QTimer>
#include <QWidget>

#include <functional>

namespace wideshot {

// Fades a widget whose contents are out of date, and says that work is under way. Quick work never shows it.
class BusyVeil : public QWidget
{
    Q_OBJECT

public:
    // A child of `covered`, which still gets the pointer.
    BusyVeil(QWidget &covered, std::function<bool()> isBusy);

    // Call it as work begins.
    void watch();

protected:
    void paintEvent(QPaintEvent *event) override;

private:
    void check();

    std::function<bool()> m_isBusy;
    QTimer m_timer;
};

} // namespace wideshot
