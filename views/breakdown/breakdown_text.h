#pragma once

#include "model/analysis/breakdown/terms.h"
#include "views/breakdown/loss_colours.h"

// What the parts of the Breakdown view say alike.
namespace wideshot {

// "unknown" for nothing.
[[nodiscard]] QString durationText(std::optional<Time> time);
[[nodiscard]] QString shareText(std::optional<double> share);

// Tooltips: a bold title over an explanation.
[[nodiscard]] QString explanation(const QString &title, const QString &help);
[[nodiscard]] QString explanation(const Term &term);
[[nodiscard]] QString explanation(TimePart part);
// Of the term that has this title or key; empty if none has.
[[nodiscard]] QString explanationOfTerm(std::string_view text);

// The rows of a tooltip's table: each part of a stacked bar with its time and share.
[[nodiscard]] QString partRows(const Figures &figures, bool isDark);

// "solve: parallel loop 2, jacobi.c:18–40, 100 entries, 4 processors".
[[nodiscard]] QString intervalText(const Interval &interval);

} // namespace wideshot
