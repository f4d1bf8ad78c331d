#include "views/common/top_names.h"

#include "views/common/copied_regions.h"
#include "views/common/view_state.h"

namespace wideshot {

std::vector<NameTime> topNames(const ViewState &state, const Scope &scope, const std::stop_token &stop)
{
    std::map<NameId, Time> times;
    for (const PathProfile &entry : profileWithoutCopies(*state.trace, scope, stop)) {
        const PathId path = state.palette->visiblePath(entry.path);
        if (path != rootPath && entry.totals.exclusive > 0) {
            Time &time = times[state.trace->paths[path].name];
            time = saturatingAdd(time, entry.totals.exclusive);
        }
    }
    std::vector<NameTime> names;
    names.reserve(times.size());
    for (const auto &[name, time] : times)
        names.push_back({name, time});
    std::ranges::stable_sort(names, std::greater(), &NameTime::time);
    return names;
}

} // namespace wideshot
