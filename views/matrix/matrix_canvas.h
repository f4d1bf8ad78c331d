#pragma once

#include "views/chart/chart_canvas.h"
#include "views/common/latest_job.h"
#include "views/matrix/matrix_painting.h"

namespace wideshot {

// Shows a message matrix. A drag or the wheel zooms, and a click or an arrow key chooses a pair.
class MatrixCanvas : public ChartCanvas
{
    Q_OBJECT

public:
    using Pair = std::pair<LaneId, LaneId>; // sender and receiver

    explicit MatrixCanvas(std::shared_ptr<const Trace> trace);

    // The zoom stays.
    void setMatrix(std::shared_ptr<const Trace> trace, std::shared_ptr<const MessageMatrix> matrix,
                   MatrixAmount amount);
    // Emits nothing.
    void setChosen(std::optional<Pair> pair);

    [[nodiscard]] std::optional<Pair> chosen() const { return m_chosen; }
    [[nodiscard]] MatrixWindow shownWindow() const { return m_window; }
    // What is on screen; null at first.
    [[nodiscard]] const MatrixCells *cells() const { return m_cells.get(); }
    // Needs cells.
    [[nodiscard]] MatrixGeometry cellGeometry() const { return {*m_trace, *m_cells, theme(), rect()}; }
    [[nodiscard]] bool isBusy() const { return m_job.isRunning(); }
    [[nodiscard]] QString toolTipAt(QPoint point) const override;

Q_SIGNALS:
    void pairChosen();
    void pairActivated();

protected:
    void paintChart(QPainter &painter) const override;
    void paintMarks(QPainter &painter) const override;
    void chooseAt(QPoint point) override;
    void activate() override;
    void finishDrag(const QRect &area) override;
    void resizeEvent(QResizeEvent *event) override;
    void wheelEvent(QWheelEvent *event) override;

private:
    void cut();
    void setWindow(MatrixWindow window);
    // `about`, in lanes from the matrix's corner, stays where it is on the screen.
    void zoom(double factor, QPointF about);
    void zoomAboutChosen(double factor);
    void updateActions();
    void choose(const Traffic &pair);
    void step(QPoint direction);
    // In lanes from the matrix's corner.
    [[nodiscard]] QPointF placeAt(QPointF point) const;
    // With a message. A cell may be two pixels wide and alone, so one close by counts.
    [[nodiscard]] std::optional<QPoint> cellNear(QPoint point) const;

    std::shared_ptr<const Trace> m_trace; // of the cells
    std::shared_ptr<const Trace> m_matrixTrace;
    std::shared_ptr<const MessageMatrix> m_matrix;
    MatrixAmount m_amount = MatrixAmount::Bytes;
    MatrixWindow m_window;
    std::shared_ptr<const MatrixCells> m_cells;
    std::optional<Pair> m_chosen;
    double m_wheelSteps = 0; // turned, but less than a step
    QAction *m_reveal;
    QAction *m_zoomOut;
    QAction *m_zoomIn;
    QAction *m_whole;
    LatestJob m_job;
};

} // namespace wideshot
