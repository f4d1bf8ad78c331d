#pragma once

#include "model/types.h"

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace wideshot::dvm {

// A line of the analyser's report. Its columns have no fixed widths, so it is taken as words and numbers.
struct ReportRow
{
    explicit ReportRow(std::string_view line);

    // Nothing unless there is such a number, and it is whole and from 1 to `most`. The report counts from 1.
    [[nodiscard]] std::optional<std::uint32_t> indexAt(std::size_t position, std::int64_t most) const;
    [[nodiscard]] Time timeAt(std::size_t position) const;

    std::string_view text;               // without the space and the box around it
    std::vector<std::string_view> words; // numbers included
    std::string label;                   // the words before the first number, in lower case, one space apart
    std::vector<double> numbers;         // all finite
};

} // namespace wideshot::dvm
