#pragma once

#include "views/chart/bar_span.h"
#include "views/chart/chart_canvas.h"

namespace wideshot {

class ChartKeys;
class Viewport;

// A row of bars. A click or an arrow key chooses one, and wheel and keys zoom and pan.
class BarCanvas : public ChartCanvas
{
    Q_OBJECT

public:
    [[nodiscard]] BarSpan span() const { return m_span; }
    [[nodiscard]] bool isZoomed() const { return m_span.count < m_barCount; }
    void showAll();

Q_SIGNALS:
    void spanChanged();

protected:
    struct Zooming
    {
        std::size_t fewestBars = 1;
        double factorPerNotch = 1;
        double notchesPerPage = 1; // when panning
    };

    BarCanvas(const Viewport &viewport, Zooming zooming);

    [[nodiscard]] ChartKeys &keys() const { return *m_keys; }
    // Shows them all.
    void setBarCount(std::size_t count);
    // Held within the bars.
    void setSpan(double first, double count);
    void choose(std::size_t bar, bool isActivated);
    void layOut();

    // These are only called while there are bars.
    virtual void arrange() = 0;
    [[nodiscard]] virtual std::optional<std::size_t> barAt(QPoint point) const = 0;
    // What the wheel zooms about; bar n reaches from n to n + 1.
    [[nodiscard]] virtual std::optional<double> placeAt(QPointF point) const = 0;
    [[nodiscard]] virtual std::optional<std::size_t> currentBar() const = 0;
    // Where the keys begin while no bar is current.
    [[nodiscard]] virtual std::size_t startingBar() const = 0;
    // `isActivated` by a double click or Enter.
    virtual void makeCurrent(std::size_t bar, bool isActivated) = 0;

    void chooseAt(QPoint point) override;
    // The menu is for the whole chart.
    void chooseForMenuAt(QPoint /*point*/) override {}
    void activate() override;
    void resizeEvent(QResizeEvent *event) override;
    void wheelEvent(QWheelEvent *event) override;

private:
    [[nodiscard]] std::size_t barForKeys() const;
    [[nodiscard]] double allowedCount(double count) const;
    // `about` stays where it is; a factor below 1 zooms in.
    void zoom(double factor, double about);
    void zoomByKey(double factor);
    void step(int direction);
    void enableActions();

    Zooming m_zooming;
    std::size_t m_barCount = 0;
    BarSpan m_span;
    ChartKeys *m_keys;
    QAction *m_reveal;
    QAction *m_zoomOut;
    QAction *m_zoomIn;
    QAction *m_whole;
};

} // namespace wideshot
