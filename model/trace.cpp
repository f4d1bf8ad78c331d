#include "model/trace.h"

#include <fmt/format.h>

#include <numeric>
#include <set>

namespace wideshot {

Scope Trace::wholeScope() const
{
    Scope scope{range(), std::vector<LaneId>(lanes.size())};
    std::iota(scope.lanes.begin(), scope.lanes.end(), 0);
    return scope;
}

std::string Trace::format() const
{
    std::set<std::string_view> formats;
    for (const Source &source : sources)
        formats.insert(source.format);
    return fmt::format("{}", fmt::join(formats, ", "));
}

} // namespace wideshot
