#pragma once

#include "views/summary/summary_sheet.h"

#include <QAbstractScrollArea>

namespace wideshot {

class ProcessBars;
class ProcessCanvas;
class Viewport;

// Shows a SummarySheet, and in the room that it leaves a bar for each processor. A click, or the arrow keys and Enter,
// choose a finding.
class SummaryCanvas : public QAbstractScrollArea
{
    Q_OBJECT

public:
    explicit SummaryCanvas(const Viewport &view);

    void setDiagnosis(std::shared_ptr<const Diagnosis> diagnosis, bool keepsPlace);
    // Null for none.
    void setBars(std::shared_ptr<const ProcessBars> bars);
    [[nodiscard]] ProcessCanvas &chart() const { return *m_chart; }
    // In viewport().
    [[nodiscard]] QRect findingRect(std::size_t index) const;

Q_SIGNALS:
    void findingActivated(std::size_t index);

protected:
    bool viewportEvent(QEvent *event) override;
    void paintEvent(QPaintEvent *event) override;
    void resizeEvent(QResizeEvent *event) override;
    void mouseMoveEvent(QMouseEvent *event) override;
    void mouseReleaseEvent(QMouseEvent *event) override;
    void keyPressEvent(QKeyEvent *event) override;

private:
    void layOut();
    void placeChart();
    // Or else below.
    [[nodiscard]] bool isChartBeside() const;
    [[nodiscard]] std::optional<std::size_t> linkAt(QPoint point) const;
    void setHovered(std::optional<std::size_t> index);
    void moveTo(std::size_t index);

    const Viewport &m_view;
    ProcessCanvas *m_chart;
    bool m_hasBars = false;
    std::shared_ptr<const Diagnosis> m_diagnosis;
    std::optional<SummarySheet> m_sheet;
    SummarySheet::Emphasis m_emphasis;
};

} // namespace wideshot
