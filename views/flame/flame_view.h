#pragma once

#include "model/pattern.h"
#include "views/common/latest_job.h"
#include "views/flame/flame_painting.h"

#include <QAbstractScrollArea>

namespace wideshot {

class ChartKeys;

// A flame graph of any tree, with zoom, search, tooltips and keys. It lays out its frames on a worker.
class FlameView : public QAbstractScrollArea
{
    Q_OBJECT

public:
    explicit FlameView(QWidget *parent = nullptr);

    // The zoom stays, as far as the new tree has its labels.
    void setTree(std::shared_ptr<const FlameTree> tree, FlameLook look);
    void setDirection(FlameDirection direction);
    void setPattern(std::optional<Pattern> pattern);
    void setFocusOn(FlameFocus focus);
    // Marks its frame.
    void setSelectedNode(std::optional<NodeId> node);
    // Shown in place of a tree without weight.
    void setEmptyText(const QString &text);

    [[nodiscard]] FlameDirection direction() const { return m_direction; }
    [[nodiscard]] const FlameFocus &focus() const { return m_focus; }
    // What is on screen; null until there is a tree.
    [[nodiscard]] const std::shared_ptr<const FlameLayout> &frames() const { return m_shown.layout; }
    [[nodiscard]] const std::optional<FlameMatches> &matches() const { return m_shown.matches; }
    [[nodiscard]] std::optional<std::uint32_t> currentFrame() const { return m_current; }
    [[nodiscard]] FlameGeometry frameGeometry() const;
    [[nodiscard]] QString toolTipOf(std::uint32_t frame) const;
    [[nodiscard]] bool isBusy() const { return m_job.isRunning(); }

    // Adds the action, with Enter as its key, that emits frameActivated().
    QAction *addRevealAction(const QString &text);
    [[nodiscard]] QAction *zoomInAction() const { return m_zoomIn; }
    [[nodiscard]] QAction *zoomOutAction() const { return m_zoomOut; }
    [[nodiscard]] QAction *wholeAction() const { return m_whole; }

Q_SIGNALS:
    // The frames on screen, or the matches, are new.
    void laidOut();
    // By a click or an arrow key.
    void frameChosen(std::uint32_t frame);
    // By Enter or Ctrl+click, if there is a reveal action.
    void frameActivated(std::uint32_t frame);

protected:
    bool viewportEvent(QEvent *event) override;
    void paintEvent(QPaintEvent *event) override;
    void resizeEvent(QResizeEvent *event) override;
    void mousePressEvent(QMouseEvent *event) override;
    void mouseDoubleClickEvent(QMouseEvent *event) override;
    void mouseMoveEvent(QMouseEvent *event) override;

private:
    struct Shown
    {
        std::shared_ptr<const FlameLayout> layout;
        FlameLook look;
        std::optional<FlameMatches> matches;
    };

    void layOut();
    void zoomInto(std::uint32_t frame);
    void take(Shown shown);
    void fitScrollBar();
    void updateActions();
    void zoomOut();
    void step(QPoint direction);
    void choose(std::uint32_t frame);
    void scrollTo(std::uint32_t frame);
    void setHovered(std::optional<std::uint32_t> frame);
    [[nodiscard]] std::optional<std::uint32_t> frameAt(QPointF point) const;
    [[nodiscard]] std::optional<std::uint32_t> neighbour(QPoint direction) const;

    std::shared_ptr<const FlameTree> m_tree;
    FlameLook m_look;
    FlameDirection m_direction = FlameDirection::TopDown;
    FlameFocus m_focus;
    std::vector<FlameFocus> m_earlierFocuses; // what zooming out goes back to
    std::optional<Pattern> m_pattern;
    std::optional<NodeId> m_selectedNode;
    QString m_emptyText;
    Shown m_shown;
    std::optional<std::uint32_t> m_selected;
    std::optional<std::uint32_t> m_current;
    std::optional<std::uint32_t> m_hovered;
    bool m_mustShowFocus = false;
    ChartKeys *m_keys;
    QAction *m_reveal = nullptr;
    QAction *m_zoomIn;
    QAction *m_zoomOut;
    QAction *m_whole;
    LatestJob m_job;
};

} // namespace wideshot
