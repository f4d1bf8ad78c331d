#pragma once

#include "views/summary/area_panel.h"

namespace wideshot {

class SummaryCanvas;
struct Diagnosis;

// How the time divides, and the findings, each with a link to its worst instance or to its interval.
class SummaryPanel : public AreaPanel
{
    Q_OBJECT

public:
    explicit SummaryPanel(Viewport &viewport);

    // Null until the first has arrived.
    [[nodiscard]] const Diagnosis *diagnosis() const { return m_diagnosis.get(); }
    [[nodiscard]] bool isBusy() const override;
    [[nodiscard]] TableMaker tableMaker() override;
    [[nodiscard]] PictureMaker pictureMaker() override;

Q_SIGNALS:
    // Of a run that holds sums, for the Breakdown panel to show.
    void intervalRequested(wideshot::IntervalId interval);

protected:
    [[nodiscard]] Query query(const Scope &scope) override;

private:
    void showDiagnosis(std::shared_ptr<const Diagnosis> diagnosis);
    void copyText() const;

    SummaryCanvas *m_canvas;
    std::shared_ptr<const Diagnosis> m_diagnosis;
    LatestJob m_charting;
};

} // namespace wideshot
