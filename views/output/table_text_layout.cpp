#include "views/output/table_layout.h"

#include "model/progress.h"
#include "views/output/table_export.h"

#include <fmt/core.h>

#include <clocale>
#include <cwchar>
#include <utility>

// The format that people read.
namespace wideshot {
namespace {

// In the cells of a terminal.
constexpr std::size_t maxNameWidth = 56;
constexpr std::size_t keptAtEnd = 18;
constexpr std::size_t gap = 2;

constexpr std::uint32_t maxIndentedLevel = 16;
constexpr std::size_t rowsPerPage = 16384;

struct Shown
{
    std::string text;
    std::size_t width = 0;
};

struct Glyph
{
    std::size_t bytes = 1;
    std::size_t width = 1;
};

// Of the first character of a valid UTF-8 text, whatever the user's locale.
Glyph firstGlyph(std::string_view text)
{
    if (static_cast<unsigned char>(text.front()) < 0x80)
        return {};
    static const locale_t unicode = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
    const locale_t previous = uselocale(unicode);
    std::mbstate_t state{};
    wchar_t character = 0;
    const std::size_t bytes = std::mbrtowc(&character, text.data(), text.size(), &state);
    const int width = wcwidth(character);
    uselocale(previous);
    return bytes > text.size() ? Glyph{} : Glyph{bytes, width < 0 ? 1 : static_cast<std::size_t>(width)};
}

// The longest beginning that is no wider than `limit`.
Glyph measure(std::string_view text, std::size_t limit = std::numeric_limits<std::size_t>::max())
{
    Glyph all{0, 0};
    while (all.bytes < text.size()) {
        const Glyph next = firstGlyph(text.substr(all.bytes));
        if (all.width + next.width > limit)
            break;
        all = {all.bytes + next.bytes, all.width + next.width};
    }
    return all;
}

// Long names tend to differ at either end, so the middle goes.
Shown elided(std::string text)
{
    const std::size_t width = measure(text).width;
    if (width <= maxNameWidth)
        return {std::move(text), width};
    const Glyph head = measure(text, maxNameWidth - keptAtEnd - 2);
    const Glyph beforeTail = measure(text, width - keptAtEnd);
    text.replace(head.bytes, beforeTail.bytes - head.bytes, "…");
    return {std::move(text), head.width + 1 + (width - beforeTail.width)};
}

std::string indentation(std::uint32_t level)
{
    std::string text(std::size_t{2} * std::min(level, maxIndentedLevel), ' ');
    return level > maxIndentedLevel ? fmt::format("{}[{}] ", text, level) : text;
}

class TextLayout final : public TableLayout
{
public:
    TextLayout(const Table &table, const std::stop_token &stop) : m_columns(table.columns())
    {
        for (std::size_t column = 0; column < m_columns.size(); ++column) {
            if (!m_columns[column].isForScripts)
                m_fields.push_back({column, measure(m_columns[column].title).width});
        }
        for (std::uint64_t first = 0; first < table.rowCount(); first += rowsPerPage) {
            throwIfStopped(stop);
            table.forEachRow(first, rowsPerPage, [this](const TableRow &row) { widenFor(row); });
        }
        if (table.rowCount() > 0)
            std::erase_if(m_fields, [](const Field &field) { return !field.isKnown; });
    }

    [[nodiscard]] std::string head() const override
    {
        TableRow titles;
        for (const TableColumn &column : m_columns)
            titles.cells.emplace_back(column.title);
        std::string text;
        appendRow(text, titles, 0);
        return text;
    }

    void appendRow(std::string &text, const TableRow &row, std::uint64_t /*number*/) const override
    {
        std::size_t spaces = 0; // held back, so that no line ends in them
        for (const Field &field : m_fields) {
            const Shown cell = show(row, field.column);
            const std::size_t padding = field.width - cell.width;
            const bool isLeft = m_columns[field.column].type == CellType::Name;
            spaces += isLeft ? 0 : padding;
            if (!cell.text.empty())
                text.append(std::exchange(spaces, 0), ' ').append(cell.text);
            spaces += (isLeft ? padding : 0) + gap;
        }
        text += '\n';
    }

private:
    struct Field
    {
        std::size_t column = 0;
        std::size_t width = 0;
        bool isKnown = false; // in any row
    };

    [[nodiscard]] Shown show(const TableRow &row, std::size_t column) const
    {
        Shown cell = elided(cellText(row.cells[column], m_columns[column].type));
        if (column == 0 && row.level > 0) {
            const std::string indent = indentation(row.level);
            cell = {indent + cell.text, indent.size() + cell.width};
        }
        return cell;
    }

    void widenFor(const TableRow &row)
    {
        for (Field &field : m_fields) {
            field.width = std::max(field.width, show(row, field.column).width);
            field.isKnown = field.isKnown || !std::holds_alternative<std::monostate>(row.cells[field.column]);
        }
    }

    const std::vector<TableColumn> &m_columns;
    std::vector<Field> m_fields;
};

} // namespace

std::unique_ptr<TableLayout> textLayout(const Table &table, const std::stop_token &stop)
{
    return std::make_unique<TextLayout>(table, stop);
}

} // namespace wideshot
