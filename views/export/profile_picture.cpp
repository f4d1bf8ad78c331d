#include "views/export/profile_picture.h"

#include "model/analysis/profile.h"
#include "model/text.h"
#include "views/common/qt_text.h"
#include "views/common/text_line.h"
#include "views/common/view_state.h"
#include "views/export/picture_frame.h"

#include <QPainter>

namespace wideshot {

namespace {

constexpr int padding = 8;

// A table of names, their bars, and three columns of figures.
class BarChart
{
public:
    BarChart(QPainter &painter, const ViewState &state, const QRect &area, std::span<const NameProfile> names)
        : m_painter(painter), m_state(state), m_area(area), m_lineHeight(painter.fontMetrics().height() + 6),
          m_names(names.first(std::min<std::size_t>(names.size(), std::max(0, (area.height() / m_lineHeight) - 1)))),
          m_rowHeight(std::min(2 * m_lineHeight, (area.height() - m_lineHeight) / std::max(1, shownCount()))),
          m_figureWidth(std::min(painter.fontMetrics().horizontalAdvance(QStringLiteral("000,000,000")) + padding,
                                 area.width() / 6))
    {
        for (const NameProfile &entry : m_names)
            m_nameWidth = std::max(m_nameWidth, TextLine::widthOf(painter.fontMetrics(), labelOf(entry), false));
        m_nameWidth = std::min(m_nameWidth, area.width() / 3);
    }

    [[nodiscard]] int shownCount() const { return static_cast<int>(m_names.size()); }

    void paint(double totalTime) const
    {
        const Theme &theme = m_state.theme;
        paintTexts(m_area.top(), m_lineHeight, {"Name", "Exclusive", "Share", "Calls"}, theme.mutedText);
        int top = m_area.top() + m_lineHeight;
        for (const NameProfile &entry : m_names) {
            const auto time = static_cast<double>(entry.totals.exclusive);
            m_painter.fillRect(m_area.left(), top, m_area.width(), 1, theme.grid);
            paintTexts(top, m_rowHeight,
                       {labelOf(entry), plainText(formatDuration(entry.totals.exclusive)),
                        plainText(formatShare(time / totalTime)),
                        plainText(formatCount(static_cast<std::int64_t>(entry.totals.whole.calls)))},
                       theme.text);
            const int room = m_area.width() - m_nameWidth - (3 * m_figureWidth);
            const double length = time / static_cast<double>(m_names.front().totals.exclusive) * room;
            const int inset = m_rowHeight / 5;
            m_painter.fillRect(QRectF(m_area.left() + m_nameWidth, top + inset + 1, std::max(length, 1.0),
                                      m_rowHeight - (2 * inset) - 1),
                               QColor(m_state.palette->colour(entry.name)));
            top += m_rowHeight;
        }
    }

private:
    [[nodiscard]] QString labelOf(const NameProfile &entry) const { return m_state.palette->label(entry.name); }

    void paintTexts(int top, int height, const QStringList &texts, const QColor &colour) const
    {
        TextLine(m_painter, QRect(m_area.left(), top + 1, m_nameWidth - padding, height)).add(texts.front(), colour);
        int left = m_area.right() + 1 - (3 * m_figureWidth);
        for (const QString &figure : texts.sliced(1)) {
            TextLine(m_painter, QRect(left, top + 1, m_figureWidth, height)).addLast(figure, colour);
            left += m_figureWidth;
        }
    }

    QPainter &m_painter;
    const ViewState &m_state;
    QRect m_area;
    int m_lineHeight;
    std::span<const NameProfile> m_names; // those that fit
    int m_rowHeight;
    int m_figureWidth;
    int m_nameWidth = 60;
};

} // namespace

void paintProfilePicture(QPainter &painter, const ViewState &state, QSize size, const std::optional<NameSet> &names)
{
    const Scope scope = state.scope();
    std::vector<NameProfile> profile = profileByName(*state.trace, profileByPath(*state.trace, scope));
    std::ranges::stable_sort(profile, std::greater(), [](const NameProfile &entry) { return entry.totals.exclusive; });
    std::erase_if(profile, [](const NameProfile &entry) { return entry.totals.exclusive == 0; });
    std::vector<NameTime> times;
    double totalTime = 0;
    for (const NameProfile &entry : profile) {
        times.push_back({entry.name, entry.totals.exclusive});
        totalTime += static_cast<double>(entry.totals.exclusive);
    }
    if (names)
        std::erase_if(profile, [&](const NameProfile &entry) { return !(*names)[entry.name]; });

    const PictureFrame frame(state, size, PictureFrame::Legend::Categories);
    const QRect area = frame.body().adjusted(PictureFrame::indent, 2, -PictureFrame::indent, -2);
    painter.setFont(state.theme.font);
    const BarChart chart(painter, state, area, profile);
    frame.paintTitle(
        painter, state,
        QStringLiteral("Exclusive time on %1, %2")
            .arg(plainText(formatCountOf(scope.lanes.size(), "lane")), plainText(formatRange(scope.range))),
        shownNote(chart.shownCount(), profile.size(), "name"));
    if (profile.empty())
        TextLine(painter, area).add(QStringLiteral("No state takes time here."), state.theme.mutedText);
    else
        chart.paint(totalTime);
    frame.paintLegend(painter, state, times);
}

} // namespace wideshot
