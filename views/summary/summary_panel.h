#pragma once

#include "views/summary/area_panel.h"

namespace wideshot {

class SummaryCanvas;
struct Diagnosis;

// How the time divides, and the findings, each with a link to its worst instance.
class SummaryPanel : public AreaPanel
{
    Q_OBJECT

public:
    explicit SummaryPanel(Viewport &viewport);

    // Null until the first has arrived.
    [[nodiscard]] const Diagnosis *diagnosis() const { return m_diagnosis.get(); }
    [[nodiscard]] TableMaker tableMaker() override;
    [[nodiscard]] PictureMaker pictureMaker() override;

protected:
    [[nodiscard]] Query query(const Scope &scope) override;

private:
    void copyText() const;

    SummaryCanvas *m_canvas;
    std::shared_ptr<const Diagnosis> m_diagnosis;
};

} // namespace wideshot
