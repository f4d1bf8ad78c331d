#pragma once

#include "views/breakdown/process_bars.h"
#include "views/breakdown/scoped_breakdown.h"
#include "views/panel/chart_panel.h"

class QCheckBox;
class QComboBox;

namespace wideshot {

class ProcessCanvas;

// The chosen interval on each of its processors.
class ProcessChart : public ChartPanel
{
    Q_OBJECT

public:
    // `picture` is that of the whole view.
    ProcessChart(Viewport &viewport, std::function<PictureMaker()> picture);

    void setChosen(const ChosenInterval &chosen);
    [[nodiscard]] ProcessCanvas &canvas() const { return *m_canvas; }
    // Null unless the canvas shows the chosen interval.
    [[nodiscard]] std::shared_ptr<const ProcessBars> shownBars() const;

    void takeSettings(const Panel &other) override;
    [[nodiscard]] TableMaker tableMaker() override;
    [[nodiscard]] PictureMaker pictureMaker() override { return m_picture(); }

protected:
    [[nodiscard]] Query query(const Scope &scope) override;
    [[nodiscard]] QString captionOf(const Scope &scope) const override;

private:
    void addCharacteristics();

    std::function<PictureMaker()> m_picture;
    ProcessCanvas *m_canvas;
    QComboBox *m_characteristics;
    QCheckBox *m_sorts;
    ChosenInterval m_chosen;
    bool m_showsChosen = false;
};

} // namespace wideshot
