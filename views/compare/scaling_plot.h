#pragma once

#include "model/analysis/compare/scaling.h"
#include "views/common/theme.h"
#include "views/export/picture_export.h"

#include <QWidget>

class QCustomPlot;

namespace wideshot {

struct ScalingCurves
{
    static constexpr std::size_t usualCount = 6;

    std::shared_ptr<const Scaling> scaling;
    std::vector<IntervalId> intervals; // a curve for each
    std::optional<IntervalId> chosen;  // one of them, which stands out
};

// Speed-up and efficiency over the runs' sizes, side by side, with the ideal of each.
class ScalingPlot : public QWidget
{
    Q_OBJECT

public:
    ScalingPlot();

    void setCurves(ScalingCurves curves, const Theme &theme);
    [[nodiscard]] const ScalingCurves &curves() const { return m_curves; }
    // Where a point of the speed-up lies; nothing if it is unknown.
    [[nodiscard]] std::optional<QPointF> positionOf(IntervalId interval, std::size_t run) const;

Q_SIGNALS:
    // By a click on one of its points.
    void intervalChosen(wideshot::IntervalId interval);

protected:
    bool eventFilter(QObject *watched, QEvent *event) override;

private:
    // An interval and a run.
    [[nodiscard]] std::optional<std::pair<IntervalId, std::size_t>> pointAt(QPointF position) const;

    QCustomPlot *m_plot;
    ScalingCurves m_curves;
};

// Call it on the GUI thread. An upright picture has one plot above the other.
[[nodiscard]] Picture scalingPicture(const ScalingCurves &curves, const Theme &theme, QSize size,
                                     const PictureStyle &style = {});

} // namespace wideshot
