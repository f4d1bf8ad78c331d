#include "model/analysis/compare/comparison_text.h"

#include "model/text.h"

#include <fmt/core.h>

namespace wideshot {

std::string formatChange(Time change)
{
    return (change > 0 ? "+" : "") + formatDuration(change);
}

std::string formatRelativeChange(double share)
{
    const std::string size = formatShare(std::abs(share));
    return share == 0 || size.starts_with('<') ? size : (share > 0 ? "+" : "-") + size;
}

std::string sizeText(const RunTimes &run)
{
    std::string processors = formatCountOf(run.processors, "processor");
    const std::string gpus = formatCountOf(run.gpus, "GPU");
    if (run.gpus == 0)
        return processors;
    return run.processors == 0 ? gpus : processors + " and " + gpus;
}

std::string timeText(const RunTimes &run)
{
    return run.whole ? formatDuration(run.whole->time) + " on " + sizeText(run) : "time unknown";
}

std::string changeText(const Comparison &comparison)
{
    const std::optional<TimesOfBoth> whole = comparison.whole();
    if (!whole)
        return "The change of time is unknown";
    const Time change = whole->change().time;
    if (change == 0)
        return "B takes as long as A";
    const std::optional<double> share = whole->relativeChange();
    return fmt::format("B is {} {} than A{}", formatDuration(std::abs(change)), change > 0 ? "slower" : "faster",
                       share ? " (" + formatRelativeChange(*share) + ')' : "");
}

std::string splitText(const TimeSplit &change)
{
    if (!change.computation)
        return {};
    const std::string computation = "computation " + formatChange(*change.computation);
    const Time rest = change.time - *change.computation;
    if (!change.waiting)
        return fmt::format("{}, waiting and transfer {}", computation, formatChange(rest));
    return fmt::format("{}, waiting {}, transfer {}", computation, formatChange(*change.waiting),
                       formatChange(rest - *change.waiting));
}

std::string_view timesMeaning(CompareBy by)
{
    return by == CompareBy::Name ? "Exclusive time per processor, which adds up to the run's time"
                                 : "Execution time of each interval, with those inside it";
}

} // namespace wideshot
