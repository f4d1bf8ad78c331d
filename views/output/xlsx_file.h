#pragma once

#include <absl/functional/function_ref.h>

#include <cstdint>
#include <memory>
#include <span>
#include <stop_token>
#include <string>
#include <string_view>

namespace wideshot {

// A workbook, written by libxlsxwriter a row at a time. Rows wait in temporary files that have no name, so memory does
// not grow and nothing is ever left behind. For one thread. Throws OutputError.
class XlsxFile
{
public:
    struct Style
    {
        std::string numbers; // a spreadsheet's format code
        std::uint8_t indent = 0;
        bool isHeader = false;
        bool isRightAligned = false;
        bool wraps = false;
    };
    using StyleId = std::size_t;

    XlsxFile();
    ~XlsxFile();
    XlsxFile(const XlsxFile &) = delete;
    XlsxFile &operator=(const XlsxFile &) = delete;

    [[nodiscard]] StyleId addStyle(const Style &style);

    // Its first row is frozen. Rows must come in order.
    void beginSheet(const std::string &name);
    void writeNumber(std::uint32_t row, std::size_t column, double number, StyleId style);
    // Of printable text. Says whether the cell could take all of it.
    bool writeText(std::uint32_t row, std::size_t column, std::string_view text, StyleId style);
    // The widths of its columns are in characters.
    void endSheet(std::uint32_t lastRow, std::span<const std::size_t> widths);

    // Gives `write` the file's bytes. Also throws Cancelled.
    void finish(absl::FunctionRef<void(std::string_view)> write, const std::stop_token &stop);

private:
    struct Parts;

    std::unique_ptr<Parts> m_parts;
};

} // namespace wideshot
