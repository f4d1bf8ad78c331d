#pragma once

#include <QStringList>

namespace wideshot {

struct ComparedRuns;
struct CompareResult;
struct Request;

// Of a result that is a comparison.
[[nodiscard]] ComparedRuns comparedRunsOf(const CompareResult &result);
// Of each of its inputs, as the window has them.
[[nodiscard]] QStringList titlesOfInputs(const CompareResult &result);

// Writes the picture that `compare` is asked for. Needs no display. Throws as render() does.
void renderComparison(const Request &request, const CompareResult &result);

} // namespace wideshot
