#pragma once

#include "views/breakdown/process_plot.h"
#include "views/chart/bar_canvas.h"

namespace wideshot {

// The chart per process, with its pointer and keys.
class ProcessCanvas : public BarCanvas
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
    [[nodiscard]] QString toolTipAt(QPoint point) const override;

Q_SIGNALS:
    // By a click or an arrow key; `isActivated` by a double click or Enter.
    void processorChosen(const wideshot::Processor &processor, bool isActivated);

protected:
    void arrange() override;
    [[nodiscard]] std::optional<std::size_t> barAt(QPoint point) const override;
    [[nodiscard]] std::optional<double> placeAt(QPointF point) const override;
    [[nodiscard]] std::optional<std::size_t> currentBar() const override;
    [[nodiscard]] std::size_t startingBar() const override;
    void makeCurrent(std::size_t bar, bool isActivated) override;
    void paintChart(QPainter &painter) const override;
    void paintMarks(QPainter &painter) const override;
    void finishDrag(const QRect &area) override;

private:
    [[nodiscard]] const ProcessBin *binAt(QPoint point) const;

    mutable std::unique_ptr<ProcessPlot> m_plot; // made when first needed
    std::shared_ptr<const ProcessBars> m_bars;
    std::unique_ptr<ProcessLayout> m_layout;
    std::optional<std::string> m_currentLabel;
};

} // namespace wideshot
