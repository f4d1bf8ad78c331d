#include "loaders/dvm/listed_run.h"

#include "loaders/input/input_file.h"

namespace wideshot::dvm {
namespace {

void forget(ListedInterval &listed, std::initializer_list<Characteristic> unknown)
{
    const auto forgetIn = [&](Figures &figures, std::span<OperationFigures> operations) {
        for (const Characteristic which : unknown)
            figures.set(which, std::nullopt);
        for (const auto &[which, time] : operationTimes) {
            if (std::ranges::count(unknown, which) == 0)
                continue;
            for (OperationFigures &operation : operations)
                (operation.*time).reset();
        }
    };
    forgetIn(listed.interval.figures, listed.details.operations);
    for (Member &member : listed.members)
        forgetIn(member.figures, member.operations);
}

// Where its teams differ, the analyser says that an interval lost nothing, whatever the parts of lost time are.
bool hadOneTeam(const Figures &figures)
{
    using enum Characteristic;
    return figures[Lost] != 0 || !(sumOfFigures(figures, {InsufficientUser, InsufficientSystem, Communication}) > 0);
}

// Each goes under the nearest earlier one of the level above. Gives whether there was ever another that might be meant.
bool findParents(std::span<ListedInterval> listed)
{
    std::vector<IntervalId> ancestors;
    std::vector<std::size_t> countsByLevel;
    bool isInDoubt = false;
    for (IntervalId id = 0; id < listed.size(); ++id) {
        Interval &interval = listed[id].interval;
        if ((interval.level == 0) != (id == 0))
            throw ReadFault(id == 0 ? "it lacks the interval of the whole program" : "it holds several runs");
        ancestors.resize(std::min<std::size_t>(ancestors.size(), interval.level));
        interval.level = static_cast<std::uint32_t>(ancestors.size());
        if (id > 0) {
            interval.parent = ancestors.back();
            isInDoubt = isInDoubt || countsByLevel[interval.level - 1] > 1;
        }
        ancestors.push_back(id);
        countsByLevel.resize(std::max(countsByLevel.size(), ancestors.size()));
        ++countsByLevel[interval.level];
    }
    return isInDoubt;
}

} // namespace

StoredRun storedRunOf(std::vector<ListedInterval> listed, bool hasStamps)
{
    using enum Characteristic;
    if (listed.empty() || listed[0].interval.memberCount == 0)
        throw ReadFault("the main characteristics of the whole program are missing or damaged");
    StoredRun run{.isSummed = true};
    if (findParents(listed))
        run.notes.emplace_back("The analyser does not say which interval is inside which. One that was first entered "
                               "late may be under the wrong parent; the statistics file has the true tree.");
    if (std::ranges::any_of(listed, [](const auto &each) { return each.members.size() < each.interval.memberCount; }))
        run.notes.emplace_back("The file leaves out processors. An interval's figures are of all that executed it, "
                               "but figures by process or group, or of chosen lanes, are of those listed.");
    const auto members = std::make_shared<std::vector<std::vector<Member>>>();
    for (ListedInterval &each : listed) {
        const bool hasOneTeam = hadOneTeam(each.interval.figures);
        if (!hasOneTeam)
            forget(each, {Idle, Imbalance, Lost});
        if (!hasStamps)
            forget(each, {Synchronization, Variation, Overlap});
        run.intervals.push_back(
            {std::move(each.interval), hasOneTeam, std::make_shared<IntervalDetails>(std::move(each.details))});
        members->push_back(std::move(each.members));
    }
    run.members = [members](IntervalId interval) { return (*members)[interval]; };
    return run;
}

} // namespace wideshot::dvm
