#include "app/commands/option_values.h"
#include "app/commands/saved_view/json_tree.h"
#include "app/commands/saved_view/view_file.h"
#include "loaders/loader.h"
#include "loaders/unread_formats.h"
#include "model/pattern.h"
#include "model/text.h"

#include <absl/strings/ascii.h>
#include <absl/strings/escaping.h>
#include <absl/strings/numbers.h>
#include <fmt/format.h>

#include <fstream>

namespace wideshot {
namespace {

namespace fs = std::filesystem;
using NodeKind = JsonNode::Kind;

[[noreturn]] void refuse(const JsonNode &node, std::string_view wanted)
{
    throw JsonFault(node.line, fmt::format("in \"{}\", expected {}", node.key, wanted));
}

// Null if it is not there, or is null.
JsonNode *field(JsonNode &object, std::string_view key)
{
    if (object.kind != NodeKind::Object)
        refuse(object, "an object, in { }");
    const auto found = std::ranges::find(object.children, key, &JsonNode::key);
    if (found == object.children.end())
        return nullptr;
    found->isRead = true;
    return found->kind == NodeKind::Null ? nullptr : &*found;
}

template <typename Target, typename Read>
void readField(JsonNode &object, std::string_view key, Target &target, Read read)
{
    if (JsonNode *node = field(object, key))
        target = read(*node);
}

JsonNode &neededField(JsonNode &object, std::string_view key)
{
    JsonNode *node = field(object, key);
    if (node == nullptr)
        refuse(object, fmt::format("\"{}\"", key));
    return *node;
}

// A list of one may do without its brackets.
template <typename Read>
auto listOf(Read read)
{
    return [read](JsonNode &list) {
        std::vector<decltype(read(list))> items;
        for (JsonNode &item : list.kind == NodeKind::List ? std::span(list.children) : std::span(&list, 1))
            items.push_back(read(item));
        return items;
    };
}

std::string readText(const JsonNode &node)
{
    if (node.kind != NodeKind::Text)
        refuse(node, "a text in quotes");
    return node.text;
}

bool readFlag(const JsonNode &node)
{
    if (node.kind != NodeKind::Flag)
        refuse(node, "true or false");
    return node.text == "true";
}

// With the parser of a command-line option, whose complaint gets the place.
template <typename Parse>
auto readAsOption(const JsonNode &node, Parse parse)
{
    try {
        return parse(node.text);
    } catch (const std::runtime_error &error) {
        throw JsonFault(node.line, fmt::format("in \"{}\", {}", node.key, error.what()));
    }
}

template <typename Choice>
auto choiceOf(std::string_view first, std::string_view second)
{
    return [words = std::array{first, second}](const JsonNode &node) {
        return static_cast<Choice>(readAsOption(node, [&](std::string_view text) { return parseChoice(text, words); }));
    };
}

std::string readPattern(const JsonNode &node)
{
    std::ignore = readAsOption(node, [](std::string_view text) { return Pattern(text); });
    return readText(node);
}

Time readTime(const JsonNode &node)
{
    const std::optional<Time> time = parseDuration(node.text);
    if (!time)
        refuse(node, R"(a time such as "1.5s", "200ms" or "30us")");
    return *time;
}

TimeRange readRange(JsonNode &node)
{
    TimeRange range{0, maxTime};
    readField(node, "from", range.begin, readTime);
    readField(node, "to", range.end, readTime);
    if (range.end < range.begin)
        refuse(node, R"("to" to be later than "from")");
    return range;
}

Rgb readColour(const JsonNode &node)
{
    const std::optional<Rgb> colour = colourFromText(node.text);
    if (!colour)
        refuse(node, "a colour such as \"#d55e00\"");
    return *colour;
}

Category readCategory(const JsonNode &node)
{
    const std::optional<Category> category = categoryNamed(node.text);
    if (!category)
        refuse(node, R"(a category such as "computation", "communication" or "I/O")");
    return *category;
}

LaneChoice readLaneChoice(JsonNode &node)
{
    if (node.kind == NodeKind::Text)
        return {.firstLabel = node.text, .lastLabel = node.text};
    if (node.kind != NodeKind::Object || (field(node, "ranks") == nullptr && field(node, "from") == nullptr))
        refuse(node, R"(the label of a lane, or ranks such as {"ranks": "0-3,7"})");
    const JsonNode *ranks = field(node, "ranks");
    if (ranks == nullptr)
        return {.firstLabel = readText(neededField(node, "from")), .lastLabel = readText(neededField(node, "to"))};
    LaneChoice choice{.ranks = readAsOption(*ranks, parseRanks)};
    readField(node, "lane", choice.name, readText);
    return choice;
}

LaneList readLaneList(JsonNode &node)
{
    return listOf(readLaneChoice)(node);
}

SavedLanes readLanes(JsonNode &node)
{
    SavedLanes lanes;
    readField(node, "order", lanes.order, readLaneList);
    readField(node, "pinned", lanes.pinned, readLaneList);
    readField(node, "hidden", lanes.hidden, readLaneList);
    readField(node, "shown", lanes.shown, readLaneList);
    readField(node, "only", lanes.only, readLaneList);
    readField(node, "expanded", lanes.expanded, readLaneList);
    readField(node, "folded", lanes.folded, readLaneList);
    readField(node, "folded_hosts", lanes.foldedHosts, listOf(readText));
    readField(node, "filter", lanes.filter, readPattern);
    readField(node, "fit_all", lanes.fitsAll, readFlag);
    readField(node, "top", lanes.top, readLaneList);
    return lanes;
}

SavedArea readArea(JsonNode &node)
{
    SavedArea area{readRange(node)};
    readField(node, "lanes", area.lanes, readLaneList);
    return area;
}

SavedState readState(JsonNode &node)
{
    return {readLaneList(neededField(node, "lane")), readTime(neededField(node, "from")),
            readText(neededField(node, "name"))};
}

SavedName readName(JsonNode &node)
{
    SavedName name{readText(neededField(node, "name"))};
    readField(node, "colour", name.colour, readColour);
    readField(node, "label", name.label, readText);
    readField(node, "hidden", name.isHidden, readFlag);
    return name;
}

SavedGraph readGraph(JsonNode &node)
{
    if (node.kind == NodeKind::Text)
        return {node.text};
    SavedGraph graph{readText(neededField(node, "counter"))};
    readField(node, "as", graph.quantity, choiceOf<Quantity>("value", "rate"));
    readField(node, "apart", graph.isApart, readFlag);
    return graph;
}

SavedPlace readPlace(JsonNode &root)
{
    SavedPlace place;
    readField(root, "range", place.range, readRange);
    readField(root, "selected_area", place.area, readArea);
    readField(root, "selected_state", place.state, readState);
    readField(root, "lanes", place.lanes, readLanes);
    readField(root, "legend", place.legend, listOf(readName));
    readField(root, "find", place.find, readPattern);
    readField(root, "find_in_arguments", place.findsInArguments, readFlag);
    readField(root, "graphs", place.graphs, listOf(readGraph));
    if (JsonNode *switches = field(root, "show")) {
        readField(*switches, "messages", place.showsMessages, readFlag);
        readField(*switches, "instants", place.showsInstants, readFlag);
        readField(*switches, "waits", place.showsWaits, readFlag);
        readField(*switches, "critical_path", place.showsCriticalPath, readFlag);
    }
    readField(root, "metric", place.metric, readText);
    return place;
}

SavedMark readMark(JsonNode &node)
{
    const Time begin = readTime(neededField(node, "from"));
    SavedMark mark{begin, field(node, "to") != nullptr ? readRange(node).end : begin};
    readField(node, "label", mark.label, readText);
    readField(node, "kept", mark.isKept, readFlag);
    return mark;
}

CategoryRule readCategoryRule(JsonNode &node)
{
    CategoryRule rule{readPattern(neededField(node, "pattern"))};
    readField(node, "category", rule.category, readCategory);
    readField(node, "colour", rule.colour, readColour);
    return rule;
}

RatioRule readRatioRule(JsonNode &node)
{
    return {readText(neededField(node, "name")), readText(neededField(node, "numerator")),
            readText(neededField(node, "denominator"))};
}

Annotations readAnnotations(JsonNode &root)
{
    Annotations annotations;
    readField(root, "categories", annotations.rules.categories, listOf(readCategoryRule));
    readField(root, "ratios", annotations.rules.ratios, listOf(readRatioRule));
    readField(root, "marks", annotations.marks, listOf(readMark));
    readField(root, "removed_marks", annotations.removedMarks, listOf(readMark));
    readField(root, "notes", annotations.notes,
              [](JsonNode &lines) { return fmt::to_string(fmt::join(listOf(readText)(lines), "\n")); });
    return annotations;
}

fs::path readPath(JsonNode &node)
{
    const bool isHex = node.kind == NodeKind::Object;
    std::string text = readText(isHex ? neededField(node, "hex") : node);
    if (isHex)
        text = std::ranges::all_of(text, absl::ascii_isxdigit) ? absl::HexStringToBytes(text) : "";
    if (text.empty() || text.find('\0') != std::string::npos)
        refuse(node, "the path of a file or a folder");
    return text;
}

// It is never "-", which would stand for standard input.
fs::path pathFrom(const fs::path &folder, const fs::path &path)
{
    const fs::path joined = (folder.empty() && path == "-" ? "." : folder) / path;
    if (std::ranges::count(path, "..") == 0)
        return path == "." && !folder.empty() ? folder : joined;
    std::error_code unreachable;
    const fs::path parent = fs::canonical(joined.parent_path(), unreachable);
    return unreachable ? joined : (parent / joined.filename()).lexically_normal();
}

void readRun(JsonNode &root, SavedView &view)
{
    const fs::path folder = folderOfView(view.file);
    readField(root, "run", view.paths, listOf([&](JsonNode &node) { return pathFrom(folder, readPath(node)); }));
    readField(root, "demo", view.isDemo, readFlag);
    readField(root, "fingerprint", view.fingerprint, readText);
    readField(root, "clocks", view.alignment.clocks, choiceOf<Clocks>("aligned", "raw"));
    readField(root, "shifts", view.alignment.shifts, listOf([&](JsonNode &node) {
                  // A source may be known by its name alone.
                  const fs::path source = readPath(neededField(node, "source"));
                  std::error_code missing;
                  return SourceShift{fs::exists(folder / source, missing) ? pathFrom(folder, source) : source,
                                     readTime(neededField(node, "by"))};
              }));
    if (view.isDemo)
        view.paths.clear();
}

void checkVersion(JsonNode &root)
{
    const JsonNode *node = field(root, savedViewKey);
    if (node == nullptr)
        throw JsonFault(root.line, fmt::format("it has no \"{}\", so it is not a saved view", savedViewKey));
    std::int64_t version = 0;
    if (!absl::SimpleAtoi(node->text, &version) || version < 1)
        refuse(*node, fmt::format("the version of the format, which is {}", viewVersion));
    if (version > viewVersion) {
        throw JsonFault(node->line, fmt::format("it is a view of version {}, and this Wideshot reads up to version {}. "
                                                "Open it with a later Wideshot",
                                                version, viewVersion));
    }
}

void remarkOnUnread(const JsonNode &node, std::vector<std::string> &remarks)
{
    constexpr std::size_t mostRemarks = 5;
    for (const JsonNode &child : node.children) {
        if (child.isRead)
            remarkOnUnread(child, remarks);
        else if (remarks.size() < mostRemarks)
            remarks.push_back(fmt::format("In line {}, \"{}\" is unknown or repeated, and is passed over.", child.line,
                                          printable(child.key)));
    }
}

// A little more than `most` if the file is longer.
std::string firstBytesOf(std::ifstream &stream, std::size_t most)
{
    std::string bytes;
    for (std::array<char, 4096> piece{}; stream && bytes.size() < most;)
        bytes.append(piece.data(), stream.read(piece.data(), piece.size()).gcount());
    return bytes;
}

std::string_view withoutOrderMark(std::string_view text)
{
    return text.substr(text.starts_with("\xef\xbb\xbf") ? 3 : 0);
}

} // namespace

fs::path folderOfView(const fs::path &file)
{
    std::error_code error;
    const fs::path target = fs::is_symlink(file, error) ? fs::canonical(file, error) : file;
    return (error ? file : target).parent_path();
}

bool isViewFile(const fs::path &path)
{
    if (std::error_code missing; path == "-" || !fs::is_regular_file(path, missing))
        return false;
    std::ifstream stream(path, std::ios::binary);
    return path.extension() == viewSuffix || beginsLikeSavedView(withoutOrderMark(firstBytesOf(stream, 1)));
}

SavedView readView(const fs::path &file)
{
    constexpr std::size_t longest = std::size_t{64} << 20;
    std::ifstream stream(file, std::ios::binary);
    const std::string text = firstBytesOf(stream, longest);
    if (!stream.eof()) {
        throw LoadError(
            fmt::format("{}: {}. Check the path.", printable(file.native()),
                        stream ? "it is too large to be a saved view" : std::generic_category().message(errno)));
    }
    return parseView(text, file);
}

SavedView parseView(std::string_view text, const fs::path &file)
try {
    if (text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff"))
        throw JsonFault(1, whyUnknown(text));
    JsonNode root = jsonTreeOf(withoutOrderMark(text));
    checkVersion(root);
    SavedView view{.file = file};
    readRun(root, view);
    view.place = readPlace(root);
    view.annotations = readAnnotations(root);
    remarkOnUnread(root, view.remarks);
    return view;
} catch (const JsonFault &fault) {
    const std::string cause = printable(fault.what());
    throw LoadError(
        fmt::format("{}, line {}: {}{}", printable(file.native()), fault.line, cause, cause.ends_with('.') ? "" : "."));
}

} // namespace wideshot
