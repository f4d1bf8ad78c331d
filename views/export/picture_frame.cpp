#include "views/export/picture_frame.h"

#include "model/analysis/recorded_kernel.h"
#include "model/text.h"
#include "model/thread_lanes.h"
#include "views/common/kernel_parts.h"
#include "views/common/qt_text.h"
#include "views/common/text_line.h"
#include "views/common/view_state.h"

#include <QPainter>

#include <array>

namespace wideshot {

namespace {

constexpr int legendPadding = 4;

struct CategoryEntry
{
    QRgb colour = 0;
    QString text;
};

// Of the names that have the colour of their category.
std::vector<CategoryEntry> categoryEntries(const ViewState &state, std::span<const NameTime> names)
{
    const Grouping &grouping = state.palette->grouping();
    std::array<double, categoryCount> times{};
    double total = 0;
    for (const NameTime &entry : names) {
        const Group &group = grouping.groups[grouping.ofName[entry.name]];
        total += static_cast<double>(entry.time);
        if (!group.colour && !group.hue)
            times.at(static_cast<std::size_t>(group.category)) += static_cast<double>(entry.time);
    }
    std::vector<CategoryEntry> entries;
    for (std::size_t index = 0; index < categoryCount; ++index) {
        const auto category = static_cast<Category>(index);
        if (times.at(index) > 0) {
            entries.push_back(
                {Palette::categoryColour(category, state.theme),
                 plainText(categoryName(category)) + u' ' + plainText(formatShare(times.at(index) / total))});
        }
    }
    return entries;
}

// Gives those that did not fit.
std::span<const CategoryEntry> addCategories(TextLine &line, const Theme &theme, std::span<const CategoryEntry> entries,
                                             bool isLastLine)
{
    while (!entries.empty() && line.addEntry(entries.front().colour, entries.front().text, theme.text))
        entries = entries.subspan(1);
    if (!entries.empty() && isLastLine)
        line.add(QStringLiteral("…"), theme.mutedText);
    return entries;
}

// Gives those that did not fit.
std::span<const NameTime> addNames(TextLine &line, const QFontMetrics &metrics, const ViewState &state,
                                   std::span<const NameTime> names, bool isLastLine)
{
    const int widestName = 36 * metrics.averageCharWidth();
    for (; !names.empty(); names = names.subspan(1)) {
        const QString rest = QStringLiteral("and %1 more").arg(plainText(formatCount(std::ssize(names))));
        const int reserve = isLastLine && names.size() > 1 ? TextLine::widthOf(metrics, rest, false) : 0;
        const QString label = metrics.elidedText(state.palette->label(names.front().name), Qt::ElideRight, widestName);
        if (!line.addEntry(state.palette->colour(names.front().name), label, state.theme.mutedText, reserve)) {
            if (isLastLine)
                line.add(rest, state.theme.mutedText);
            break;
        }
    }
    return names;
}

void addKernelParts(TextLine &line, const ViewState &state)
{
    const std::array times = timesOfParts(*state.trace, {state.visible, state.shownLanes()});
    line.add(QStringLiteral("In the kernel:"), state.theme.mutedText);
    for (std::size_t part = 0; part < times.size(); ++part) {
        if (times[part] > 0) {
            line.addEntry(kernelPartColour(part, state.theme),
                          plainText(kernelPartName(part) + ' ' + formatDuration(times[part])), state.theme.text);
        }
    }
}

int legendLinesOf(const ViewState &state, PictureFrame::Legend legend, int width)
{
    if (legend == PictureFrame::Legend::None || state.trace->paths.size() == 1)
        return 0;
    const auto isCategory = [](const Group &group) { return !group.colour && !group.hue; };
    const auto categories = std::ranges::count_if(state.palette->grouping().groups | std::views::drop(1), isCategory);
    const bool hasCategories = categories > 0;
    if (legend == PictureFrame::Legend::Categories)
        return PictureFrame::isNarrow(width) && categories > 3 ? 2 : hasCategories ? 1 : 0;
    return hasCategories || state.trace->paths.size() > 6 ? 2 : 1;
}

int frameLineHeight(const Theme &theme)
{
    return QFontMetrics(theme.font).height() + 4;
}

// With the gap after it.
int titleTextWidth(QFont font, const QString &text, bool isBold = false)
{
    font.setBold(isBold);
    return text.isEmpty() ? 0 : TextLine::widthOf(QFontMetrics(font), text, false);
}

// Rules it off, and gives the room for its text.
QRect beginTitleLine(QPainter &painter, const Theme &theme, int width)
{
    const QRect area(PictureFrame::indent, 0, width - (2 * PictureFrame::indent), PictureFrame::titleHeight(theme, {}));
    painter.fillRect(0, area.bottom(), width, 1, theme.border);
    return area;
}

// What fits the room: all of it, or less "shown", or also less its last clauses.
QString shortenedNote(QString note, const QFont &font, int room)
{
    const auto fits = [&] { return QFontMetrics(font).horizontalAdvance(note) <= room; };
    if (!fits())
        note.remove(QStringLiteral(" shown"));
    while (!fits() && note.contains(u';'))
        note.truncate(note.lastIndexOf(u';'));
    return note;
}

} // namespace

PictureFrame::PictureFrame(const ViewState &state, QSize size, Legend legend)
    : m_size(size), m_legend(state.showsLegend ? legend : Legend::None), m_lineHeight(frameLineHeight(state.theme))
{
    const int room = size.height() / (7 * m_lineHeight);
    const int nameLines = legendLinesOf(state, m_legend, size.width());
    m_hasKernelLine = m_legend == Legend::OfLanes && hasLaneOfKind(*state.trace, LaneKind::Kernel) && room > nameLines;
    m_legendLines = std::min(nameLines, room) + (m_hasKernelLine ? 1 : 0);
    const int legendHeight = m_legendLines == 0 ? 0 : (m_legendLines * m_lineHeight) + (2 * legendPadding);
    m_body = QRect(QPoint(), size).adjusted(0, titleHeight(state.theme, state.heading), 0, -legendHeight);
}

int PictureFrame::titleHeight(const Theme &theme, const std::optional<QString> &heading)
{
    return heading && heading->isEmpty() ? 0 : frameLineHeight(theme) + 10;
}

void PictureFrame::paintHeading(QPainter &painter, const Theme &theme, int width, const QString &heading,
                                const QString &note)
{
    if (heading.isEmpty())
        return;
    const QRect area = beginTitleLine(painter, theme, width);
    QFont font = titleTextWidth(theme.font, heading, true) <= area.width() ? theme.font : theme.smallFont();
    const int room = area.width() - titleTextWidth(font, heading, true);
    if (const QString brief = shortenedNote(note, font, room); QFontMetrics(font).horizontalAdvance(brief) <= room) {
        painter.setFont(font);
        TextLine(painter, area).addLast(brief, theme.mutedText);
    }
    font.setBold(true);
    painter.setFont(font);
    painter.setPen(theme.text);
    // The small font has room for two lines.
    painter.drawText(area, Qt::AlignVCenter | Qt::TextWordWrap,
                     QFontMetrics(font).elidedText(heading, Qt::ElideRight, area.width() * 9 / 5));
    painter.setFont(theme.font);
}

// Where they do not all fit, the font shrinks, then the run's name gives way, and then the note.
void PictureFrame::paintTitle(QPainter &painter, const ViewState &state, const QString &subject,
                              const QString &note) const
{
    const Theme &theme = state.theme;
    painter.fillRect(QRect(QPoint(), m_size), theme.background);
    painter.setFont(theme.font);
    if (state.heading) {
        paintHeading(painter, theme, m_size.width(), *state.heading, note);
        return;
    }
    const QRect area = beginTitleLine(painter, theme, m_size.width());
    const auto roomForName = [&](const QFont &font) {
        return area.width() - titleTextWidth(font, subject) - titleTextWidth(font, note);
    };
    QString name = plainText(state.title.toStdString());
    const int leastForName = m_size.width() / 5;
    const bool fits = std::min(titleTextWidth(theme.font, name, true), leastForName) <= roomForName(theme.font);
    const QFont font = fits ? theme.font : theme.smallFont();
    QFont bold = font;
    bold.setBold(true);
    name = QFontMetrics(bold).elidedText(name, Qt::ElideMiddle,
                                         std::clamp(roomForName(font), leastForName, 2 * leastForName));
    painter.setFont(font);
    TextLine line(painter, area);
    line.addBold(name, theme.text);
    line.add(subject, theme.text);
    line.addLast(
        shortenedNote(note, font, area.width() - titleTextWidth(bold, name, true) - titleTextWidth(font, subject)),
        theme.mutedText);
    painter.setFont(theme.font);
}

void PictureFrame::paintLegend(QPainter &painter, const ViewState &state, std::span<const NameTime> names) const
{
    painter.setFont(isNarrow(m_size.width()) ? state.theme.smallFont() : state.theme.font);
    const int top = m_body.bottom() + 1;
    if (m_legendLines > 0)
        painter.fillRect(0, top, m_size.width(), 1, state.theme.border);
    const std::vector<CategoryEntry> categories = categoryEntries(state, names);
    std::span<const CategoryEntry> unlisted = categories;
    for (int index = 0; index < m_legendLines; ++index) {
        TextLine line(painter, QRect(indent, top + legendPadding + (index * m_lineHeight),
                                     m_size.width() - (2 * indent), m_lineHeight));
        const int nameLines = m_legendLines - (m_hasKernelLine ? 1 : 0);
        if (index == nameLines)
            addKernelParts(line, state);
        else if (!unlisted.empty())
            unlisted = addCategories(line, state.theme, unlisted, index + 1 == nameLines);
        else if (m_legend != Legend::Categories)
            names = addNames(line, painter.fontMetrics(), state, names, index + 1 == nameLines);
    }
}

QString shownNote(std::size_t shown, std::size_t all, std::string_view noun)
{
    if (shown == all)
        return {};
    return plainText(formatCount(static_cast<std::int64_t>(shown)) + " of " + formatCountOf(all, noun) + " shown");
}

} // namespace wideshot
