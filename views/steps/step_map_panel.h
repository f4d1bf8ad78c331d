#pragma once

#include "views/summary/area_panel.h"

namespace wideshot {

class NameChooser;
class StepMapCanvas;
struct StepMap;

// A heat map of a name's time by rank and step. A cell leads to that rank's step on the timeline.
class StepMapPanel : public AreaPanel
{
    Q_OBJECT

public:
    explicit StepMapPanel(Viewport &viewport);

    [[nodiscard]] bool isBusy() const override;
    void takeSettings(const Panel &other) override;
    [[nodiscard]] TableMaker tableMaker() override;
    [[nodiscard]] PictureMaker pictureMaker() override;

protected:
    [[nodiscard]] Query query(const Scope &scope) override;

private:
    void chooseName(std::optional<NameId> name);
    void followSelectedState();
    void leadToPlace(QPoint place);

    StepMapCanvas *m_canvas;
    NameChooser *m_chooser;
    QAction *m_durations;
    std::shared_ptr<const StepMap> m_map;
    LatestJob m_finding;
    bool m_keepsName = false; // or else it is that of the selected state
};

// The durations of the steps on one page, and their heat map on another.
[[nodiscard]] Panel *makeStepPages(Viewport &viewport);

} // namespace wideshot
