#pragma once

namespace wideshot {

struct CompareResult;
struct Request;

// Writes the picture that `compare` is asked for. Needs no display. Throws as render() does.
void renderComparison(const Request &request, const CompareResult &result);

} // namespace wideshot
