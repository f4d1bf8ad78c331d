#include "model/analysis/roles.h"

#include "model/analysis/applied_rules.h"
#include "model/collective_names.h"
#include "model/memo.h"
#include "model/second_account.h"
#include "model/thread_lanes.h"

#include <absl/container/flat_hash_map.h>

#include <array>

namespace wideshot {
namespace {

TimeClass timeClassOf(Category category)
{
    switch (category) {
    case Category::Communication:
    case Category::Synchronization:
        return TimeClass::Communication;
    case Category::Idle:
        return TimeClass::Idle;
    case Category::Io:
        return TimeClass::Io;
    case Category::Runtime:
        return TimeClass::Runtime;
    default:
        return TimeClass::Computation;
    }
}

void describeMpiCall(const MpiCall &call, Role &role)
{
    const auto is = [&](std::string_view patterns) { return call.kind && isAmong(call.blockingForm, patterns); };
    role.isMpi = true;
    role.kind = call.kind;
    role.isInit = is("init init_thread");
    // A probe that does not block starts nothing.
    role.startsRequest = (call.isNonBlocking && !is("probe mprobe")) || is("start*");
    role.completesRequest = is("wait* test*");
    role.isTest = is("test*");
    role.canSend = is("send* ssend bsend rsend start*");
    role.canReceive = role.completesRequest || (!call.isNonBlocking && is("recv mrecv sendrecv*"));
}

std::vector<PathRole> rolesOfPaths(const Trace &trace)
{
    absl::flat_hash_map<NameId, Role> ofNames;
    const auto roleOfName = [&](NameId name) {
        const auto [entry, isNew] = ofNames.try_emplace(name);
        if (isNew)
            entry->second = roleOf(trace.names[name]);
        return entry->second;
    };
    std::vector<PathRole> roles(trace.paths.size());
    std::vector<bool> holdsOperation(trace.paths.size());
    for (auto id = static_cast<PathId>(trace.paths.size()); id-- > rootPath + 1;) {
        const Role role = roleOfName(trace.paths[id].name);
        // A program or a function may be named mpi_heat, and must not swallow the calls that it makes.
        roles[id] = {role.isMpi && !role.kind && holdsOperation[id] ? Role() : role, rootPath};
        if (holdsOperation[id] || (role.isMpi && role.kind))
            holdsOperation[trace.paths[id].parent] = true;
    }
    // What a call of I/O does inside is I/O too, but a user's category is that of the name's own time alone.
    const Trace &asRead = withoutRules(trace);
    for (PathId id = rootPath + 1; id < trace.paths.size(); ++id) {
        if (const PathRole &outer = roles[trace.paths[id].parent]; outer.call != rootPath)
            roles[id] = outer;
        else if (roles[id].isMpi ||
                 (roles[id].timeClass == TimeClass::Io && asRead.nameOfPath(id).category == Category::Io))
            roles[id].call = id;
    }
    return roles;
}

std::vector<LaneRole> rolesOfLanes(const Trace &trace, std::span<const PathRole> paths)
{
    const auto isOutsideRegions = [&](PathId path) {
        return trace.paths[path].length == 1 && !paths[path].isParallelRegion;
    };
    std::vector<LaneRole> roles(trace.lanes.size(), LaneRole::None);
    // Beside a program with states, threads that were only sampled are its launcher's and its libraries'.
    const LaneKind threadKind = hasOwnStates(trace) ? LaneKind::Thread : LaneKind::Sampled;
    for (const Process &process : trace.processes) {
        if (isSecondAccount(trace, process))
            continue;
        bool hasMaster = false;
        for (const LaneId id : process.lanes()) {
            const Lane &lane = trace.lanes[id];
            if (!holdsStates(trace, id))
                continue;
            if (lane.kind == LaneKind::Stream) {
                roles[id] = LaneRole::Stream;
            } else if (lane.kind == threadKind) {
                const bool isWorker =
                    hasMaster && std::ranges::none_of(trace.stacks[lane.firstStack].paths, isOutsideRegions);
                roles[id] = isWorker ? LaneRole::Worker : LaneRole::Thread;
                hasMaster = true;
            }
        }
    }
    return roles;
}

// The one with the steps; else the first, unless only others run operators.
std::optional<LaneId> mainThreadOf(const Trace &trace, const Roles &roles, const Process &process)
{
    std::optional<LaneId> main;
    int best = -1;
    bool isPyTorch = false;
    for (const LaneId lane : process.lanes()) {
        if (roles.lanes[lane] != LaneRole::Thread)
            continue;
        int weight = 0;
        bool runsGloo = false;
        // Beside Python's frames, which they do not nest in, annotations lie on later stacks.
        const std::span stacks =
            std::span(trace.stacks).subspan(trace.lanes[lane].firstStack, trace.lanes[lane].stackCount);
        for (const PathId path : stacks | std::views::transform(&Stack::paths) | std::views::join) {
            const Name &name = trace.nameOfPath(path);
            weight = std::max(weight, isProfilerStep(name.text) ? 2 : roles.paths[path].isOperator ? 1 : 0);
            runsGloo = runsGloo || roles.paths[path].isGloo;
            isPyTorch = isPyTorch || weight > 0 || name.group == "user_annotation" || name.group == "cuda_runtime" ||
                        name.group == "python_function";
        }
        // Gloo's workers run operators of their own.
        weight = runsGloo && weight == 1 ? 0 : weight;
        if (weight > best)
            std::tie(main, best) = std::pair(lane, weight);
    }
    return isPyTorch ? main : std::nullopt;
}

void findHelpers(const Trace &trace, Roles &roles)
{
    for (const Process &process : trace.processes) {
        const std::optional<LaneId> main = roles.mainThreads.emplace_back(mainThreadOf(trace, roles, process));
        roles.isOfPyTorch = roles.isOfPyTorch || main.has_value();
        for (const LaneId lane : process.lanes()) {
            if (main && lane != main && roles.lanes[lane] == LaneRole::Thread)
                roles.lanes[lane] = LaneRole::Helper;
        }
    }
}

std::vector<NameId> familiesOf(const Trace &trace, bool isOfPyTorch)
{
    std::vector<NameId> families(trace.names.size());
    absl::flat_hash_map<std::string, NameId> firsts;
    for (NameId id = 0; id < families.size(); ++id) {
        const std::string &text = trace.names[id].text;
        std::string family = isOfPyTorch ? familyName(text) : std::string();
        families[id] = family.empty() || family == text ? id : firsts.try_emplace(std::move(family), id).first->second;
    }
    return families;
}

} // namespace

std::string familyName(std::string_view name)
{
    if (isProfilerStep(name))
        return std::string(anyProfilerStep);
    const std::size_t address = name.starts_with("<built-in ") ? name.rfind(" at 0x") : name.npos;
    return address == name.npos ? std::string(name) : std::string(name.substr(0, address)) + '>';
}

bool canStandStill(const Trace &trace, PathId path)
{
    const std::string_view name = path == rootPath ? "" : std::string_view(trace.nameOfPath(path).text);
    return !isAmong(name, "aten::* cuda* hip*") || name.starts_with("aten::wait");
}

std::vector<LaneId> Roles::lanesOfRank(const Trace &trace, LaneId thread) const
{
    const ProcessId process = trace.lanes[thread].process;
    if (mainThreads[process] != thread)
        return {thread};
    std::vector<LaneId> own;
    std::ranges::copy_if(trace.processes[process].lanes(), std::back_inserter(own), [&](LaneId lane) {
        return lane == thread || lanes[lane] == LaneRole::Helper || lanes[lane] == LaneRole::Stream;
    });
    return own;
}

bool isProfilerStep(std::string_view name)
{
    constexpr std::string_view prefix = "ProfilerStep#";
    return name.starts_with(prefix) && name.size() > prefix.size() &&
           name.find_first_not_of("0123456789", prefix.size()) == name.npos;
}

std::string_view operationKindName(OperationKind kind)
{
    constexpr std::array<std::string_view, operationKindCount> names{
        "I/O", "reduction", "shadow", "remote access", "redistribution", "start-up", "other"};
    return names[static_cast<std::size_t>(kind)];
}

Role roleOf(const Name &name)
{
    // PyTorch's mark around the host code that queues a collective; the communication is the GPU's.
    const bool onlyQueues = name.text.starts_with(ncclMark);
    Role role{.timeClass = onlyQueues ? TimeClass::Computation : timeClassOf(name.category)};
    if (const std::optional<MpiCall> call = mpiCallOf(name))
        describeMpiCall(*call, role);
    else if (role.timeClass == TimeClass::Io)
        role.kind = OperationKind::Io;
    else if (role.timeClass == TimeClass::Communication)
        role.kind = OperationKind::Other;
    role.isParallelRegion = name.text.starts_with("!$omp parallel");
    role.isDeviceWork = name.category != Category::Idle && !isAmong(name.group, "*user_annotation cuda_sync Trace");
    role.isGloo = isGlooCall(name.text);
    role.isOperator = !role.isGloo && (name.group == "cpu_op" || name.group == "Operator");
    role.waitsForDevice = name.category == Category::Synchronization && isAmong(name.text, "cu* hip*");
    return role;
}

const Roles &rolesOf(const Trace &trace)
{
    return trace.memo->get<Roles>({}, [&] {
        Roles roles{rolesOfPaths(trace)};
        roles.lanes = rolesOfLanes(trace, roles.paths);
        findHelpers(trace, roles);
        roles.families = familiesOf(trace, roles.isOfPyTorch);
        return roles;
    });
}

} // namespace wideshot
