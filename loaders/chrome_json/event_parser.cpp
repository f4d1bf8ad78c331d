#include "loaders/chrome_json/event_parser.h"

#include "loaders/input/chunks.h"
#include "model/limits.h"
#include "model/text.h"

#include <simdjson.h>

#include <algorithm>
#include <utility>

namespace wideshot::chrome {

namespace json = simdjson::ondemand;

static_assert(Chunk::margin >= simdjson::SIMDJSON_PADDING + 2);

// On-Demand checks only what it is asked for, so this visits every value: a fault must show, to be repaired.
// The usual path is inlined whole, and the rare ones take copies, so that the iterators can stay in registers.
class EventParser::Walker
{
public:
    std::size_t parse(std::span<char> text, absl::FunctionRef<void(const EventFields &)> take)
    {
        char *begin = text.data();
        char *end = begin + text.size();
        const char before = std::exchange(begin[-1], '[');
        end[0] = ']';
        end[1] = ' ';
        m_end = end;
        m_nextEscape = begin;
        joinLines(text);
        const std::size_t parsed = events(begin, text.size(), take);
        for (char *join : m_joins)
            *join = '\n';
        begin[-1] = before;
        return parsed;
    }

private:
    // Where events stand on lines of their own with no commas, the line ends are commas while they are parsed.
    void joinLines(std::span<char> text)
    {
        constexpr std::size_t longestFirstEvent = 4096;
        const std::string_view lines(text.data(), text.size());
        m_joins.clear();
        for (std::size_t end = lines.find('\n'); end < (m_joins.empty() ? longestFirstEvent : lines.size());
             end = lines.find('\n', end + 1)) {
            if (lines.substr(end + 1).starts_with('{') && withoutTrailingSpace(lines.substr(0, end)).ends_with('}'))
                *m_joins.emplace_back(&text[end]) = ',';
        }
    }

    std::size_t events(const char *begin, std::size_t size, absl::FunctionRef<void(const EventFields &)> take)
    {
        // Chunks differ a little in size, and the parser would allocate anew for each that is larger.
        if (m_parser.capacity() < size + 2 && m_parser.allocate(size + (size / 4) + 2, limits::nesting + 8) != 0)
            throw std::bad_alloc();
        json::array array;
        if (m_parser.iterate(begin - 1, size + 2, size + Chunk::margin).get(m_document) != 0 ||
            m_document.get_array().get(array) != 0)
            return 0;
        std::size_t parsed = 0;
        auto join = m_joins.begin();
        for (auto element : array) {
            json::value value;
            const char *next = nullptr;
            if (element.get(value) != 0)
                break;
            m_event.position = static_cast<std::size_t>(value.raw_json_token().data() - begin);
            if (!event(value) || m_document.current_location().get(next) != 0)
                break;
            if (join != m_joins.end() && *join <= next && *join++ != next) // it was within the event
                break;
            take(m_event);
            parsed = static_cast<std::size_t>(next - begin);
        }
        return parsed;
    }

    // Calls visit(field) for each, while it returns true.
    template <typename Visit>
    [[gnu::always_inline]] static bool forEachField(json::value &value, Visit visit)
    {
        json::object object;
        if (value.get_object().get(object) != 0)
            return false;
        for (auto result : object) {
            if (result.error() != 0 || !visit(result.value_unsafe()))
                return false;
        }
        return true;
    }

    [[gnu::always_inline]] bool event(json::value &value)
    {
        m_event.present = 0;
        m_event.time = m_event.duration = noTime;
        m_event.members.clear();
        return forEachField(value, [this](json::field &field) __attribute__((always_inline)) {
            constexpr std::size_t longestKey = 16;
            const Field which = fieldAt({field.key().raw(), longestKey});
            std::string_view text;
            switch (which) {
            case Field::Time:
                return time(field.value(), m_event.time);
            case Field::Duration:
                return time(field.value(), m_event.duration);
            case Field::Arguments:
                return arguments(field.value());
            case Field::Id2:
                return id2(field.value());
            case Field::Unknown:
                if (!key(field, text))
                    return false;
                [[fallthrough]];
            default:
                if (!any(field.value(), 1, text))
                    return false;
                if (text.data() != nullptr)
                    m_event.set(which, text);
                return true;
            }
        });
    }

    [[gnu::always_inline]] bool time(json::value &value, Time &time)
    {
        const std::string_view token = withoutTrailingSpace(value.raw_json_token());
        m_event.set(Field::Time, token);
        time = plainTime(token);
        return time != noTime || unusualTime(value, time);
    }

    [[gnu::noinline]] bool unusualTime(json::value value, Time &time)
    {
        constexpr int nanosecondDigits = 3;
        std::string_view text;
        if (!any(value, 1, text))
            return false;
        time = parseScaled(text, nanosecondDigits).value_or(noTime);
        return true;
    }

    [[gnu::always_inline]] static bool isObject(json::value &value) { return *value.raw_json_token().data() == '{'; }

    [[gnu::always_inline]] bool arguments(json::value &value)
    {
        const char *begin = value.raw_json_token().data();
        const char *next = nullptr;
        if (!isObject(value))
            return nested(value, 1);
        const bool isValid = forEachField(value, [this](json::field &field) __attribute__((always_inline)) {
            EventFields::Member &member = m_event.members.emplace_back();
            return key(field, member.key) && any(field.value(), 2, member.text);
        });
        if (!isValid || m_document.current_location().get(next) != 0)
            return false;
        if (!m_event.members.empty())
            m_event.set(Field::Arguments, withoutTrailingSpace({begin, next}));
        return true;
    }

    [[gnu::noinline]] bool id2(json::value value)
    {
        if (!isObject(value))
            return nested(value, 1);
        return forEachField(value, [this](json::field &field) {
            std::string_view name;
            std::string_view text;
            if (!key(field, name) || !any(field.value(), 2, text))
                return false;
            if (text.data() != nullptr && (name == "local" || name == "global"))
                m_event.set(name == "local" ? Field::LocalId : Field::Id, text);
            return true;
        });
    }

    [[gnu::always_inline]] bool key(json::field &field, std::string_view &text)
    {
        const char *end = field.value().raw_json_token().data() - 1;
        while (*end != '"')
            --end;
        text = {field.key().raw(), end};
        return !hasEscape(text) || field.unescaped_key().get(text) == 0;
    }

    // Checks a value that has `depth` objects and arrays around it. Leaves `text` null for null, objects and arrays.
    [[gnu::always_inline]] bool any(json::value &value, int depth, std::string_view &text)
    {
        const std::string_view token = withoutTrailingSpace(value.raw_json_token());
        text = {};
        if (token.empty())
            return false;
        if (token.front() == '"') {
            text = {token.data() + 1, token.size() - 2};
            return (hasEscape(text) ? value.get_string().get(text) : value.get_raw_json_string().error()) == 0;
        }
        if (token.front() == '{' || token.front() == '[')
            return depth < limits::nesting && container(value, depth + 1);
        if (token.front() != 'n')
            text = token;
        const bool isCount = skipDigits(token, 0) == token.size() && (token.front() != '0' || token.size() == 1);
        return isCount || isLiteral(token);
    }

    [[gnu::noinline]] bool nested(json::value value, int depth)
    {
        std::string_view unused;
        return any(value, depth, unused);
    }

    [[gnu::noinline]] bool container(json::value value, int depth)
    {
        std::string_view unused;
        if (isObject(value))
            return forEachField(value,
                                [&](json::field &field) { return key(field, unused) && nested(field.value(), depth); });
        json::array array;
        if (value.get_array().get(array) != 0)
            return false;
        for (auto element : array) {
            json::value item;
            if (element.get(item) != 0 || !any(item, depth, unused))
                return false;
        }
        return true;
    }

    // Strings come in order, so one search for a backslash serves all those before it.
    [[gnu::always_inline]] bool hasEscape(std::string_view text)
    {
        const char *end = text.data() + text.size();
        if (end <= m_nextEscape) [[likely]]
            return false;
        const std::string_view rest(text.data(), m_end);
        m_nextEscape = rest.data() + std::min(rest.find('\\'), rest.size());
        return m_nextEscape < end;
    }

    json::parser m_parser;
    json::document m_document;
    EventFields m_event;
    std::vector<char *> m_joins;
    const char *m_end = nullptr;
    const char *m_nextEscape = nullptr;
};

std::string_view EventFields::member(std::string_view key) const
{
    const auto found = std::ranges::find(members, key, &Member::key);
    return found == members.end() ? std::string_view() : found->text;
}

EventParser::EventParser() : m_walker(std::make_unique<Walker>()) {}

EventParser::~EventParser() = default;

std::size_t EventParser::parse(std::span<char> text, absl::FunctionRef<void(const EventFields &)> take)
{
    return m_walker->parse(text, take);
}

} // namespace wideshot::chrome
