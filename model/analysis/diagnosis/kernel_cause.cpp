#include "model/analysis/diagnosis/kernel_cause.h"

#include "model/analysis/kernel.h"
#include "model/text.h"
#include "model/thread_lanes.h"

#include <fmt/format.h>

namespace wideshot {
namespace {

constexpr std::size_t mostPeersAsked = 9;
constexpr auto kernelCauseWords =
    std::to_array<std::string_view>({"preempted by other work on its CPU", "in page faults", "in interrupts"});
constexpr Time leastCausePart = 10; // one in so many

// The work's time, then that of each cause in it.
using CauseTimes = std::array<Time, 1 + kernelCauseWords.size()>;

CauseTimes causeTimesOf(const Investigation &run, LaneId lane, WorkId work)
{
    const KernelProfile profile = kernelProfile(run.trace, {run.scope.range, {lane}}, run.stop);
    const auto function = std::ranges::find(profile.functions, work, &KernelFunction::name);
    const KernelSplit split = work == betweenStates                 ? profile.outside.value_or(KernelSplit())
                              : function != profile.functions.end() ? function->withChildren
                                                                    : KernelSplit();
    const auto sumsOf = [&](KernelGroup group) { return split.groups[static_cast<std::size_t>(group)]; };
    return {split.time.value_or(0), split.preempted.exclusive.value_or(0),
            sumsOf(KernelGroup::Exception).inclusive.value_or(0),
            sumsOf(KernelGroup::Irq).exclusive.value_or(0) + sumsOf(KernelGroup::BottomHalf).exclusive.value_or(0)};
}

} // namespace

std::string kernelCauseOf(const Investigation &run, LaneId lane, WorkId work)
{
    const auto isWatched = [&](LaneId each) { return companionOf(run.trace, each, LaneKind::Kernel).has_value(); };
    if (!isWatched(lane))
        return {};
    std::vector<CauseTimes> peers;
    for (std::size_t rank = 0; rank < run.ranks.size(); rank += (run.ranks.size() / mostPeersAsked) + 1) {
        if (run.ranks[rank] != lane && isWatched(run.ranks[rank]))
            peers.push_back(causeTimesOf(run, run.ranks[rank], work));
    }
    if (peers.empty())
        return {};
    const auto usual = peers.begin() + ((std::ssize(peers) - 1) / 2);
    std::ranges::nth_element(peers, usual);
    CauseTimes extra = causeTimesOf(run, lane, work);
    std::ranges::transform(extra, *usual, extra.begin(), std::minus());
    Time explained = 0;
    std::vector<std::string> causes;
    for (std::size_t cause = 0; cause < kernelCauseWords.size(); ++cause) {
        if (const Time time = std::min(extra.at(cause + 1), extra[0]); time > extra[0] / leastCausePart) {
            explained += time;
            causes.push_back(fmt::format("{} {}", formatDuration(time), kernelCauseWords.at(cause)));
        }
    }
    if (causes.empty() || explained <= extra[0] / 2)
        return {};
    return fmt::format(" Of the {} more that {} takes, it spends {}.", formatDuration(extra[0]), run.labelOf(lane),
                       fmt::join(causes, " and "));
}

} // namespace wideshot
