#pragma once

#include "views/common/latest_job.h"
#include "views/table/table_lines.h"

namespace wideshot {

// The rows that a panel wants shown.
struct TableContent
{
    std::shared_ptr<const Table> table;
    std::string sortedBy;                    // the key of the column by which it descends already, if any
    bool isLong = false;                     // too long to read whole, so it is neither sorted nor filtered
    std::optional<std::uint64_t> currentRow; // of a long table; the others keep theirs by themselves
    bool keepsPlace = false;                 // it continues the content before, so a long table does not scroll
};

// A place in a table of any length: the first line on screen, the current line and the selection. All rows are read
// on workers, and until new lines arrive the page keeps the old ones.
class TablePager : public QObject
{
    Q_OBJECT

public:
    using QObject::QObject;
    ~TablePager() override;

    void setContent(TableContent content);
    void setOptions(TableOptions options);
    [[nodiscard]] const TableContent &content() const { return m_content; }
    [[nodiscard]] const TableOptions &options() const { return m_options; }
    [[nodiscard]] bool isBusy() const;

    // Null until the first content is arranged.
    [[nodiscard]] const TableLines *lines() const { return m_lines.get(); }
    [[nodiscard]] std::uint64_t lineCount() const { return m_lines ? m_lines->count() : 0; }

    // How many whole lines the screen has room for.
    void setHeight(int lines);
    void scrollTo(std::uint64_t top);
    [[nodiscard]] std::uint64_t top() const { return m_top; }
    [[nodiscard]] std::uint64_t lastTop() const;
    // What to show: the lines from pageTop() on, which is top() unless a worker is still reading.
    [[nodiscard]] std::vector<TableLine> page() const;
    [[nodiscard]] std::uint64_t pageTop() const { return m_pageTop; }

    // Scrolls to it. The selection reaches from the line that was last set without `extends`.
    void setCurrent(std::uint64_t line, bool extends = false);
    void selectAll();
    // Makes the first row that passes current, and shows it. Not for a long table.
    void seek(RowTest test);
    [[nodiscard]] std::optional<std::uint64_t> current() const { return m_current; }
    // Null without a current line, and until it has been read.
    [[nodiscard]] const TableRow *currentRow() const { return m_currentRow ? &*m_currentRow : nullptr; }
    // The first and the last line. Needs a current line.
    [[nodiscard]] std::pair<std::uint64_t, std::uint64_t> selection() const
    {
        return std::minmax(m_anchor, *m_current);
    }

    void setOpen(std::uint64_t line, bool isOpen);
    void setOpenLevels(std::uint32_t levels);

Q_SIGNALS:
    // The columns may be others.
    void arranged();
    void changed();

private:
    struct Arranged;
    struct Request;

    void arrange();
    void adopt(Arranged result);
    void noteCurrent(std::optional<std::uint64_t> line);
    void show();
    [[nodiscard]] Expansion &expansion() { return m_options.filter ? m_filteredExpansion : m_expansion; }
    [[nodiscard]] bool isRead(std::uint64_t first, std::uint64_t count) const;

    TableContent m_content;
    TableOptions m_options;
    Expansion m_expansion;
    Expansion m_filteredExpansion{Expansion::allLevels}; // matches must not hide in closed branches
    RowTest m_sought;
    bool m_isArranged = false; // the lines are of this content and these options

    std::shared_ptr<const TableLines> m_lines;
    std::uint64_t m_height = 1;
    std::uint64_t m_top = 0;
    std::uint64_t m_pageTop = 0;
    std::optional<std::uint64_t> m_current;
    std::uint64_t m_anchor = 0;
    std::optional<std::size_t> m_currentKey; // outlasts tables that lack the row
    std::optional<TableRow> m_currentRow;
    std::uint64_t m_firstRead = 0;
    std::vector<TableLine> m_read;

    LatestJob m_arranging;
    LatestJob m_reading;
};

} // namespace wideshot
