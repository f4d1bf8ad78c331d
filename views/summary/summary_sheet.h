#pragma once

#include "model/analysis/diagnosis/diagnosis.h"
#include "views/common/theme.h"

#include <QRect>

class QPainter;
class QTextLayout;

namespace wideshot {

// A unit stays on the line of its number, and a rank on that of its word.
[[nodiscard]] QString withFirmSpaces(QString text);

// A diagnosis laid out for a width, with its top left corner at the origin: for the panel and its picture alike.
class SummarySheet
{
public:
    struct Options
    {
        QSize room;            // a wide and low one has the findings beside the division, and not below
        bool hasLinks = true;  // or else the moments are plain text
        bool hasNotes = false; // the panel has a line of its own for them
    };
    struct Emphasis
    {
        std::optional<std::size_t> hovered, current; // findings
    };

    SummarySheet(std::shared_ptr<const Diagnosis> diagnosis, Theme theme, Options options);

    [[nodiscard]] int width() const { return m_width; }
    [[nodiscard]] int height() const { return m_height; }
    [[nodiscard]] const std::vector<QRect> &findingRects() const { return m_findings; }
    // Rich text; empty where there is nothing to explain.
    [[nodiscard]] QString toolTipAt(QPoint point) const;
    void paint(QPainter &painter, const Emphasis &emphasis = {}) const;

private:
    struct Paragraph
    {
        std::shared_ptr<QTextLayout> layout;
        QPoint origin;
        QColor colour;
    };

    // Each lays its part out from the top of `column`, and returns where the next may begin.
    int layOutDivision(QRect column);
    int layOutFindings(QRect column);
    int addParagraph(const QString &text, const QString &stressed, QRect column, const QColor &colour);

    void paintEfficiency(QPainter &painter, const QRect &area, const Division &division, const QString &title) const;
    void paintBar(QPainter &painter, const Division &division) const;
    void paintKey(QPainter &painter, const Division &division, std::size_t index) const;
    void paintHeading(QPainter &painter, std::size_t index, const Emphasis &emphasis) const;
    [[nodiscard]] std::optional<TimePart> partAt(QPoint point) const; // in the bar

    std::shared_ptr<const Diagnosis> m_diagnosis;
    Theme m_theme;
    QFont m_largeFont;
    Options m_options;
    int m_line; // the height of a line of text
    int m_width = 0;
    int m_height = 0;
    QRect m_whole, m_steady, m_bar, m_rule;
    std::vector<DivisionLine> m_lines;
    std::vector<QRect> m_keys; // of those
    std::vector<QRect> m_findings;
    std::vector<Paragraph> m_paragraphs;
};

} // namespace wideshot
