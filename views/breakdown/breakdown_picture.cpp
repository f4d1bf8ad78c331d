#include "views/breakdown/breakdown_picture.h"

#include "model/analysis/tree_order.h"
#include "views/breakdown/breakdown_text.h"
#include "views/breakdown/interval_rows.h"
#include "views/breakdown/key_line.h"
#include "views/breakdown/process_plot.h"
#include "views/chart/chart_text.h"
#include "views/common/qt_text.h"
#include "views/common/text_line.h"
#include "views/export/picture_frame.h"
#include "views/output/table_export.h"
#include "views/table/table_arrangement.h"

#include <QPainter>
#include <QPicture>

#include <set>

namespace wideshot {
namespace {

constexpr int pictureIndent = PictureFrame::indent;

// From the top; the parts that a low picture has no room for are empty.
struct BreakdownAreas
{
    BreakdownAreas(const ViewState &state, const BreakdownScene &scene, QRect body, const QString &notesText)
        : rowHeight(QFontMetrics(state.theme.font).height() + 7)
    {
        const auto takeFromBottom = [&](int height) {
            body.setHeight(body.height() - height);
            return QRect(body.left(), body.bottom() + 1, body.width(), height);
        };
        const int lines = body.height() / rowHeight;
        const QRect notesRoom(0, 0, body.width() - (2 * pictureIndent), body.height());
        const int notesHeight =
            QFontMetrics(state.theme.smallFont()).boundingRect(notesRoom, Qt::TextWordWrap, notesText).height() + 4;
        const int notesLine = QFontMetrics(state.theme.smallFont()).lineSpacing();
        const int mostOfNotes = (body.height() / 5 / notesLine * notesLine) + 4;
        notes = takeFromBottom(notesText.isEmpty() || lines < 8 ? 0 : std::min(notesHeight, mostOfNotes));
        key = takeFromBottom(lines < 4 || !state.showsLegend ? 0 : rowHeight);
        const auto wanted = static_cast<int>(std::min<std::uint64_t>(scene.rows->rowCount(), lines) + 1) * rowHeight;
        if (scene.bars && lines >= 14) {
            chart = takeFromBottom(std::max(body.height() * 2 / 5, body.height() - wanted - 8) - rowHeight);
            heading = takeFromBottom(rowHeight);
        }
        tree = body;
    }

    [[nodiscard]] std::size_t rowsThatFit() const
    {
        return static_cast<std::size_t>(std::max(0, (tree.height() / rowHeight) - 1));
    }

    int rowHeight;
    QRect tree, heading, chart, key, notes;
};

class PicturedTree
{
public:
    PicturedTree(QPainter &painter, const ViewState &state, const BreakdownScene &scene, const BreakdownAreas &areas)
        : m_painter(painter), m_theme(state.theme), m_scene(scene), m_columns(scene.rows->columns()),
          m_line(areas.tree.left() + pictureIndent, areas.tree.top(), areas.tree.width() - (2 * pictureIndent),
                 areas.rowHeight),
          m_nameWidth(std::min(m_line.width() * 3 / 10, 460)), m_barWidth(std::max(m_line.width() / 4, 90))
    {
        int room = m_line.width() - m_nameWidth - m_barWidth;
        const QFontMetrics metrics(m_theme.font);
        for (std::size_t column = 0; column < m_columns.size(); ++column) {
            if (m_columns[column].type != CellType::Seconds || m_columns[column].isForScripts)
                continue;
            const int width = std::max(metrics.horizontalAdvance(plainText(m_columns[column].title)),
                                       metrics.horizontalAdvance(QStringLiteral("888.8 ms"))) +
                              20;
            if (width > room || m_numbers.size() == mostNumbers)
                break;
            room -= width;
            m_numbers.emplace_back(column, width);
        }
        m_barWidth += room;
    }

    void paintHeader()
    {
        m_painter.setPen(m_theme.mutedText);
        paintTexts(QStringLiteral("Interval"), 0,
                   [&](std::size_t column) { return plainText(m_columns[column].title); });
        m_painter.drawText(m_line.adjusted(m_nameWidth, 0, 0, 0), Qt::AlignVCenter, QStringLiteral("Efficiency"));
        m_painter.fillRect(m_line.left(), m_line.bottom(), m_line.width(), 1, m_theme.grid);
        m_line.translate(0, m_line.height());
    }

    void paintRow(const TableRow &row)
    {
        const ChosenInterval shown{m_scene.chosen.source, row.subject.interval.value_or(0)};
        if (shown == m_scene.chosen && m_scene.bars)
            m_painter.fillRect(m_line.adjusted(-4, 0, 4, 0), m_theme.gutter);
        m_painter.setPen(m_theme.text);
        const auto textOf = [&](std::size_t column) {
            return std::holds_alternative<std::monostate>(row.cells[column])
                       ? QStringLiteral("–")
                       : QString::fromStdString(cellText(row.cells[column], m_columns[column].type));
        };
        paintTexts(textOf(0), std::min(static_cast<int>(row.level) * 12, m_nameWidth / 2), textOf);
        paintEfficiency(m_painter, {m_line.left() + m_nameWidth, m_line.top() + 4, m_barWidth, m_line.height() - 8},
                        *shown.interval(), m_theme);
        m_line.translate(0, m_line.height());
    }

private:
    static constexpr std::size_t mostNumbers = 8;

    void paintTexts(const QString &name, int indent, absl::FunctionRef<QString(std::size_t)> numberOf)
    {
        m_painter.drawText(m_line.adjusted(indent, 0, 0, 0), Qt::AlignVCenter,
                           m_painter.fontMetrics().elidedText(name, Qt::ElideRight, m_nameWidth - indent - 8));
        int x = m_line.left() + m_nameWidth + m_barWidth;
        for (const auto &[column, width] : m_numbers) {
            m_painter.drawText(QRect(x, m_line.top(), width, m_line.height()), Qt::AlignRight | Qt::AlignVCenter,
                               numberOf(column));
            x += width;
        }
    }

    QPainter &m_painter;
    const Theme &m_theme;
    const BreakdownScene &m_scene;
    const std::vector<TableColumn> &m_columns;
    QRect m_line;
    int m_nameWidth;
    int m_barWidth;
    std::vector<std::pair<std::size_t, int>> m_numbers; // columns and their widths
};

void paintIntervalRows(QPainter &painter, const ViewState &state, const BreakdownScene &scene,
                       const BreakdownAreas &areas)
{
    painter.setFont(state.theme.font);
    PicturedTree tree(painter, state, scene, areas);
    tree.paintHeader();
    const std::size_t execution = columnOf(scene.rows->columns(), termOf(Characteristic::Execution).key).value_or(0);
    for (const TableRow &row : largestRows(scene.rows, execution, areas.rowsThatFit())->rows(0, areas.rowsThatFit()))
        tree.paintRow(row);
}

// Those of the names, and their ancestors.
std::vector<std::size_t> intervalsNamed(const Trace &trace, const Breakdown &breakdown, const NameSet &names)
{
    std::set<std::string_view> texts;
    for (NameId name = 0; name < names.size(); ++name) {
        if (names[name])
            texts.insert(trace.names[name].text);
    }
    const std::vector<Interval> &intervals = breakdown.intervals();
    const auto kept = wantedWithAncestors(intervals, [&](const Interval &each) { return texts.contains(each.name); });
    return {kept.begin(), kept.end()};
}

BreakdownScene sceneOfTree(const ViewState &state, IntervalId chosen, const std::stop_token &stop = {})
{
    const auto source = std::make_shared<ScopedBreakdown>(state.trace, state.scope());
    source->findIdealTime(stop);
    return {.chosen = {source, chosen}, .rows = std::make_shared<IntervalRows>(source, stop)};
}

} // namespace

Picture breakdownScenePicture(ViewState state, BreakdownScene scene, QSize size)
{
    const PictureFrame frame(state, size, PictureFrame::Legend::None);
    QStringList notes;
    for (const std::string &note : scene.chosen.source->finishedBreakdown()->notes())
        notes << plainText(note);
    const BreakdownAreas areas(state, scene, frame.body(), notes.join(u' '));
    QPicture chart;
    if (!areas.chart.isEmpty())
        ProcessPlot().paint(chart, *scene.bars, {*scene.bars, scene.span, areas.chart.size(), state.theme},
                            state.theme);

    return {size, [state = std::move(state), scene = std::move(scene), frame, areas, notes,
                   paintChart = replayOf(chart, areas.chart.topLeft())](QPainter &painter) {
                const Theme &theme = state.theme;
                const std::uint64_t rows = scene.rows->rowCount();
                const QString covered = scopeWords(*state.trace, scene.chosen.source->scope());
                frame.paintTitle(
                    painter, state,
                    QStringLiteral("Breakdown") + (state.trace->storedBreakdown ? QString() : u' ' + covered),
                    rows == 0 ? QStringLiteral("No intervals")
                              : shownNote(std::min<std::size_t>(rows, areas.rowsThatFit()), rows, "interval"));
                paintIntervalRows(painter, state, scene, areas);
                if (!areas.chart.isEmpty()) {
                    painter.fillRect(0, areas.heading.top(), areas.heading.width(), 1, theme.border);
                    TextLine(painter, areas.heading.adjusted(pictureIndent, 2, -pictureIndent, 0))
                        .add(intervalText(*scene.chosen.interval()), theme.text);
                    paintChart(painter);
                }
                if (!areas.key.isEmpty())
                    paintKeyLine(painter, areas.key, scene.chosen, theme);
                painter.setPen(theme.mutedText);
                painter.drawText(areas.notes.adjusted(pictureIndent, 0, -pictureIndent, -4), Qt::TextWordWrap,
                                 notes.join(u' '));
            }};
}

Picture breakdownTreePicture(ViewState state, QSize size)
{
    return {size, [state = std::move(state), size](QPainter &painter, const std::stop_token &stop) {
                breakdownScenePicture(state, sceneOfTree(state, 0, stop), size).paint(painter);
            }};
}

Picture breakdownPicture(ViewState state, QSize size, const PictureOptions &options)
{
    BreakdownScene scene = sceneOfTree(state, options.interval.value_or(0));
    const Breakdown &breakdown = *scene.chosen.source->breakdown({});
    if (options.names)
        scene.rows = pickedRows(scene.rows, intervalsNamed(*state.trace, breakdown, *options.names));
    if (scene.chosen.interval() != nullptr) {
        const auto bars = std::make_shared<ProcessBars>(breakdown, scene.chosen.id, ProcessChoice(), std::stop_token());
        scene.bars = bars->unknownCount() < bars->bars().size() ? bars : nullptr;
        scene.span = {0, bars->bars().size()};
    }
    return breakdownScenePicture(std::move(state), std::move(scene), size);
}

} // namespace wideshot
