#pragma once

#include "model/table.h"

#include <absl/functional/function_ref.h>

#include <filesystem>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>

namespace wideshot {

class Progress;

enum class TableFormat : std::uint8_t {
    Text, // for people: aligned, with units, and without details; names are cut to fit 120 columns
    Csv,
    Json,
    Tabs, // for the clipboard: the cells of CSV between tabs
    Xlsx
};

// By the suffix .txt, .csv, .json, .tsv or .xlsx, in any case.
[[nodiscard]] std::optional<TableFormat> tableFormatOf(const std::filesystem::path &path);

[[nodiscard]] constexpr bool isText(CellType type)
{
    return type == CellType::Name || type == CellType::Sentence;
}

// A cell as people read it: one line of plain text, with its unit. Empty if it is unknown.
[[nodiscard]] std::string cellText(const Cell &cell, CellType type);

// Lines that fit as a table's do, the first after `label` and the others indented as far. Ends in a line break.
[[nodiscard]] std::string paragraphText(std::string_view label, std::string_view text);
// What follows a table as text, wrapped like it. Empty without notes.
[[nodiscard]] std::string notesText(const std::vector<std::string> &notes);

// Gives `write` every row, in large pieces and in order, though from any thread. Memory does not grow with the table.
// Progress is in rows. Throws Cancelled, and whatever `write` throws.
void writeTable(const Table &table, TableFormat format, absl::FunctionRef<void(std::string_view)> write,
                const std::stop_token &stop = {}, Progress *progress = nullptr);

// The file appears whole or not at all. Throws OutputError and Cancelled.
void exportTable(const Table &table, TableFormat format, const std::filesystem::path &path,
                 const std::stop_token &stop = {}, Progress *progress = nullptr);

// All of it in memory, as for the clipboard. Throws Cancelled.
[[nodiscard]] std::string tableText(const Table &table, TableFormat format, const std::stop_token &stop = {});

} // namespace wideshot
