#pragma once

#include "model/analysis/kernel_search.h"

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

Q_SIGNALS:
    // By a click, or by a double one.
    void chosen(const wideshot::KernelSubject &subject, bool isActivated);

protected:
    void mousePressEvent(QMouseEvent *event) override;
    void mouseDoubleClickEvent(QMouseEvent *event) override;
    void paintEvent(QPaintEvent *event) override;
    void resizeEvent(QResizeEvent *event) override;
    bool viewportEvent(QEvent *event) override;

private:
    [[nodiscard]] QRect area() const;
    [[nodiscard]] std::optional<std::size_t> rowAt(QPoint point) const;
    void fitScrollBar();

    std::shared_ptr<const KernelBars> m_bars;
};

} // namespace wideshot
