#pragma once

#include "model/analysis/breakdown/terms.h"
#include "views/breakdown/loss_colours.h"
#include "views/chart/chart_text.h"

// What the parts of the Breakdown view say alike.
namespace wideshot {

struct Theme;

// Tooltips.
[[nodiscard]] QString explanation(const Term &term);
[[nodiscard]] QString explanation(TimePart part);
// Of the term that has this title or key; empty if none has.
[[nodiscard]] QString explanationOfTerm(std::string_view text);

// The rows of a tooltip's table: each part of a stacked bar with its time and share.
[[nodiscard]] QString partRows(const Figures &figures, const Theme &theme);

// "solve: parallel loop 2, jacobi.c:18–40, 100 entries, 4 processors".
[[nodiscard]] QString intervalText(const Interval &interval);

} // namespace wideshot
