#pragma once

// Each writes a report to the request's output, and needs no display. They throw OutputError.
namespace wideshot {

struct CompareResult;
class Part;
struct Request;

void report(const Request &request, const Part &part);
void reportComparison(const Request &request, const CompareResult &result);

} // namespace wideshot
