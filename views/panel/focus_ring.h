#pragma once

#include <QPointer>
#include <QWidget>

namespace wideshot {

// While the keyboard is in use, outlines the widget with the focus, unless it is a control whose style shows that.
class FocusRing : public QObject
{
public:
    explicit FocusRing(QObject *parent);

protected:
    bool eventFilter(QObject *watched, QEvent *event) override;

private:
    void outline(QWidget *widget);
    void fit();

    QPointer<QWidget> m_ring; // a child of that widget
    bool m_isByKeyboard = false;
};

} // namespace wideshot
