#pragma once

#include "views/breakdown/process_plot.h"

#include <QPixmap>
#include <QWidget>

namespace wideshot {

class Viewport;

// The chart per process, with its pointer and keys.
class ProcessCanvas : public QWidget
{
    Q_OBJECT

public:
    explicit ProcessCanvas(const Viewport &viewport);
    ~ProcessCanvas() override;
    Q_DISABLE_COPY_MOVE(ProcessCanvas)

    // At least one. The zoom stays if there are as many as before.
    void setBars(std::shared_ptr<const ProcessBars> bars);
    [[nodiscard]] const std::shared_ptr<const ProcessBars> &bars() const { return m_bars; }
    [[nodiscard]] const ProcessLayout &arrangement() const { return *m_layout; }
    [[nodiscard]] BarSpan span() const { return m_span; }
    [[nodiscard]] bool isZoomed() const { return m_bars && m_span.count < m_bars->bars().size(); }
    void showAll();

Q_SIGNALS:
    // By a click or an arrow key; `isActivated` by a double click or Enter.
    void processorChosen(const wideshot::Processor &processor, bool isActivated);
    void spanChanged();

protected:
    bool event(QEvent *event) override;
    void paintEvent(QPaintEvent *event) override;
    void resizeEvent(QResizeEvent *event) override;
    void mousePressEvent(QMouseEvent *event) override;
    void mouseMoveEvent(QMouseEvent *event) override;
    void mouseReleaseEvent(QMouseEvent *event) override;
    void mouseDoubleClickEvent(QMouseEvent *event) override;
    void wheelEvent(QWheelEvent *event) override;
    void leaveEvent(QEvent *event) override;

private:
    void layOut();
    // Held within the bars.
    void setSpan(double first, double count);
    void zoom(double factor, double about);
    void choose(std::size_t bar, bool isActivated);
    [[nodiscard]] std::optional<std::size_t> currentBar() const;
    // What a key does; empty if it is not one of the chart's.
    [[nodiscard]] std::function<void()> commandOf(const QKeyEvent &key);
    [[nodiscard]] QString toolTipOf(const ProcessBin &bin) const;
    [[nodiscard]] bool isDragging() const;

    const Viewport &m_viewport;
    std::unique_ptr<ProcessPlot> m_plot; // made when first needed
    std::shared_ptr<const ProcessBars> m_bars;
    BarSpan m_span;
    std::unique_ptr<ProcessLayout> m_layout;
    QPixmap m_picture; // null while it is out of date
    std::optional<std::string> m_currentLabel;
    std::optional<double> m_pointerX;
    std::optional<double> m_pressX;
};

} // namespace wideshot
