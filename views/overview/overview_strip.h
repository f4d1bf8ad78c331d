#pragma once

#include <QWidget>

#include <memory>

namespace wideshot {

class Viewport;

// The whole run as stacked shares of the shown lanes, with the visible range as a window to drag, resize and redraw.
// It has a fixed height, and keeps the viewport's margins.
class OverviewStrip : public QWidget
{
    Q_OBJECT

public:
    explicit OverviewStrip(Viewport &viewport, QWidget *parent = nullptr);
    ~OverviewStrip() override;

    // Whether a worker is still measuring what it should show.
    [[nodiscard]] bool isBusy() const;

protected:
    bool event(QEvent *event) override;
    void paintEvent(QPaintEvent *event) override;
    void mousePressEvent(QMouseEvent *event) override;
    void mouseMoveEvent(QMouseEvent *event) override;
    void mouseDoubleClickEvent(QMouseEvent *event) override;

private:
    class Parts;

    std::unique_ptr<Parts> m_parts;
};

} // namespace wideshot
