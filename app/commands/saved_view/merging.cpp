#include "app/commands/saved_view/merging.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_split.h>
#include <fmt/format.h>

#include <functional>

namespace wideshot {
namespace {

template <typename Item, typename KeyOf = std::identity>
std::vector<Item> onlyTheirs(const std::vector<Item> &ours, std::vector<Item> theirs, const std::vector<Item> &base,
                             KeyOf keyOf = {})
{
    std::set<std::remove_cvref_t<std::invoke_result_t<KeyOf, const Item &>>> known;
    for (const std::vector<Item> *items : {&ours, &base})
        std::ranges::transform(*items, std::inserter(known, known.end()), keyOf);
    std::erase_if(theirs, [&](const Item &item) { return known.contains(std::invoke(keyOf, item)); });
    return theirs;
}

template <typename Item, typename KeyOf = std::identity>
void addTheirs(std::vector<Item> &ours, const std::vector<Item> &theirs, const std::vector<Item> &base,
               KeyOf keyOf = {})
{
    std::ranges::move(onlyTheirs(ours, theirs, base, keyOf), std::back_inserter(ours));
}

std::string mergedNotes(const std::string &ours, const std::string &theirs, const std::string &base)
{
    if (ours.starts_with(theirs) || theirs == base)
        return ours;
    if (theirs.starts_with(ours) && ours.starts_with(base))
        return theirs;
    const auto linesOf = [](const std::string &text) { return std::vector<std::string>(absl::StrSplit(text, '\n')); };
    const std::string added =
        fmt::to_string(fmt::join(onlyTheirs(linesOf(ours), linesOf(theirs), linesOf(base)), "\n"));
    if (absl::StripAsciiWhitespace(added).empty())
        return ours;
    return ours + (ours.empty() || ours.ends_with('\n') ? "" : "\n") + added;
}

} // namespace

UserRules merged(UserRules ours, const UserRules &theirs, const UserRules &base)
{
    addTheirs(ours.categories, theirs.categories, base.categories, &CategoryRule::pattern);
    addTheirs(ours.ratios, theirs.ratios, base.ratios, &RatioRule::name);
    return ours;
}

Annotations merged(Annotations ours, const Annotations &theirs, const Annotations &base)
{
    ours.notes = mergedNotes(ours.notes, theirs.notes, base.notes);
    addTheirs(ours.marks, theirs.marks, base.marks);
    addTheirs(ours.removedMarks, theirs.removedMarks, base.removedMarks);
    ours.rules = merged(std::move(ours.rules), theirs.rules, base.rules);
    return ours;
}

} // namespace wideshot
