#include "app/commands/option_values.h"
#include "app/commands/saved_view/view_file.h"
#include "loaders/unread_formats.h"
#include "model/arguments.h"
#include "model/text.h"
#include "views/output/output_file.h"

#include <absl/strings/escaping.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>
#include <fmt/format.h>

namespace wideshot {
namespace {

namespace fs = std::filesystem;

// Keys and their values as JSON. Those without a value are left out.
using JsonFields = std::initializer_list<std::pair<std::string_view, std::string>>;

// On one line if it fits, and else with a line for each item.
std::string enclosed(char opening, const std::vector<std::string> &items, char closing, bool mayBeOneLine = true)
{
    constexpr std::size_t longestLine = 90;
    const std::string line = fmt::to_string(fmt::join(items, ", "));
    if (mayBeOneLine && (items.size() == 1 || line.size() <= longestLine) && line.find('\n') == std::string::npos)
        return opening + line + closing;
    const std::string lines = fmt::to_string(fmt::join(items, ",\n"));
    return fmt::format("{}\n  {}\n{}", opening, absl::StrReplaceAll(lines, {{"\n", "\n  "}}), closing);
}

std::string objectJson(JsonFields fields, bool mayBeOneLine = true)
{
    std::vector<std::string> items;
    for (const auto &[key, value] : fields) {
        if (!value.empty())
            items.push_back(fmt::format("\"{}\": {}", key, value));
    }
    return items.empty() ? "" : enclosed('{', items, '}', mayBeOneLine);
}

template <typename Item, typename Write>
std::string listJson(const std::vector<Item> &items, Write write, bool mayBeOneLine = true)
{
    std::vector<std::string> texts;
    std::ranges::transform(items, std::back_inserter(texts), write);
    return texts.empty() ? "" : enclosed('[', texts, ']', mayBeOneLine);
}

// Here an empty list says something.
template <typename Item, typename Write>
std::string listJson(const std::optional<std::vector<Item>> &items, Write write)
{
    return !items ? "" : items->empty() ? "[]" : listJson(*items, write);
}

std::string textJson(std::string_view text)
{
    std::string json;
    appendJsonString(json, text);
    return json;
}

std::string textJsonIfAny(std::string_view text)
{
    return text.empty() ? "" : textJson(text);
}

std::string flagJson(std::optional<bool> flag, std::optional<bool> usual = {})
{
    return !flag || flag == usual ? "" : fmt::to_string(*flag);
}

std::string timeJson(Time time)
{
    std::string digits = formatSeconds(time);
    digits.erase(digits.find_last_not_of('0') + 1);
    digits.erase(digits.find_last_not_of('.') + 1);
    return textJson(digits + 's');
}

std::string colourJson(std::optional<Rgb> colour)
{
    return colour ? textJson(colourText(*colour)) : "";
}

std::string laneJson(const LaneChoice &choice)
{
    if (!choice.ranks.empty())
        return objectJson({{"ranks", textJson(ranksText(choice.ranks))}, {"lane", textJsonIfAny(choice.name)}});
    if (choice.firstLabel == choice.lastLabel)
        return textJson(choice.firstLabel);
    return objectJson({{"from", textJson(choice.firstLabel)}, {"to", textJson(choice.lastLabel)}});
}

std::string lanesJson(const SavedLanes &lanes)
{
    return objectJson({{"order", listJson(lanes.order, laneJson)},
                       {"pinned", listJson(lanes.pinned, laneJson)},
                       {"hidden", listJson(lanes.hidden, laneJson)},
                       {"shown", listJson(lanes.shown, laneJson)},
                       {"only", listJson(lanes.only, laneJson)},
                       {"expanded", listJson(lanes.expanded, laneJson)},
                       {"folded", listJson(lanes.folded, laneJson)},
                       {"folded_hosts", listJson(lanes.foldedHosts, textJson)},
                       {"filter", textJsonIfAny(lanes.filter)},
                       {"fit_all", flagJson(lanes.fitsAll)},
                       {"top", listJson(lanes.top, laneJson)}});
}

std::string rangeJson(TimeRange range, const std::optional<LaneList> &lanes = {})
{
    return objectJson(
        {{"from", timeJson(range.begin)}, {"to", timeJson(range.end)}, {"lanes", listJson(lanes, laneJson)}});
}

std::string stateJson(const SavedState &state)
{
    return objectJson(
        {{"name", textJson(state.name)}, {"from", timeJson(state.begin)}, {"lane", listJson(state.lane, laneJson)}});
}

std::string nameJson(const SavedName &name)
{
    return objectJson({{"name", textJson(name.name)},
                       {"colour", colourJson(name.colour)},
                       {"label", name.label ? textJson(*name.label) : ""},
                       {"hidden", flagJson(name.isHidden, false)}});
}

std::string graphJson(const SavedGraph &graph)
{
    return objectJson({{"counter", textJson(graph.counter)},
                       {"as", graph.quantity ? textJson(graph.quantity == Quantity::Rate ? "rate" : "value") : ""},
                       {"apart", flagJson(graph.isApart, false)}});
}

std::string switchesJson(const SavedPlace &place)
{
    return objectJson({{"messages", flagJson(place.showsMessages, true)},
                       {"instants", flagJson(place.showsInstants, true)},
                       {"waits", flagJson(place.showsWaits, false)},
                       {"critical_path", flagJson(place.showsCriticalPath, false)}});
}

std::string markJson(const SavedMark &mark)
{
    return objectJson({{"from", timeJson(mark.begin)},
                       {"to", mark.end == mark.begin ? "" : timeJson(mark.end)},
                       {"label", textJsonIfAny(mark.label)},
                       {"kept", flagJson(mark.isKept, true)}});
}

std::string categoryJson(const CategoryRule &rule)
{
    return objectJson({{"pattern", textJson(rule.pattern)},
                       {"category", rule.category ? textJson(categoryName(*rule.category)) : ""},
                       {"colour", colourJson(rule.colour)}});
}

std::string ratioJson(const RatioRule &rule)
{
    return objectJson({{"name", textJson(rule.name)},
                       {"numerator", textJson(rule.numerator)},
                       {"denominator", textJson(rule.denominator)}});
}

std::string notesJson(const std::string &notes)
{
    return notes.empty() ? "" : listJson(std::vector<std::string>(absl::StrSplit(notes, '\n')), textJson, false);
}

// Below the folder, links stay as they were named, so that they move with it. The way up must be the real one.
fs::path wayTo(const fs::path &path, const fs::path &file)
{
    std::error_code error;
    fs::path whole = fs::absolute(path, error);
    if (file.empty())
        return whole;
    const fs::path folder = fs::absolute(folderOfView(file) / ".", error);
    fs::path way = whole.lexically_relative(folder);
    if (std::ranges::count(way, "..") > 0) {
        way = (fs::weakly_canonical(whole.parent_path(), error) / whole.filename())
                  .lexically_relative(fs::weakly_canonical(folder, error));
    }
    return way.empty() ? whole : way;
}

std::string pathJson(const fs::path &path)
{
    const std::string &bytes = path.native();
    return validUtf8(bytes) == bytes ? textJson(bytes) : objectJson({{"hex", textJson(absl::BytesToHexString(bytes))}});
}

} // namespace

std::string viewText(const SavedView &view, const fs::path &file)
{
    const auto runJson = [&](const fs::path &path) { return pathJson(wayTo(path, file)); };
    const auto shiftJson = [&](const SourceShift &shift) {
        std::error_code missing;
        return objectJson({{"source", fs::exists(shift.path, missing) ? runJson(shift.path) : pathJson(shift.path)},
                           {"by", timeJson(shift.amount)}});
    };
    const SavedPlace &place = view.place;
    const Annotations &annotations = view.annotations;
    return objectJson({{savedViewKey, fmt::to_string(viewVersion)},
                       {"run", listJson(view.paths, runJson)},
                       {"demo", flagJson(view.isDemo, false)},
                       {"fingerprint", textJsonIfAny(view.fingerprint)},
                       {"clocks", view.alignment.clocks == Clocks::Raw ? textJson("raw") : ""},
                       {"shifts", listJson(view.alignment.shifts, shiftJson)},
                       {"notes", notesJson(annotations.notes)},
                       {"marks", listJson(annotations.marks, markJson)},
                       {"removed_marks", listJson(annotations.removedMarks, markJson)},
                       {"range", place.range ? rangeJson(*place.range) : ""},
                       {"selected_area", place.area ? rangeJson(place.area->range, place.area->lanes) : ""},
                       {"selected_state", place.state ? stateJson(*place.state) : ""},
                       {"lanes", lanesJson(place.lanes)},
                       {"legend", listJson(place.legend, nameJson)},
                       {"find", textJsonIfAny(place.find)},
                       {"find_in_arguments", flagJson(place.findsInArguments, false)},
                       {"graphs", listJson(place.graphs, graphJson)},
                       {"show", switchesJson(place)},
                       {"metric", textJsonIfAny(place.metric)},
                       {"categories", listJson(annotations.rules.categories, categoryJson)},
                       {"ratios", listJson(annotations.rules.ratios, ratioJson)}},
                      false) +
           '\n';
}

void writeView(const SavedView &view, const fs::path &file)
{
    OutputFile output(file);
    output.write(viewText(view, file));
    output.sync();
    output.commit();
}

} // namespace wideshot
