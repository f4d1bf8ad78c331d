#pragma once

#include "views/counters/graph_painting.h"

#include <QString>

#include <optional>

namespace wideshot {

// What the curves of one plot hold in the column of a time. It refers to the state, the row and the data.
class PlotCursor
{
public:
    // With the pointer's height in the layout, if it is over this plot, the nearest of several series is picked out.
    // O(series log n).
    PlotCursor(const GraphScene &scene, const GraphLayout::Row &row, const PlotData &plot, Time time,
               std::optional<int> pointerY);

    // The readout as one line.
    [[nodiscard]] QString text() const;
    // The time, the largest readings by series, and what the counter is.
    [[nodiscard]] QString toolTip() const;
    // In the layout's pixels: dots on the curves, and the readout beside them.
    void paint(QPainter &painter) const;

private:
    struct Reading
    {
        std::size_t series = 0; // its place in the plot
        ValueBand band;
    };
    struct Piece
    {
        std::optional<QRgb> swatch;
        QString text;
    };

    [[nodiscard]] const Counter &counterOf(const Reading &reading) const;
    [[nodiscard]] QRgb colourOf(const Reading &reading) const;
    [[nodiscard]] QString textOf(ValueBand band, std::span<const CounterId> series) const;
    [[nodiscard]] QString textOf(const Reading &reading) const;
    [[nodiscard]] double yOf(double value) const;
    [[nodiscard]] std::vector<Piece> pieces() const;
    void paintCurves(QPainter &painter) const;

    const ViewState &m_state;
    const GraphLayout::Row &m_row;
    const PlotData &m_plot;
    TimeAxis m_axis;
    Time m_time;
    std::vector<Reading> m_readings; // of the series that have a curve there
    std::optional<Reading> m_picked;
};

} // namespace wideshot
