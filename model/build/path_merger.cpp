#include "model/build/path_merger.h"

namespace wideshot {

// Walks the tree once, counting the open paths of each name; asking each path's ancestors would be quadratic.
void flagRecursion(Trace &trace)
{
    std::vector<Path> &paths = trace.paths;
    std::vector<PathId> firstChild(paths.size(), rootPath);
    std::vector<PathId> nextSibling(paths.size(), rootPath);
    for (PathId path = rootPath + 1; path < paths.size(); ++path)
        nextSibling[path] = std::exchange(firstChild[paths[path].parent], path);

    std::vector<std::uint32_t> openOfName(trace.names.size());
    for (PathId path = rootPath;;) {
        if (const PathId child = firstChild[path]; child != rootPath) {
            firstChild[path] = nextSibling[child];
            paths[child].isOutermost = openOfName[paths[child].name]++ == 0;
            path = child;
        } else if (path != rootPath) {
            --openOfName[paths[path].name];
            path = paths[path].parent;
        } else {
            return;
        }
    }
}

void mergePaths(std::vector<std::vector<SealedStack>> ofLanes, Trace &trace)
{
    absl::flat_hash_map<std::uint64_t, PathId> ids;
    trace.paths.emplace_back();
    trace.stacks.reserve(ofLanes.size());
    for (LaneId lane = 0; lane < ofLanes.size(); ++lane) {
        trace.lanes[lane].firstStack = static_cast<StackId>(trace.stacks.size());
        trace.lanes[lane].stackCount = static_cast<std::uint32_t>(ofLanes[lane].size());
        for (auto &[stack, paths] : ofLanes[lane]) {
            for (std::size_t place = 0; place < paths.size(); ++place) {
                const PathId parent = paths[place].parent == 0 ? rootPath : stack.paths[paths[place].parent - 1];
                const NameId name = paths[place].name;
                const auto [found, isNew] = ids.try_emplace((std::uint64_t{parent} << 32) | name, trace.paths.size());
                if (isNew)
                    trace.paths.push_back({parent, name, trace.paths[parent].length + 1});
                stack.paths[place] = found->second;
            }
            trace.stateCount += stack.eventCount() / 2;
            trace.stacks.push_back(std::move(stack));
        }
    }
    flagRecursion(trace);
}

} // namespace wideshot
