#pragma once

#include "views/report/html.h"

#include <filesystem>
#include <stop_token>
#include <vector>

namespace wideshot {

struct ReportSection
{
    std::string title;
    Html body; // the section is left out if it is empty
};

// One file that needs no network and no script.
struct ReportPage
{
    Html title;
    std::vector<std::string> facts; // a line under the title
    std::vector<ReportSection> sections;

    // The file appears whole or not at all. Throws OutputError and Cancelled.
    void write(const std::filesystem::path &path, const std::stop_token &stop = {}) const;
};

} // namespace wideshot
