#pragma once

#include "model/table.h"

#include <memory>
#include <stop_token>
#include <string_view>

namespace wideshot {

class Progress;

// Tables as the sheets of an XLSX file.
struct Workbook
{
    struct Sheet
    {
        std::string name;
        const Table *table = nullptr;
    };

    std::vector<Sheet> sheets;
    std::vector<std::string> notes;         // on a last sheet, before those of the tables
    std::uint32_t rowsPerSheet = 1'048'576; // with the header; the rest go on to "NAME 2" and so on

    // Memory does not grow with the tables. Progress is in rows. Throws OutputError, Cancelled and what `write` throws.
    void writeTo(absl::FunctionRef<void(std::string_view)> write, const std::stop_token &stop = {},
                 Progress *progress = nullptr) const;
};

} // namespace wideshot
