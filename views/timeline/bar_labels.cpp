#include "views/timeline/bar_labels.h"

#include "views/common/palette.h"

#include <QGlyphRun>
#include <QPainter>
#include <QTextLayout>

#include <oneapi/tbb/parallel_for.h>

#include <algorithm>
#include <cmath>

namespace wideshot {
namespace {

constexpr qsizetype longestLabel = 160;
constexpr std::ptrdiff_t fewestGlyphs = 3;
constexpr std::size_t mostKeptMasks = 8192;

QString labelOf(const Palette &palette, NameId name)
{
    const QString label = palette.label(name);
    return label.size() > longestLabel ? label.left(longestLabel) + u'…' : label;
}

// The label of a bar that find dims is faint too.
QRgb inkOf(const Palette &palette, const Bar &bar)
{
    const QRgb ink = textColourOn(bar.hasWait ? QColor(Qt::white) : QColor(bar.colour)).rgb();
    return bar.colour == palette.colour(bar.name) ? ink : mix(ink, bar.colour, 140);
}

void copyMask(const Pixels &pixels, const Bar &bar, const QImage &coverage, int left, int width, QRgb ink)
{
    const int top = bar.rect.top() + (bar.rect.height() - coverage.height()) / 2;
    const int lastLine = std::min(top + coverage.height(), bar.rect.bottom() + 1);
    for (int y = std::max(top, bar.rect.top()); y < lastLine; ++y) {
        const uchar *amounts = coverage.constScanLine(y - top);
        QRgb *line = pixels.line(y) + left;
        for (int x = 0; x < width; ++x)
            line[x] = mix(line[x], ink, amounts[x]);
    }
}

} // namespace

QFont fontOfSize(QFont font, int pixels)
{
    font.setPixelSize(pixels);
    return font;
}

BarLabels::BarLabels(const QFont &font, double pixelRatio) : m_font(font), m_pixelRatio(pixelRatio) {}

bool BarLabels::suits(const QFont &font, double pixelRatio) const
{
    return font == m_font && pixelRatio == m_pixelRatio;
}

int BarLabels::fontSize(const Bar &bar) const
{
    const double height = bar.rect.height() / m_pixelRatio;
    if (bar.isCut || height < 9 || bar.rect.width() < 22 * m_pixelRatio)
        return 0;
    const int size = height >= 20 ? 12 : height >= 13 ? 11 : 9;
    return static_cast<int>(std::lround(size * m_pixelRatio));
}

int BarLabels::padding() const
{
    return static_cast<int>(3 * m_pixelRatio);
}

BarLabels::Mask BarLabels::makeMask(const QString &text, int size) const
{
    QTextLayout layout(text, fontOfSize(m_font, size));
    layout.beginLayout();
    const QTextLine line = layout.createLine();
    layout.endLayout();

    Mask mask;
    const int width = std::max(1, static_cast<int>(std::ceil(line.naturalTextWidth())));
    mask.coverage = QImage(width, static_cast<int>(std::ceil(line.height())), QImage::Format_Alpha8);
    mask.coverage.fill(0);
    QPainter painter(&mask.coverage);
    for (const QGlyphRun &run : layout.glyphRuns()) {
        painter.drawGlyphRun({}, run);
        for (const QPointF &position : run.positions())
            mask.glyphEdges.push_back(std::max(0, static_cast<int>(std::lround(position.x()))));
    }
    painter.end();
    std::ranges::sort(mask.glyphEdges);
    return mask;
}

void BarLabels::paint(const Pixels &pixels, const Palette &palette, std::span<const Bar> bars)
{
    struct Label
    {
        const Bar *bar;
        const Mask *name;
        const Mask *ellipsis;
    };
    if (m_names.size() > mostKeptMasks)
        m_names.clear();
    // Fonts stay on this thread.
    std::vector<Label> labels;
    for (const Bar &bar : bars) {
        const int size = fontSize(bar);
        if (size == 0)
            continue;
        Mask &name = m_names[std::pair(bar.name, size)];
        if (name.coverage.isNull())
            name = makeMask(labelOf(palette, bar.name), size);
        Mask &ellipsis = m_ellipses[size];
        if (ellipsis.coverage.isNull())
            ellipsis = makeMask(QStringLiteral("…"), size);
        labels.push_back({&bar, &name, &ellipsis});
    }
    tbb::parallel_for(std::size_t{0}, labels.size(), [&](std::size_t index) {
        const Label &label = labels[index];
        copyLabel(pixels, *label.bar, inkOf(palette, *label.bar), *label.name, *label.ellipsis);
    });
}

void BarLabels::copyLabel(const Pixels &pixels, const Bar &bar, QRgb ink, const Mask &label, const Mask &ellipsis) const
{
    const int left = bar.rect.left() + padding();
    const int room = bar.rect.width() - padding() - 1;
    if (label.coverage.width() <= room) {
        copyMask(pixels, bar, label.coverage, left, label.coverage.width(), ink);
        return;
    }
    const auto cut = std::ranges::upper_bound(label.glyphEdges, room - ellipsis.coverage.width());
    if (cut - label.glyphEdges.begin() <= fewestGlyphs)
        return;
    const int width = std::min(cut[-1], label.coverage.width());
    copyMask(pixels, bar, label.coverage, left, width, ink);
    copyMask(pixels, bar, ellipsis.coverage, left + width, ellipsis.coverage.width(), ink);
}

void BarLabels::paintText(QPainter &painter, const Palette &palette, std::span<const Bar> bars) const
{
    for (const Bar &bar : bars) {
        const int size = fontSize(bar);
        if (size == 0)
            continue;
        const QFont font = fontOfSize(m_font, size);
        const QRect room = bar.rect.adjusted(padding(), 0, -1, 0);
        const QString label = labelOf(palette, bar.name);
        const QString text = QFontMetrics(font).elidedText(label, Qt::ElideRight, room.width());
        if (text != label && text.size() <= fewestGlyphs)
            continue;
        painter.setFont(font);
        painter.setPen(QColor(inkOf(palette, bar)));
        painter.drawText(room, Qt::AlignVCenter | Qt::TextDontClip, text);
    }
}

} // namespace wideshot
