#include "views/table/table_pager.h"

#include "views/common/palette.h"
#include "views/panel/discard.h"

#include <algorithm>

namespace wideshot {
namespace {

// Lines that are read on either side of the screen, so that scrolling seldom waits.
constexpr std::uint64_t readAhead = 128;

std::uint64_t less(std::uint64_t line, std::uint64_t amount)
{
    return line - std::min(line, amount);
}

} // namespace

struct TablePager::Arranged
{
    std::shared_ptr<const TableLines> lines;
    Expansion expansion;
    std::optional<std::uint64_t> current;
    std::uint64_t askedTop = 0;
    std::uint64_t top = 0;
    std::vector<TableLine> read; // from readAhead before the top
};

struct TablePager::Request
{
    TableContent content;
    TableOptions options;
    Expansion expansion;
    RowTest sought;
    std::shared_ptr<const TableArrangement> done; // if only the expansion or the place is to change
    std::optional<std::size_t> currentKey;
    std::uint64_t top = 0;
    std::uint64_t height = 0;

    [[nodiscard]] std::shared_ptr<const TableArrangement> arrangement(const std::stop_token &stop) const
    {
        if (done)
            return done;
        if (content.isLong)
            return std::make_shared<TableArrangement>(applyOptions(content.table, {options.palette}, stop));
        return std::make_shared<TableArrangement>(
            surveyTable(applyOptions(content.table, options, stop), stop,
                        options.palette && options.isOfGrowingRun ? &options.palette->trace() : nullptr));
    }

    [[nodiscard]] std::optional<std::uint64_t> keptRow(const std::vector<std::size_t> &keys) const
    {
        const auto key = currentKey ? std::ranges::find(keys, *currentKey) : keys.end();
        return key == keys.end() ? content.currentRow : key - keys.begin();
    }

    Arranged operator()(const std::stop_token &stop) const
    {
        Arranged result{.expansion = expansion};
        const auto rows = arrangement(stop);
        const auto found = sought ? findRow(*rows->table, sought, stop) : std::nullopt;
        if (found)
            result.expansion.uncover(*rows, *found);
        result.lines = std::make_shared<TableLines>(rows, result.expansion);
        if (const auto row = found ? found : keptRow(rows->keys))
            result.current = result.lines->lineOf(*row);

        result.top = result.askedTop = top;
        const bool mustShow = result.current && (found || (content.isLong && !content.keepsPlace));
        if (mustShow && (*result.current < top || *result.current >= top + height))
            result.top = less(*result.current, height / 2);
        result.top = std::min(result.top, less(result.lines->count(), height));
        result.read = result.lines->read(less(result.top, readAhead), height + 2 * readAhead);
        return result;
    }
};

TablePager::~TablePager()
{
    discard(std::move(m_lines), std::move(m_content));
}

void TablePager::setContent(TableContent content)
{
    discard(std::exchange(m_content, std::move(content)));
    if (m_content.isLong && !m_content.currentRow && !m_content.keepsPlace)
        m_top = 0;
    m_isArranged = false;
    arrange();
}

void TablePager::setOptions(TableOptions options)
{
    if (options.palette == m_options.palette)
        m_top = 0;
    m_options = std::move(options);
    m_isArranged = false;
    arrange();
}

bool TablePager::isBusy() const
{
    return m_arranging.isRunning() || m_reading.isRunning();
}

void TablePager::arrange()
{
    if (!m_content.table)
        return;
    m_reading.cancel();
    m_arranging.start(Request{m_content, m_options, expansion(), m_sought,
                              m_isArranged ? m_lines->arrangement() : nullptr, m_currentKey, m_top, m_height},
                      [this](Arranged result) { adopt(std::move(result)); });
}

void TablePager::adopt(Arranged result)
{
    m_reading.cancel();
    discard(std::exchange(m_lines, std::move(result.lines)));
    expansion() = std::move(result.expansion);
    m_isArranged = true;
    m_sought = nullptr;
    m_pageTop = result.top;
    // The user may have scrolled meanwhile.
    m_top = m_content.keepsPlace && result.top == result.askedTop ? std::min(m_top, lastTop()) : result.top;
    m_firstRead = less(m_pageTop, readAhead);
    m_read = std::move(result.read);
    const bool keepsSelection = m_content.keepsPlace && m_current == result.current && m_anchor < lineCount();
    noteCurrent(result.current);
    if (!keepsSelection)
        m_anchor = m_current.value_or(0);
    Q_EMIT arranged();
    show();
}

void TablePager::noteCurrent(std::optional<std::uint64_t> line)
{
    m_current = line;
    m_currentRow.reset();
    if (m_content.isLong && m_isArranged)
        m_content.currentRow = line;
    if (const std::vector<std::size_t> &keys = m_lines->arrangement()->keys; line && !keys.empty())
        m_currentKey = keys[m_lines->rowOf(*line)];
}

bool TablePager::isRead(std::uint64_t first, std::uint64_t count) const
{
    return first >= m_firstRead && std::min(first + count, lineCount()) <= m_firstRead + m_read.size();
}

void TablePager::show()
{
    if (!m_lines)
        return;
    if (m_current && !m_currentRow && isRead(*m_current, 1))
        m_currentRow = m_read[*m_current - m_firstRead].row;
    if (isRead(m_top, m_height + 1)) {
        m_pageTop = m_top;
    } else if (!m_reading.isRunning()) {
        // A read is never overtaken, or nothing would be shown while the scroll bar is dragged.
        const std::uint64_t first = less(m_top, readAhead);
        m_reading.start([lines = m_lines, first, count = m_height + 2 * readAhead](
                            const std::stop_token &) { return lines->read(first, count); },
                        [this, first, top = m_top](std::vector<TableLine> read) {
                            m_read = std::move(read);
                            m_firstRead = first;
                            m_pageTop = top;
                            show();
                        });
    }
    Q_EMIT changed();
}

std::vector<TableLine> TablePager::page() const
{
    const auto rest = std::span(m_read).subspan(std::min<std::size_t>(m_pageTop - m_firstRead, m_read.size()));
    const auto lines = rest.first(std::min<std::size_t>(m_height + 1, rest.size()));
    return {lines.begin(), lines.end()};
}

std::uint64_t TablePager::lastTop() const
{
    return less(lineCount(), m_height);
}

void TablePager::setHeight(int lines)
{
    m_height = lines;
    scrollTo(m_top);
}

void TablePager::scrollTo(std::uint64_t top)
{
    m_top = std::min(top, lastTop());
    show();
}

void TablePager::setCurrent(std::uint64_t line, bool extends)
{
    if (lineCount() == 0)
        return;
    line = std::min(line, lineCount() - 1);
    if (!extends || !m_current)
        m_anchor = line;
    noteCurrent(line);
    scrollTo(std::clamp(m_top, less(line, m_height - 1), line));
}

void TablePager::selectAll()
{
    if (lineCount() == 0)
        return;
    noteCurrent(0);
    m_anchor = lineCount() - 1;
    show();
}

void TablePager::seek(RowTest test)
{
    m_sought = std::move(test);
    arrange();
}

void TablePager::setOpen(std::uint64_t line, bool isOpen)
{
    expansion().exceptions[m_lines->arrangement()->keys[m_lines->rowOf(line)]] = isOpen;
    arrange();
}

void TablePager::setOpenLevels(std::uint32_t levels)
{
    expansion() = {levels};
    arrange();
}

} // namespace wideshot
