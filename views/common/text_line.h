#pragma once

#include <QColor>
#include <QRect>
#include <QString>

class QFontMetrics;
class QPainter;
class QPen;

namespace wideshot {

// Lays pieces of plain text in a row, in the painter's font, and never beyond its area.
class TextLine
{
public:
    TextLine(QPainter &painter, const QRect &area) : m_painter(painter), m_rest(area) {}

    // Elided if need be.
    void add(const QString &text, const QColor &colour);
    void addBold(const QString &text, const QColor &colour);
    // At the right end.
    void addLast(const QString &text, const QColor &colour);
    // An entry of a legend: whole, with `reserve` pixels to spare, or else not at all. Says which.
    bool addEntry(QRgb swatch, const QString &text, const QColor &colour, int reserve = 0);
    // The same for a line of a graph.
    bool addEntry(const QPen &sample, const QString &text, const QColor &colour, int reserve = 0);

    // What a piece takes up, with the gap after it.
    [[nodiscard]] static int widthOf(const QFontMetrics &metrics, const QString &text, bool hasSwatch);

private:
    int draw(const QString &text, const QColor &colour, Qt::Alignment side);

    QPainter &m_painter;
    QRect m_rest;
};

} // namespace wideshot
