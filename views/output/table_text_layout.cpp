#include "views/output/table_layout.h"

#include "model/progress.h"
#include "model/terminal_text.h"
#include "model/text.h"
#include "views/output/table_export.h"

#include <fmt/core.h>

#include <utility>

// The format that people read.
namespace wideshot {
namespace {

// In the cells of a terminal.
constexpr std::size_t lineWidth = 120;
constexpr std::size_t maxNameWidth = 56;
constexpr std::size_t narrowestText = 16; // that a column is cut to
constexpr std::size_t gap = 2;
constexpr std::string_view sentenceIndent = "    "; // a sentence has lines of its own, under its row

constexpr std::string_view unknownWord = "unknown";
constexpr std::uint32_t maxIndentedLevel = 16;
constexpr std::size_t rowsPerMeasuring = 16384;

struct Shown
{
    std::string text;
    std::size_t width = 0;
};

// Long names tend to differ at either end, so the middle goes.
Shown elided(std::string text, std::size_t limit)
{
    const std::size_t width = measureText(text).width;
    if (width <= limit)
        return {std::move(text), width};
    const std::size_t keptAtEnd = limit / 3;
    const TextExtent head = measureText(text, limit - keptAtEnd - 2);
    const TextExtent beforeTail = measureText(text, width - keptAtEnd);
    text.replace(head.bytes, beforeTail.bytes - head.bytes, "…");
    return {std::move(text), head.width + 1 + (width - beforeTail.width)};
}

std::string indentation(std::uint32_t level, std::uint32_t deepest)
{
    std::string text(std::size_t{2} * std::min(level, deepest), ' ');
    return level > deepest ? fmt::format("{}[{}] ", text, level) : text;
}

class TextLayout final : public TableLayout
{
public:
    TextLayout(const Table &table, const std::stop_token &stop) : m_columns(table.columns()), m_notes(table.notes())
    {
        for (std::size_t column = 0; column < m_columns.size(); ++column) {
            const TableColumn &definition = m_columns[column];
            if (definition.isForScripts || definition.isDetail)
                continue;
            if (definition.type == CellType::Sentence)
                m_sentences.push_back(column);
            else
                m_fields.push_back({column, measureText(definition.title).width});
        }
        for (std::uint64_t first = 0; first < table.rowCount(); first += rowsPerMeasuring) {
            throwIfStopped(stop);
            table.forEachRow(first, rowsPerMeasuring, [this](const TableRow &row) { widenFor(row); });
        }
        if (table.rowCount() > 0)
            dropUnknownColumns();
        fitLine();
    }

    [[nodiscard]] std::string head() const override
    {
        TableRow titles;
        for (const TableColumn &column : m_columns)
            titles.cells.push_back(column.type == CellType::Sentence ? Cell() : column.title);
        std::string text;
        appendRow(text, titles, 0);
        return text;
    }

    void appendRow(std::string &text, const TableRow &row, std::uint64_t /*number*/) const override
    {
        std::size_t spaces = 0; // held back, so that no line ends in them
        for (const Field &field : m_fields) {
            const Shown cell = show(row, field.column, field.width);
            const std::size_t padding = field.width - std::min(cell.width, field.width);
            const bool isLeft = typeOf(field) == CellType::Name;
            spaces += isLeft ? 0 : padding;
            if (!cell.text.empty())
                text.append(std::exchange(spaces, 0), ' ').append(cell.text);
            spaces += (isLeft ? padding : 0) + gap;
        }
        text += '\n';
        for (const std::size_t column : m_sentences) {
            if (const auto *sentence = std::get_if<std::string>(&row.cells[column]))
                text += paragraphText(sentenceIndent, *sentence);
        }
    }

    [[nodiscard]] std::string tail() const override { return notesText(m_notes); }

private:
    struct Field
    {
        std::size_t column = 0;
        std::size_t width = 0;
        bool isKnown = false; // in any row
    };

    [[nodiscard]] Shown show(const TableRow &row, std::size_t column, std::size_t room = lineWidth) const
    {
        const std::string indent = column == 0 ? indentation(row.level, m_indentedLevels) : "";
        std::string text = cellText(row.cells[column], m_columns[column].type);
        if (text.empty() && column == m_unknownColumn)
            text = unknownWord;
        const Shown cell =
            elided(std::move(text), std::min(maxNameWidth, std::max(room, indent.size() + 4) - indent.size()));
        return {indent + cell.text, indent.size() + cell.width};
    }

    // Names with nothing beside them would pass for a whole answer.
    void dropUnknownColumns()
    {
        const auto amount =
            std::ranges::find_if(m_fields, [this](const Field &field) { return typeOf(field) == CellType::Seconds; });
        const auto isKnownNumber = [this](const Field &field) { return field.isKnown && !isText(typeOf(field)); };
        if (amount != m_fields.end() && std::ranges::none_of(m_fields, isKnownNumber)) {
            m_unknownColumn = amount->column;
            *amount = {amount->column, std::max(amount->width, unknownWord.size()), true};
        }
        std::erase_if(m_fields, [](const Field &field) { return !field.isKnown; });
    }

    [[nodiscard]] CellType typeOf(const Field &field) const { return m_columns[field.column].type; }

    // The widest names give way, if that is enough. No number is cut or left out.
    void fitLine()
    {
        const auto spare = [this](const Field &field) {
            const std::size_t least = std::max(narrowestText, measureText(m_columns[field.column].title).width);
            return typeOf(field) == CellType::Name ? field.width - std::min(field.width, least) : 0;
        };
        const auto excess = [&](auto widthOf) {
            std::size_t total = 0;
            for (const Field &field : m_fields)
                total += widthOf(field) + gap;
            return total > lineWidth + gap;
        };
        if (excess([&](const Field &field) { return field.width - spare(field); }))
            return;
        while (excess([](const Field &field) { return field.width; })) {
            Field &widest = *std::ranges::max_element(m_fields, {}, spare);
            --widest.width;
            if (widest.column == 0)
                m_indentedLevels = std::min<std::uint32_t>(maxIndentedLevel, widest.width / 5);
        }
    }

    void widenFor(const TableRow &row)
    {
        for (Field &field : m_fields) {
            field.width = std::max(field.width, show(row, field.column).width);
            field.isKnown = field.isKnown || !std::holds_alternative<std::monostate>(row.cells[field.column]);
        }
    }

    const std::vector<TableColumn> &m_columns;
    std::vector<std::string> m_notes;
    std::vector<Field> m_fields;
    std::vector<std::size_t> m_sentences; // their columns
    std::optional<std::size_t> m_unknownColumn;
    std::uint32_t m_indentedLevels = maxIndentedLevel;
};

} // namespace

std::string paragraphText(std::string_view label, std::string_view text)
{
    return wrappedParagraph(label, printable(text), lineWidth);
}

std::string notesText(const std::vector<std::string> &notes)
{
    std::string text = notes.empty() ? "" : "\n";
    for (const std::string &note : notes)
        text += paragraphText("Note: ", note);
    return text;
}

std::unique_ptr<TableLayout> textLayout(const Table &table, const std::stop_token &stop)
{
    return std::make_unique<TextLayout>(table, stop);
}

} // namespace wideshot
