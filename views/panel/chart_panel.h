#pragma once

#include "views/panel/scope_panel.h"

class QLabel;
class QStackedLayout;

namespace wideshot {

// What a ChartPanel's query gives.
struct ChartContent
{
    std::function<void()> show; // hands the result to the canvas; called on the GUI thread, and only if still wanted
    QString emptyReason;        // unless it is empty, it is shown instead of the canvas
    std::vector<std::string> notes;
};

// A panel that draws the viewport's scope. In the constructor call setCanvas(), add controls, and call offerPicture()
// and offerTable() for what pictureMaker() and tableMaker() give. Connect Viewport::looksChanged to a repaint.
//
//     Query query(const Scope &scope) override
//     {
//         return [this, trace = viewport().state().trace, scope](const std::stop_token &stop) {
//             const auto bins = binsOf(*trace, scope, stop); // `this` is only for show
//             return ChartContent{[this, bins] { m_canvas->setBins(bins); }};
//         };
//     }
class ChartPanel : public ScopePanel
{
    Q_OBJECT

public:
    ChartPanel(Viewport &viewport, const QString &title);

    // Empty while the canvas is shown.
    [[nodiscard]] QString emptyText() const;

protected:
    using Query = std::function<ChartContent(const std::stop_token &)>;

    // Runs on a worker, so it must own what it uses.
    [[nodiscard]] virtual Query query(const Scope &scope) = 0;

    // Once. Unless it has a context menu of its own, it gets that of the panel's actions() and exports.
    void setCanvas(QWidget *canvas);
    // For a content's `show`: whether it is of the same subject as the one before, in a run that has grown.
    [[nodiscard]] bool keepsPlace() const { return m_keepsPlace; }

    void refresh() override;
    void contextMenuEvent(QContextMenuEvent *event) override;

private:
    void showEmptyText(const QString &text);

    QStackedLayout *m_stack;
    QLabel *m_empty;
    bool m_keepsPlace = false;
};

} // namespace wideshot
