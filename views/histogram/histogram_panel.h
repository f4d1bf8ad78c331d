#pragma once

#include "model/analysis/charts/bins.h"
#include "views/panel/chart_panel.h"

namespace wideshot {

class BinCanvas;
class InstanceList;
class NameChooser;
struct HistogramChoices;

// How long the calls of one name take. A bin lists its calls, and each of those leads to the timeline.
class HistogramPanel : public ChartPanel
{
    Q_OBJECT

public:
    explicit HistogramPanel(Viewport &viewport);

    [[nodiscard]] NameChooser &chooser() const { return *m_chooser; }
    [[nodiscard]] BinCanvas &canvas() const { return *m_canvas; }
    [[nodiscard]] InstanceList &list() const { return *m_list; }

    [[nodiscard]] bool isBusy() const override;
    void takeSettings(const Panel &other) override;
    [[nodiscard]] TableMaker tableMaker() override;
    [[nodiscard]] PictureMaker pictureMaker() override;

protected:
    [[nodiscard]] Query query(const Scope &scope) override;
    [[nodiscard]] Scope scope() const override;
    [[nodiscard]] QString captionOf(const Scope &scope) const override;

private:
    [[nodiscard]] HistogramChoices choices() const;
    void addCanvas();
    void addZoomActions();
    void updateActions();
    void startOver();
    void noteSelection();
    void showList();
    void reveal(const State &state);

    NameChooser *m_chooser;
    BinCanvas *m_canvas;
    InstanceList *m_list;
    QButtonGroup *m_plots = nullptr;
    QButtonGroup *m_scales = nullptr;
    QAction *m_zoomIn = nullptr;
    QAction *m_zoomOut = nullptr;
    QAction *m_whole = nullptr;
    std::vector<ValueRange> m_zooms;     // the last is shown
    std::optional<ValueRange> m_slowest; // what is listed while no bin is chosen
    // Stepping through the list moves the timeline, which must not change the list.
    std::optional<Scope> m_keptScope;
};

} // namespace wideshot
