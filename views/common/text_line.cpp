#include "views/common/text_line.h"

#include <QPainter>

namespace wideshot {

namespace {

constexpr int gap = 12;
constexpr int swatchSide = 9;
constexpr int swatchWidth = swatchSide + 5;
constexpr int sampleLength = 18;
constexpr qsizetype longestText = 1000; // measuring a name of megabytes would take long

} // namespace

int TextLine::widthOf(const QFontMetrics &metrics, const QString &text, bool hasSwatch)
{
    return (hasSwatch ? swatchWidth : 0) + metrics.horizontalAdvance(text.left(longestText)) + gap;
}

int TextLine::draw(const QString &text, const QColor &colour, Qt::Alignment side)
{
    const QFontMetrics metrics = m_painter.fontMetrics();
    const QString shown = metrics.elidedText(text.left(longestText), Qt::ElideRight, m_rest.width());
    if (shown.isEmpty() || m_rest.isEmpty())
        return 0;
    const int width = metrics.horizontalAdvance(shown);
    m_painter.setPen(colour);
    m_painter.drawText(side == Qt::AlignRight ? m_rest.right() + 1 - width : m_rest.left(),
                       m_rest.top() + ((m_rest.height() - metrics.height()) / 2) + metrics.ascent(), shown);
    return width + gap;
}

void TextLine::add(const QString &text, const QColor &colour)
{
    m_rest.adjust(draw(text, colour, Qt::AlignLeft), 0, 0, 0);
}

void TextLine::addBold(const QString &text, const QColor &colour)
{
    const QFont plain = m_painter.font();
    QFont bold = plain;
    bold.setBold(true);
    m_painter.setFont(bold);
    add(text, colour);
    m_painter.setFont(plain);
}

void TextLine::addLast(const QString &text, const QColor &colour)
{
    m_rest.adjust(0, 0, -draw(text, colour, Qt::AlignRight), 0);
}

bool TextLine::addEntry(QRgb swatch, const QString &text, const QColor &colour, int reserve)
{
    if (widthOf(m_painter.fontMetrics(), text, true) - gap + reserve >= m_rest.width())
        return false;
    m_painter.fillRect(m_rest.left(), m_rest.top() + ((m_rest.height() - swatchSide + 1) / 2), swatchSide, swatchSide,
                       QColor(swatch));
    m_rest.adjust(swatchWidth, 0, 0, 0);
    add(text, colour);
    return true;
}

bool TextLine::addEntry(const QPen &sample, const QString &text, const QColor &colour, int reserve)
{
    constexpr int sampleWidth = sampleLength + 4;
    if (sampleWidth + widthOf(m_painter.fontMetrics(), text, false) - gap + reserve >= m_rest.width())
        return false;
    const int middle = m_rest.top() + (m_rest.height() / 2) + 1;
    m_painter.setPen(sample);
    m_painter.drawLine(m_rest.left(), middle, m_rest.left() + sampleLength, middle);
    m_rest.adjust(sampleWidth, 0, 0, 0);
    add(text, colour);
    return true;
}

} // namespace wideshot
