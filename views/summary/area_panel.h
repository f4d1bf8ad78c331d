#pragma once

#include "views/panel/chart_panel.h"

namespace wideshot {

// A panel whose contents lead to the timeline, and must stay as they are when they do. So it covers the whole run
// whatever is visible, or else the area that the user has selected. Without a time axis, it covers the lanes shown.
class AreaPanel : public ChartPanel
{
    Q_OBJECT

public:
    AreaPanel(Viewport &viewport, const QString &title);

    // The one that the user selected, although a link has since moved the timeline's selection.
    [[nodiscard]] const std::optional<Scope> &area() const { return m_area; }

protected:
    [[nodiscard]] Scope scope() const override;
    [[nodiscard]] QString captionOf(const Scope &scope) const override;
    void refresh() override;

    // Although the scope is the same.
    void recompute();
    // The panel keeps its area, although the timeline's selection changes.
    void reveal(TimeRange range, std::optional<LaneId> lane);

private:
    void followSelection();

    std::optional<Scope> m_area;
    std::optional<Scope> m_asked; // of what is shown, or on its way
    bool m_isRevealing = false;
};

} // namespace wideshot
