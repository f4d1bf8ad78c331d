#include "app/commands/request.h"

#include "app/commands/command.h"
#include "app/commands/saved_view/saved_view.h"
#include "model/text.h"

namespace wideshot {

bool PartRequest::isWhole() const
{
    if (view && (view->place.range || view->place.area || view->place.lanes.leavesSomeOut()))
        return false;
    return !from && !to && !steps && ranks.empty() && pattern.empty();
}

bool PartRequest::holdsRank(std::int64_t rank) const
{
    return ranks.empty() ||
           std::ranges::any_of(ranks, [rank](RankRange range) { return range.first <= rank && rank <= range.last; });
}

bool Request::isWindow() const
{
    return command->name.empty();
}

bool Request::isAttach() const
{
    return command->name == "attach";
}

bool Request::isRender() const
{
    return command->name == "render";
}

std::string Request::title() const
{
    if (isDemo)
        return "Demo run";
    std::string first = paths.front() == "-" ? "Standard input" : validUtf8(paths.front().native());
    return paths.size() > 1 ? first + " and " + std::to_string(paths.size() - 1) + " more" : first;
}

} // namespace wideshot
