#pragma once

#include "views/chart/bin_chart.h"
#include "views/chart/chart_canvas.h"

namespace wideshot {

class ChartKeys;

// Shows a BinChart. A click or an arrow key chooses a bin, and a drag chooses several.
class BinCanvas : public ChartCanvas
{
    Q_OBJECT

public:
    // `revealText` names the action that emits activated().
    explicit BinCanvas(const QString &revealText);

    void setChart(BinChart chart);
    [[nodiscard]] const BinChart &chart() const { return m_chart; }
    [[nodiscard]] BinGeometry binGeometry() const { return {m_chart, theme(), rect()}; }

    // It outlasts new bins.
    [[nodiscard]] std::optional<ValueRange> chosen() const { return m_chosen; }
    void setChosen(std::optional<ValueRange> values);
    // Points at the value of what is selected.
    void setSelected(std::optional<std::int64_t> value);

    [[nodiscard]] ChartKeys &keys() const { return *m_keys; }
    [[nodiscard]] QAction *revealAction() const { return m_reveal; }
    [[nodiscard]] QString toolTipAt(QPoint point) const override;

Q_SIGNALS:
    void chosenChanged();
    void activated();

protected:
    void paintChart(QPainter &painter) const override;
    void paintMarks(QPainter &painter) const override;
    void chooseAt(QPoint point) override;
    void activate() override;
    void finishDrag(const QRect &area) override;

private:
    // A bar may be a few pixels wide and alone, so one close by counts.
    [[nodiscard]] std::optional<std::size_t> binNear(QPoint point) const;
    void step(int direction);

    BinChart m_chart;
    std::optional<ValueRange> m_chosen;
    std::optional<std::int64_t> m_selected;
    ChartKeys *m_keys;
    QAction *m_reveal;
};

} // namespace wideshot
