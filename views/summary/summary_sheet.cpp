#include "views/summary/summary_sheet.h"

#include "model/text.h"
#include "views/breakdown/loss_colours.h"
#include "views/chart/chart_text.h"
#include "views/common/qt_text.h"
#include "views/common/text_line.h"

#include <QCoreApplication>
#include <QPainter>
#include <QRegularExpression>
#include <QTextLayout>

namespace wideshot {

namespace {

constexpr int sheetMargin = 14;
constexpr int findingPadding = 8;
// In widths of an average character.
constexpr int keyWidth = 55;
constexpr int leastFindingsWidth = 48;
constexpr int widestParagraph = 170;
// In lines: a sheet with more room than this has the findings below the division.
constexpr int highestSideBySide = 26;

QString summaryText(const char *text)
{
    return QCoreApplication::translate("Summary", text);
}

QString explained(std::string_view title, std::string_view help)
{
    return explanation(plainText(title), plainText(help));
}

} // namespace

QString withFirmSpaces(QString text)
{
    static const QRegularExpression loose(
        QStringLiteral(R"((?<=\d) (?=(?:[nµm]?s|(?:[KMG]i)?B)\b)|(?<=\brank) (?=\d))"));
    return text.replace(loose, QString(QChar::Nbsp));
}

SummarySheet::SummarySheet(std::shared_ptr<const Diagnosis> diagnosis, Theme theme, Options options)
    : m_diagnosis(std::move(diagnosis)), m_theme(std::move(theme)), m_largeFont(m_theme.font), m_options(options),
      m_line(QFontMetrics(m_theme.font).height())
{
    m_largeFont.setPixelSize(m_line * 3 / 2);
    m_largeFont.setWeight(QFont::DemiBold);
    const int character = QFontMetrics(m_theme.font).averageCharWidth();
    const int width =
        std::clamp(options.room.width() - (2 * sheetMargin), 10 * character, (keyWidth + widestParagraph) * character);
    QRect column(sheetMargin, options.hasNotes ? sheetMargin : findingPadding, width, 0);
    const bool isSideBySide =
        width > (keyWidth + leastFindingsWidth) * character && options.room.height() < highestSideBySide * m_line;
    if (m_diagnosis->division && isSideBySide) {
        m_height = layOutDivision(QRect(column.topLeft(), QSize(keyWidth * character, 0)));
        column.setLeft(column.left() + (keyWidth * character) + (2 * sheetMargin) + findingPadding);
        m_rule = QRect(column.left() - sheetMargin - findingPadding, column.top() + 2, 1, 0);
    } else {
        column.setWidth(std::min(width, widestParagraph * character));
        if (m_diagnosis->division)
            column.moveTop(layOutDivision(column) + m_line);
    }
    m_width = column.right() + sheetMargin;
    m_height = std::max(m_height, layOutFindings(column)) + 4;
    if (m_rule.width() > 0)
        m_rule.setBottom(m_height - 6);
}

int SummarySheet::layOutDivision(QRect column)
{
    const int natural = keyWidth * QFontMetrics(m_theme.font).averageCharWidth();
    const int half = std::min(column.width(), natural + (2 * sheetMargin)) / 2;
    m_whole = QRect(column.topLeft(), QSize(half, QFontMetrics(m_largeFont).height() + m_line));
    m_steady = m_diagnosis->steadyState ? m_whole.translated(half, 0) : QRect();
    const int columns = std::max(1, column.width() / natural);
    m_bar = QRect(column.left(), m_whole.bottom() + 9, column.width(), columns > 1 ? m_line * 3 / 2 : m_line);
    const int gap = 2 * sheetMargin;
    const int width = (column.width() - ((columns - 1) * gap)) / columns;
    m_lines = divisionLines(*m_diagnosis);
    const int rows = (static_cast<int>(m_lines.size()) + columns - 1) / columns;
    const int rowHeight = m_line + (columns > 1 ? 5 : m_lines.size() > timePartCount ? 1 : 3);
    int bottom = m_bar.bottom() + 7;
    QPoint cell;
    for (const DivisionLine &line : m_lines) {
        if (cell.y() >= rows && !line.isDetail && cell.x() + 1 < columns)
            cell = {cell.x() + 1, 0};
        m_keys.emplace_back(column.left() + (cell.x() * (width + gap)), m_bar.bottom() + 7 + (cell.ry()++ * rowHeight),
                            width, rowHeight);
        bottom = std::max(bottom, m_keys.back().bottom() + 1);
    }
    return bottom;
}

int SummarySheet::layOutFindings(QRect column)
{
    int top = addParagraph(plainText(m_diagnosis->verdict), {}, column.translated(0, 2), m_theme.text) + 7;
    for (const Finding &finding : m_diagnosis->findings) {
        column.moveTop(top + m_line + 9);
        const int bottom = addParagraph(plainText(finding.text), plainText(finding.name), column, m_theme.text) + 6;
        m_findings.emplace_back(column.left() - findingPadding, top, column.width() + (2 * findingPadding),
                                bottom - top);
        top = bottom;
    }
    if (!m_options.hasNotes)
        return top;
    top += m_line / 2;
    for (const std::string &note : m_diagnosis->notes) {
        column.moveTop(top + 4);
        top = addParagraph(plainText(note), {}, column, m_theme.mutedText);
    }
    return top;
}

int SummarySheet::addParagraph(const QString &text, const QString &stressed, QRect column, const QColor &colour)
{
    auto layout = std::make_shared<QTextLayout>(withFirmSpaces(text), m_theme.font);
    QTextOption option;
    option.setWrapMode(QTextOption::WrapAtWordBoundaryOrAnywhere);
    layout->setTextOption(option);
    // As a word of its own, and not the same letters in one of the sentence's.
    const QRegularExpression word(
        QStringLiteral(R"((?<=\s)%1(?=[\s,.:]))").arg(QRegularExpression::escape(stressed.left(200))));
    if (const QRegularExpressionMatch match = word.match(text); !stressed.isEmpty() && match.hasMatch()) {
        QTextCharFormat format;
        format.setFontWeight(QFont::DemiBold);
        layout->setFormats(
            {{static_cast<int>(match.capturedStart()), static_cast<int>(match.capturedLength()), format}});
    }
    int height = 0;
    layout->beginLayout();
    for (QTextLine line = layout->createLine(); line.isValid(); line = layout->createLine()) {
        line.setLineWidth(column.width());
        line.setPosition(QPointF(0, height));
        height += m_line + 1;
    }
    layout->endLayout();
    m_paragraphs.push_back({std::move(layout), column.topLeft(), colour});
    return column.top() + height;
}

void SummarySheet::paint(QPainter &painter, const Emphasis &emphasis) const
{
    if (const std::optional<Division> &division = m_diagnosis->division) {
        paintEfficiency(painter, m_whole, *division,
                        m_diagnosis->deviceTimes ? summaryText("efficiency of the GPUs") : summaryText("efficiency"));
        if (m_diagnosis->steadyState)
            paintEfficiency(painter, m_steady, *m_diagnosis->steadyState, summaryText("in the steady state"));
        paintBar(painter, *division);
        for (std::size_t index = 0; index < m_lines.size(); ++index)
            paintKey(painter, *division, index);
        painter.fillRect(m_rule, m_theme.grid);
    }
    for (std::size_t index = 0; index < m_findings.size(); ++index)
        paintHeading(painter, index, emphasis);
    for (const Paragraph &paragraph : m_paragraphs) {
        painter.setPen(paragraph.colour);
        paragraph.layout->draw(&painter, paragraph.origin);
    }
}

void SummarySheet::paintEfficiency(QPainter &painter, const QRect &area, const Division &division,
                                   const QString &title) const
{
    painter.setFont(m_largeFont);
    TextLine(painter, area.adjusted(0, 0, 0, -m_line)).add(plainText(formatShare(division.efficiency())), m_theme.text);
    painter.setFont(m_theme.font);
    TextLine(painter, area.adjusted(0, area.height() - m_line, 0, 0)).add(title, m_theme.mutedText);
}

void SummarySheet::paintBar(QPainter &painter, const Division &division) const
{
    paintStackedBar(painter, m_bar, division.times, m_theme);
    painter.setFont(m_theme.smallFont());
    double left = m_bar.left();
    for (const TimePart part : timeParts) {
        const QRectF segment(left, m_bar.top(), m_bar.width() * division.share(division[part]), m_bar.height());
        const QString label = plainText(formatShare(division.share(division[part])));
        painter.setPen(textColourOn(timePartColour(part, m_theme)));
        if (m_bar.height() > m_line && painter.fontMetrics().horizontalAdvance(label) + 8 < segment.width())
            painter.drawText(segment, Qt::AlignCenter, label);
        left = segment.right();
    }
}

void SummarySheet::paintKey(QPainter &painter, const Division &division, std::size_t index) const
{
    painter.setFont(m_theme.font);
    const DivisionLine &key = m_lines[index];
    const QRect area = m_keys[index];
    const QColor colour = key.time > 0 && !key.isDetail ? m_theme.text : m_theme.mutedText;
    const int shareWidth = painter.fontMetrics().horizontalAdvance(QStringLiteral("100.0%")) + 4;
    // Of the details, only waiting has a colour of its own.
    const bool hasSwatch = !key.isDetail || key.part == TimePart::Waiting;
    const int indent = !key.isDetail ? 0 : hasSwatch ? m_line : m_line * 3 / 2;
    TextLine line(painter, area.adjusted(indent, 0, key.time ? -shareWidth : 0, 0));
    line.addLast(key.time ? plainText(formatDuration(*key.time)) : summaryText("unknown"), m_theme.mutedText);
    if (key.time)
        TextLine(painter, area).addLast(plainText(formatShare(division.share(*key.time))), colour);
    const QRgb swatch = timePartColour(key.part, m_theme);
    if (!hasSwatch)
        line.add(plainText(key.title), colour);
    else if (!line.addEntry(swatch, plainText(key.title), colour))
        line.addEntry(swatch, timePartName(key.part), colour);
}

void SummarySheet::paintHeading(QPainter &painter, std::size_t index, const Emphasis &emphasis) const
{
    const Finding &finding = m_diagnosis->findings[index];
    const QRect area = m_findings[index];
    if (emphasis.current == index || emphasis.hovered == index)
        painter.fillRect(area, withAlpha(m_theme.accent, emphasis.current == index ? 0.14F : 0.07F));
    if (emphasis.current == index)
        painter.fillRect(area.left(), area.top(), 2, area.height(), m_theme.accent);
    painter.fillRect(area.left(), area.top(), area.width(), 1, m_theme.grid);

    QFont font = m_theme.font;
    font.setUnderline(emphasis.hovered == index);
    painter.setFont(font);
    TextLine line(painter,
                  QRect(area.left() + findingPadding, area.top() + 7, area.width() - (2 * findingPadding), m_line));
    if (finding.worst) {
        const QString moment = plainText(formatDuration(finding.worst->begin));
        line.addLast(
            (m_options.hasLinks ? summaryText("Show the worst, at %1") : summaryText("worst at %1")).arg(moment),
            m_options.hasLinks ? m_theme.accent : m_theme.mutedText);
    } else if (finding.interval && m_options.hasLinks) {
        line.addLast(summaryText("Show in Breakdown"), m_theme.accent);
    }
    painter.setFont(m_theme.font);
    line.addBold(plainText(findingKindTitle(finding.kind)), m_theme.text);
    line.addBold(plainText(formatDuration(finding.cost)), m_theme.warning);
    line.add(summaryText("%1 of the time").arg(plainText(formatShare(finding.share))), m_theme.mutedText);
}

std::optional<TimePart> SummarySheet::partAt(QPoint point) const
{
    double right = m_bar.left();
    for (const TimePart part : timeParts) {
        const Division &division = m_diagnosis->division.value_or(Division());
        right += m_bar.width() * division.share(division[part]);
        if (m_bar.contains(point) && point.x() < right)
            return part;
    }
    return std::nullopt;
}

QString SummarySheet::toolTipAt(QPoint point) const
{
    if (const std::optional<TimePart> part = partAt(point); part && m_diagnosis->division)
        return explained(m_diagnosis->division->titleOf(*part), m_diagnosis->division->helpOf(*part));
    for (std::size_t index = 0; index < m_keys.size(); ++index) {
        if (m_keys[index].contains(point))
            return explained(m_lines[index].title, m_lines[index].help);
    }
    if (m_whole.contains(point))
        return explained("Efficiency", "The productive share of " + m_diagnosis->extent + ".");
    if (m_steady.contains(point))
        return explained("Efficiency of the steady state",
                         "The same for the repeated part: " + m_diagnosis->steadyExtent + ", from " +
                             formatRange(m_diagnosis->steadyRange) + ".");
    for (std::size_t index = 0; index < m_findings.size(); ++index) {
        const FindingKind kind = m_diagnosis->findings[index].kind;
        const QRect area = m_findings[index];
        if (QRect(area.topLeft(), QSize(area.width() / 2, m_line + 6)).contains(point))
            return explained(findingKindTitle(kind),
                             std::string(findingKindHelp(kind)) + " Its cost is summed over the lanes.");
    }
    return {};
}

} // namespace wideshot
