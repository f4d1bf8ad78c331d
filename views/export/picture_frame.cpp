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
#include <numeric>

namespace wideshot {

namespace {

constexpr int legendPadding = 4;

// Of the names that have the colour of their category. Says whether there are any.
bool addCategories(TextLine &line, const ViewState &state, std::span<const NameTime> names)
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
    for (std::size_t index = 0; index < categoryCount; ++index) {
        const auto category = static_cast<Category>(index);
        if (times.at(index) > 0 &&
            !line.addEntry(Palette::categoryColour(category, state.theme),
                           plainText(categoryName(category)) + u' ' + plainText(formatShare(times.at(index) / total)),
                           state.theme.text)) {
            line.add(QStringLiteral("…"), state.theme.mutedText);
            break;
        }
    }
    return std::reduce(times.begin(), times.end()) > 0;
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

int legendLinesOf(const ViewState &state, PictureFrame::Legend legend)
{
    if (legend == PictureFrame::Legend::None || state.trace->paths.size() == 1)
        return 0;
    const auto isCategory = [](const Group &group) { return !group.colour && !group.hue; };
    const bool hasCategories = std::ranges::any_of(state.palette->grouping().groups | std::views::drop(1), isCategory);
    if (legend == PictureFrame::Legend::Categories)
        return hasCategories ? 1 : 0;
    return hasCategories || state.trace->paths.size() > 6 ? 2 : 1;
}

} // namespace

PictureFrame::PictureFrame(const ViewState &state, QSize size, Legend legend)
    : m_size(size), m_legend(legend), m_lineHeight(QFontMetrics(state.theme.font).height() + 4),
      m_hasKernelLine(legend == Legend::OfLanes && hasLaneOfKind(*state.trace, LaneKind::Kernel)),
      m_legendLines(
          std::min(legendLinesOf(state, legend) + (m_hasKernelLine ? 1 : 0), size.height() / (7 * m_lineHeight)))
{
    const int legendHeight = m_legendLines == 0 ? 0 : (m_legendLines * m_lineHeight) + (2 * legendPadding);
    m_body = QRect(QPoint(), size).adjusted(0, m_lineHeight + 10, 0, -legendHeight);
}

void PictureFrame::paintTitle(QPainter &painter, const ViewState &state, const QString &subject,
                              const QString &note) const
{
    const Theme &theme = state.theme;
    painter.fillRect(QRect(QPoint(), m_size), theme.background);
    painter.fillRect(0, m_body.top() - 1, m_size.width(), 1, theme.border);
    painter.setFont(theme.font);
    TextLine line(painter, QRect(indent, 0, m_size.width() - (2 * indent), m_body.top()));
    line.addLast(note, theme.mutedText);
    const QString title = plainText(state.title.toStdString());
    line.addBold(painter.fontMetrics().elidedText(title, Qt::ElideLeft, m_size.width() * 2 / 5), theme.text);
    line.add(subject, theme.text);
}

void PictureFrame::paintLegend(QPainter &painter, const ViewState &state, std::span<const NameTime> names) const
{
    painter.setFont(state.theme.font);
    const int top = m_body.bottom() + 1;
    if (m_legendLines > 0)
        painter.fillRect(0, top, m_size.width(), 1, state.theme.border);
    for (int index = 0; index < m_legendLines; ++index) {
        TextLine line(painter, QRect(indent, top + legendPadding + (index * m_lineHeight),
                                     m_size.width() - (2 * indent), m_lineHeight));
        const int nameLines = m_legendLines - (m_hasKernelLine ? 1 : 0);
        if (index == nameLines)
            addKernelParts(line, state);
        else if (!(index == 0 && addCategories(line, state, names)) && m_legend != Legend::Categories)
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
