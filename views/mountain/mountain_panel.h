#pragma once

#include "views/panel/chart_panel.h"

namespace wideshot {

class MountainCanvas;

// How many lanes are in each state at each moment of the visible range. A band leads to its longest state there.
class MountainPanel : public ChartPanel
{
    Q_OBJECT

public:
    explicit MountainPanel(Viewport &viewport);

    [[nodiscard]] MountainCanvas &canvas() const { return *m_canvas; }
    [[nodiscard]] TableMaker tableMaker() override;
    [[nodiscard]] PictureMaker pictureMaker() override;

protected:
    [[nodiscard]] Query query(const Scope &scope) override;
    [[nodiscard]] Scope scope() const override;
    [[nodiscard]] QString captionOf(const Scope &scope) const override;

private:
    void lead(Lead how);

    MountainCanvas *m_canvas;
};

} // namespace wideshot
