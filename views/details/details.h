#pragma once

#include "model/table.h"
#include "views/common/view_state.h"

#include <stop_token>

namespace wideshot {

// What the details panel says. All its text is plain.
struct Details
{
    struct Fact
    {
        QString key; // may be empty
        QString value;
        Selection link;        // what the value leads to, if anything
        bool isSource = false; // the value leads to the editor
    };
    struct Section
    {
        QString title; // may be empty
        std::vector<Fact> facts;
    };

    QString kind; // "State", "Message" and so on
    QString title;
    std::optional<QRgb> colour;
    std::vector<Section> sections;
};

// Of the selection, or of the run if nothing is selected. It tells of waits once waitsOf() has returned.
// For a worker; throws Cancelled.
[[nodiscard]] Details detailsOf(const ViewState &state, const std::stop_token &stop = {});

// A row per fact, for the clipboard. Keys: section, key, value.
[[nodiscard]] std::shared_ptr<const Table> detailsTable(const Details &details);

} // namespace wideshot
