#pragma once

#include "model/analysis/kernel_search.h"

#include <QAbstractScrollArea>

#include <memory>

namespace wideshot {

class KernelBars;

// Scrolls through the bars, and explains the one under the pointer. A click or the keys choose one.
class KernelCanvas : public QAbstractScrollArea
{
    Q_OBJECT

public:
    KernelCanvas();

    void setBars(std::shared_ptr<const KernelBars> bars);
    // Empty beside the rows.
    [[nodiscard]] QString toolTipAt(QPoint point) const;

Q_SIGNALS:
    // By a click or an arrow key; activated by a double click or Enter.
    void chosen(const wideshot::KernelSubject &subject, bool isActivated);

protected:
    void keyPressEvent(QKeyEvent *event) override;
    void mousePressEvent(QMouseEvent *event) override;
    void mouseDoubleClickEvent(QMouseEvent *event) override;
    void paintEvent(QPaintEvent *event) override;
    void resizeEvent(QResizeEvent *event) override;
    bool viewportEvent(QEvent *event) override;

private:
    [[nodiscard]] QRect area() const;
    [[nodiscard]] std::optional<std::size_t> rowAt(QPoint point) const;
    void fitScrollBar();
    void choose(std::size_t row, bool isActivated);

    std::shared_ptr<const KernelBars> m_bars;
    std::optional<std::size_t> m_current;
};

} // namespace wideshot
