#include "app/commands/saved_view/json_tree.h"

#include <simdjson.h>

#include <algorithm>

namespace wideshot {
namespace {

namespace ondemand = simdjson::ondemand;

std::string causeOfJsonError(simdjson::error_code error)
{
    switch (error) {
    case simdjson::UTF8_ERROR:
        return "the text is not UTF-8";
    case simdjson::UNCLOSED_STRING:
    case simdjson::UNESCAPED_CHARS:
        return R"(a quote is missing, or a text holds a tab or a line break, which are written \t and \n)";
    case simdjson::STRING_ERROR:
        return R"(a backslash in a text must be written \\)";
    case simdjson::INCOMPLETE_ARRAY_OR_OBJECT:
        return "it ends too early, or goes on after its closing brace";
    case simdjson::EMPTY:
        return "it is empty";
    default:
        return "this is not JSON: a comma, a colon, a quote or a bracket is missing or too many, here or just before";
    }
}

// The parser's first pass tells no place. But no JSON string spans lines, so the faulty line fails it by itself.
std::size_t lineOfBadString(std::string_view text)
{
    ondemand::parser parser;
    for (std::size_t number = 1; !text.empty(); ++number) {
        const std::size_t length = std::min(text.find('\n'), text.size() - 1) + 1;
        const simdjson::padded_string line(text.substr(0, length));
        if (const simdjson::error_code error = parser.iterate(line).error(); error && error != simdjson::EMPTY)
            return number;
        text.remove_prefix(length);
    }
    return 1;
}

class JsonTreeMaker
{
public:
    explicit JsonTreeMaker(std::string_view text) : m_text(text), m_counted(m_text.data()) {}

    [[nodiscard]] JsonNode make()
    {
        const std::string_view text = m_text;
        if (const simdjson::error_code error = m_parser.iterate(m_text).get(m_document))
            throw JsonFault(lineOfBadString(text), causeOfJsonError(error));
        if (!text.substr(std::min(text.find_first_not_of(blanks), text.size())).starts_with('{'))
            throw JsonFault(1, "it does not begin with {, as a saved view does");
        const std::size_t last = text.find_last_not_of(blanks);
        if (text[last] != '}')
            throw JsonFault(lineAt(&text[last]), causeOfJsonError(simdjson::INCOMPLETE_ARRAY_OR_OBJECT));
        JsonNode root;
        try {
            fill(root, m_document.get_value(), 0);
        } catch (const simdjson::simdjson_error &error) {
            const char *place = nullptr;
            const bool isPastEnd = m_document.current_location().get(place) != simdjson::SUCCESS;
            throw JsonFault(lineAt(isPastEnd ? &text[last] : place), causeOfJsonError(error.error()));
        }
        if (const char *rest = nullptr; m_document.current_location().get(rest) == simdjson::SUCCESS)
            throw JsonFault(lineAt(rest), "it goes on after its closing brace");
        return root;
    }

private:
    static constexpr std::string_view blanks = " \t\r\n";

    std::size_t lineAt(const char *place)
    {
        if (place > m_counted)
            m_line += std::count(std::exchange(m_counted, place), place, '\n');
        return m_line;
    }

    void fill(JsonNode &node, ondemand::value value, int depth)
    {
        constexpr int deepest = 32;
        const std::string_view token = value.raw_json_token();
        const std::string_view word = token.substr(0, token.find_last_not_of(blanks) + 1);
        node.line = lineAt(token.data());
        if (depth == deepest)
            throw JsonFault(node.line, "its brackets nest too deeply");
        using enum JsonNode::Kind;
        switch (value.type()) {
        case ondemand::json_type::object:
            node.kind = Object;
            for (ondemand::field field : value.get_object()) {
                node.children.push_back({.key = std::string(field.unescaped_key().value())});
                fill(node.children.back(), field.value(), depth + 1);
            }
            break;
        case ondemand::json_type::array:
            node.kind = List;
            for (const ondemand::value item : value.get_array()) {
                node.children.push_back({.key = node.key, .isRead = true});
                fill(node.children.back(), item, depth + 1);
            }
            break;
        case ondemand::json_type::string:
            node.kind = Text;
            node.text = value.get_string().value();
            break;
        case ondemand::json_type::number:
            node.kind = Number;
            node.text = word;
            break;
        default:
            if (word != "true" && word != "false" && word != "null")
                throw JsonFault(node.line, causeOfJsonError(simdjson::TAPE_ERROR));
            node.kind = word == "null" ? Null : Flag;
            node.text = word;
        }
    }

    simdjson::padded_string m_text;
    ondemand::parser m_parser;
    ondemand::document m_document;
    const char *m_counted;
    std::size_t m_line = 1;
};

} // namespace

JsonNode jsonTreeOf(std::string_view text)
{
    return JsonTreeMaker(text).make();
}

} // namespace wideshot
