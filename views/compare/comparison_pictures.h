#pragma once

#include "model/analysis/charts/flame_layout.h"
#include "model/pattern.h"
#include "views/compare/compared_runs.h"
#include "views/export/picture_export.h"
#include "views/table/table_arrangement.h"

// Each has the headline above it, and may be painted on any thread.
namespace wideshot {

struct DifferentialChoices
{
    FlameDirection direction = FlameDirection::TopDown;
    FlameFocus focus;
    std::optional<Pattern> pattern; // frames that do not match are dimmed
};

[[nodiscard]] Picture differentialPicture(ComparedRuns runs, const Theme &theme, QSize size,
                                          DifferentialChoices choices = {}, const PictureStyle &style = {});
// As many rows of a comparisonTable() as fit, each with the bar of its change.
[[nodiscard]] Picture changesPicture(ComparedRuns runs, const Theme &theme, QSize size, CompareBy by, TableMaker table,
                                     const PictureStyle &style = {});
// One above the other, of those that have a time axis; each shows its visible range.
[[nodiscard]] Picture timelinesPicture(ComparedRuns runs, OfBothRuns<ViewState> states, QSize size,
                                       const PictureStyle &style = {});

// Of a row of a comparisonTable().
[[nodiscard]] const TimesOfBoth &timesOfRow(const Comparison &comparison, CompareBy by, const TableRow &row);
// What fills half of a bar, so that every row's fits.
[[nodiscard]] Time fullReachOf(const Comparison &comparison, CompareBy by);

} // namespace wideshot
