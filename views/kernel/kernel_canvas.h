#pragma once

#include <QAbstractScrollArea>

#include <memory>

namespace wideshot {

class KernelBars;

// Scrolls through the bars, and explains the one under the pointer.
class KernelCanvas : public QAbstractScrollArea
{
    Q_OBJECT

public:
    KernelCanvas();

    void setBars(std::shared_ptr<const KernelBars> bars);
    // Empty beside the rows.
    [[nodiscard]] QString toolTipAt(QPoint point) const;

protected:
    void paintEvent(QPaintEvent *event) override;
    void resizeEvent(QResizeEvent *event) override;
    bool viewportEvent(QEvent *event) override;

private:
    [[nodiscard]] QRect area() const;
    void fitScrollBar();

    std::shared_ptr<const KernelBars> m_bars;
};

} // namespace wideshot
