#include "model/analysis/charts/run_flame.h"

#include "model/analysis/profile.h"
#include "model/analysis/roles.h"

#include <absl/container/flat_hash_map.h>

#include <cmath>

namespace wideshot {

namespace {

// PyTorch gives each step a name of its own, which would cut the graph into a slice for each. Empty for other runs.
std::span<const NameId> familiesOfSteps(const Trace &trace, std::vector<std::string> &labels)
{
    if (std::ranges::count_if(trace.names, isProfilerStep, &Name::text) < 2)
        return {};
    const std::vector<NameId> &families = rolesOf(trace).families;
    for (NameId name = 0; name < families.size(); ++name) {
        if (const NameId first = families[name]; first != name && labels[first] == trace.names[first].text)
            labels[first] = familyName(labels[first]);
    }
    return families;
}

} // namespace

std::shared_ptr<const FlameTree> flameTreeOf(const Trace &trace, const Scope &scope, MetricId metric,
                                             std::vector<std::string> labels, const std::stop_token &stop)
{
    const std::vector<PathProfile> profile = profileByPath(trace, scope, stop, metric);
    const ProfilePaths paths(trace, metric, stop);
    if (isGpuMetric(trace, metric))
        labels.emplace_back(paths.nameText(static_cast<NameId>(labels.size())));
    std::vector<NodeId> nodeOf(paths.size(), rootNode);
    std::vector<FlameNode> nodes(1);
    nodes.reserve(profile.size() + 1);
    const std::span<const NameId> families = familiesOfSteps(trace, labels);
    absl::flat_hash_map<std::pair<NodeId, LabelId>, NodeId> children;
    std::vector<FlameAlias> aliases;
    for (const auto &[path, totals] : profile) {
        const NameId name = paths[path].name;
        const FlameNode node{nodeOf[paths[path].parent],
                             name < families.size() ? families[name] : name,
                             {.weight = static_cast<double>(std::max<Time>(0, totals.exclusive)),
                              .calls = totals.whole.calls,
                              .isSampled = totals.isSampled},
                             path};
        const auto next = static_cast<NodeId>(nodes.size());
        nodeOf[path] = families.empty() ? next : children.try_emplace({node.parent, node.label}, next).first->second;
        if (nodeOf[path] == next) {
            nodes.push_back(node);
        } else {
            nodes[nodeOf[path]].own.add(node.own);
            aliases.push_back({path, nodeOf[path]});
        }
    }
    return std::make_shared<FlameTree>(std::move(labels), std::move(nodes), std::move(aliases));
}

std::vector<std::string> nameTexts(const Trace &trace)
{
    const auto texts = trace.names | std::views::transform(&Name::text);
    return {texts.begin(), texts.end()};
}

std::optional<NodeId> nodeOfPath(const FlameTree &tree, PathId path)
{
    if (const auto alias = std::ranges::lower_bound(tree.aliases(), path, {}, &FlameAlias::tag);
        alias != tree.aliases().end() && alias->tag == path)
        return alias->node;
    const auto found = std::ranges::lower_bound(tree.nodes(), path, {}, &FlameNode::tag);
    if (found == tree.nodes().end() || found->tag != path)
        return std::nullopt;
    return static_cast<NodeId>(found - tree.nodes().begin());
}

std::optional<State> longestInFrame(const Trace &trace, const Scope &scope, const FlameLayout &layout,
                                    const FlameFrame &frame, MetricId metric)
{
    std::vector<bool> isWanted(ProfilePaths(trace, metric).size());
    for (const NodeId node : layout.nodesOf(frame))
        isWanted[layout.tree().nodes()[node].tag] = true;
    for (const FlameAlias &alias : layout.tree().aliases())
        isWanted[alias.tag] = isWanted[layout.tree().nodes()[alias.node].tag];
    return longestProfiled(trace, scope, metric, [&](const Path &, PathId path) -> bool { return isWanted[path]; });
}

std::int64_t amountOfWeight(double weight)
{
    return std::llround(std::min(weight, 9e18));
}

} // namespace wideshot
