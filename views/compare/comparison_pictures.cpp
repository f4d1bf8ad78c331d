#include "views/compare/comparison_pictures.h"

#include "model/analysis/compare/comparison_text.h"
#include "model/text.h"
#include "views/common/qt_text.h"
#include "views/common/text_line.h"
#include "views/compare/change_painting.h"
#include "views/export/picture_frame.h"
#include "views/flame/flame_painting.h"
#include "views/output/table_export.h"
#include "views/timeline/timeline_picture.h"

#include <QPainter>

namespace wideshot {
namespace {

constexpr int leastForHeadlineKey = 900;

// The headline, and at the foot a line for what the picture means. Gives what lies between.
class ComparisonSheet
{
public:
    ComparisonSheet(QPainter &painter, const ComparedRuns &runs, const Theme &theme, QSize size,
                    const PictureStyle &style)
        : m_painter(painter), m_theme(theme), m_lineHeight(QFontMetrics(theme.font).height() + 8),
          m_footHeight(style.showsLegend ? m_lineHeight : 4), m_body(QPoint(), size)
    {
        m_body.setTop(style.heading ? PictureFrame::titleHeight(theme, style.heading) : headlineHeight(theme));
        painter.fillRect(QRect(QPoint(), size), theme.background);
        if (style.heading)
            PictureFrame::paintHeading(painter, theme, size.width(), *style.heading);
        else
            paintHeadline(painter, QRect(0, 0, size.width(), m_body.top()), runs, theme);
        painter.setFont(theme.font);
    }

    [[nodiscard]] int lineHeight() const { return m_lineHeight; }
    [[nodiscard]] QRect whole() const { return m_body; }
    [[nodiscard]] QRect aboveFoot() const
    {
        return m_body.adjusted(PictureFrame::indent, 4, -PictureFrame::indent, -m_footHeight);
    }
    [[nodiscard]] QRect foot() const
    {
        return {aboveFoot().bottomLeft() + QPoint(0, 1), QSize(aboveFoot().width(), m_lineHeight)};
    }

    void paintFoot(const QString &meaning, const QString &note, int indent, std::span<const SplitPart> key = {}) const
    {
        const bool isNarrow = PictureFrame::isNarrow(m_body.width());
        m_painter.setFont(isNarrow ? m_theme.smallFont() : m_theme.font);
        TextLine line(m_painter, foot().adjusted(indent, 0, 0, 0));
        for (const SplitPart &part : key)
            line.addEntry(part.colour, part.name, m_theme.text);
        line.addLast(note, m_theme.mutedText);
        if (key.empty() || !isNarrow)
            line.add(meaning, m_theme.mutedText);
    }

private:
    QPainter &m_painter;
    const Theme &m_theme;
    int m_lineHeight;
    int m_footHeight;
    QRect m_body;
};

// The name, both times, and the change with its bar.
struct ChangeColumns
{
    ChangeColumns(const QRect &line, const QFontMetrics &metrics, int nameWidth)
        : name(line.left(), line.top(), nameWidth, line.height())
    {
        const int timeWidth = metrics.horizontalAdvance(QStringLiteral("8888.88 ms"));
        times[runA] = QRect(name.right(), line.top(), timeWidth, line.height());
        times[runB] = times[runA].translated(timeWidth, 0);
        change = QRect(times[runB].topRight(), line.bottomRight()).adjusted(24, 4, 0, -4);
    }

    QRect name;
    OfBothRuns<QRect> times;
    QRect change;
};

void paintChangeRows(QPainter &painter, QRect line, std::span<const TableRow> rows, const Comparison &comparison,
                     CompareBy by, const Theme &theme)
{
    const QFontMetrics metrics = painter.fontMetrics();
    const auto nameOf = [](const TableRow &row) { return plainText(cellText(row.cells.front(), CellType::Name)); };
    const auto indentOf = [](const TableRow &row) { return 14 * static_cast<int>(std::min(row.level, 12U)); };
    int nameWidth = line.width() / 10;
    for (const TableRow &row : rows)
        nameWidth = std::max(nameWidth, indentOf(row) + metrics.horizontalAdvance(nameOf(row)) + 8);
    nameWidth = std::min(nameWidth, line.width() * 2 / 5);

    const ChangeColumns head(line, metrics, nameWidth);
    for (const std::size_t run : bothRuns)
        TextLine(painter, head.times[run]).addLast(letterOfRun(run), theme.mutedText);
    TextLine(painter, head.change.adjusted(0, -4, 0, 4)).add(QStringLiteral("Change"), theme.mutedText);
    const Time fullReach = fullReachOf(comparison, by);
    for (const TableRow &row : rows) {
        line.translate(0, line.height());
        const ChangeColumns columns(line, metrics, nameWidth);
        const TimesOfBoth &both = timesOfRow(comparison, by, row);
        painter.fillRect(line.left(), line.top(), line.width(), 1, theme.grid);
        TextLine(painter, columns.name.adjusted(indentOf(row), 0, 0, 0)).add(nameOf(row), theme.text);
        for (const std::size_t run : bothRuns) {
            const std::optional<TimeSplit> &time = both.times[run];
            TextLine(painter, columns.times[run])
                .addLast(time ? plainText(formatCompared(time->time, comparison.metric())) : "–", theme.text);
        }
        if (comparison.whole())
            paintChange(painter, columns.change, both.change(), fullReach, theme, comparison.metric());
    }
}

void paintFramedTimeline(QPainter &painter, const ViewState &state, const QRect &area, int leftMargin,
                         const std::stop_token &stop)
{
    prepareTimeline(state, stop);
    const std::vector<NameTime> names = topNames(state, {state.visible, state.workLanes()}, stop);
    painter.save();
    painter.translate(area.topLeft());
    const PictureFrame frame(state, area.size(), PictureFrame::Legend::OfLanes);
    frame.paintTitle(painter, state, plainText(formatRange(state.visible)),
                     shownNote(state.shownLanes().size(), state.trace->lanes.size(), "lane"));
    paintTimeline(painter, state, frame.body(), leftMargin, PictureFrame::indent);
    frame.paintLegend(painter, state, names);
    painter.fillRect(0, area.height() - 1, area.width(), 1, state.theme.border);
    painter.restore();
}

} // namespace

Picture differentialPicture(ComparedRuns runs, const Theme &theme, QSize size, DifferentialChoices choices,
                            const PictureStyle &style)
{
    return {
        size, [runs = std::move(runs), theme = style.appliedTo(theme), style, size,
               choices = std::move(choices)](QPainter &painter) {
            const ComparisonSheet sheet(painter, runs, theme, size, style);
            const QRect area = sheet.aboveFoot();
            const FlameLayout layout(runs.tree, choices.direction, choices.focus,
                                     FlameGeometry::narrowestFor(area.width()));
            std::optional<FlameMatches> matches;
            if (choices.pattern) {
                std::vector<bool> labels = runs.comparison->namesMatching(*choices.pattern);
                labels.resize(runs.tree->labels().size());
                matches = matchFrames(layout, labels);
            }
            const QString note = paintFittedFlame(painter, layout, differentialLook(theme, runs.comparison->metric()),
                                                  area, {matches ? &*matches : nullptr});
            if (!style.showsLegend)
                return;
            const int width = differentialLegendWidth(theme);
            paintDifferentialLegend(painter, QRect(sheet.foot().topLeft(), QSize(width, sheet.lineHeight())), theme);
            const std::optional<Metric> &metric = runs.comparison->metric();
            sheet.paintFoot(plainText("Widths are B's " + (metric ? metric->name : "times per processor")), note,
                            width + 24);
        }};
}

Picture changesPicture(ComparedRuns runs, const Theme &theme, QSize size, CompareBy by, TableMaker table,
                       const PictureStyle &style)
{
    return {size, [runs = std::move(runs), theme = style.appliedTo(theme), style, size, by,
                   table = std::move(table)](QPainter &painter, const std::stop_token &stop) {
                const ComparisonSheet sheet(painter, runs, theme, size, style);
                const QRect area = sheet.aboveFoot();
                const std::shared_ptr<const Table> all = table(stop);
                const std::vector<TableRow> rows = all->rows(0, std::max(area.height() / sheet.lineHeight(), 1) - 1);
                paintChangeRows(painter, QRect(area.topLeft(), QSize(area.width(), sheet.lineHeight())), rows,
                                *runs.comparison, by, theme);
                if (!style.showsLegend)
                    return;
                // The headline names the colours, if it is there and has the room.
                const std::optional<TimesOfBoth> whole = runs.comparison->whole();
                const bool needsKey = whole && (style.heading || size.width() < leastForHeadlineKey);
                sheet.paintFoot(plainText(timesMeaning(*runs.comparison, by)),
                                shownNote(rows.size(), all->rowCount(), "row"), 0,
                                needsKey ? partsOf(whole->change(), theme) : std::vector<SplitPart>());
            }};
}

Picture timelinesPicture(ComparedRuns runs, OfBothRuns<ViewState> states, QSize size, const PictureStyle &style)
{
    constexpr int leastForHeadline = 400; // a lower picture needs its room for the lanes
    PictureStyle framed = style;
    if (!style.heading && size.height() < leastForHeadline)
        framed.heading = plainText(changeText(*runs.comparison));
    return {size, [runs = std::move(runs), states = std::move(states), size,
                   style = framed](QPainter &painter, const std::stop_token &stop) {
                OfBothRuns<ViewState> styled{style.appliedTo(states[runA]), style.appliedTo(states[runB])};
                if (styled[runA].theme != states[runA].theme)
                    shareColours(styled, stop);
                std::vector<ViewState> shown;
                int leftMargin = 0;
                for (const std::size_t run : bothRuns) {
                    if (!styled[run].trace->hasTimeAxis())
                        continue;
                    ViewState &state = shown.emplace_back(styled[run]);
                    state.title = letterOfRun(run) + ": " + state.title;
                    state.heading.reset(); // it stands above both
                    leftMargin = std::max(leftMargin, std::min(preferredNameWidth(state), size.width() / 3));
                }
                QRect area = ComparisonSheet(painter, runs, styled[runA].theme, size, style).whole();
                area.setHeight(area.height() / std::max(static_cast<int>(shown.size()), 1));
                for (const ViewState &state : shown) {
                    paintFramedTimeline(painter, state, area, leftMargin, stop);
                    area.translate(0, area.height());
                }
            }};
}

const TimesOfBoth &timesOfRow(const Comparison &comparison, CompareBy by, const TableRow &row)
{
    const IntervalId place = row.subject.interval.value_or(0);
    if (by == CompareBy::Name)
        return comparison.names[place];
    return comparison.intervals[place];
}

Time fullReachOf(const Comparison &comparison, CompareBy by)
{
    const auto greatestIn = [](const auto &rows) {
        Time greatest = 0;
        for (const TimesOfBoth &row : rows)
            greatest = std::max(greatest, reachOf(row.change()));
        return greatest;
    };
    return by == CompareBy::Name ? greatestIn(comparison.names) : greatestIn(comparison.intervals);
}

} // namespace wideshot
