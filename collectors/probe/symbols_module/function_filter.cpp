// SPDX-License-Identifier: MIT
#include "collectors/probe/symbols_module/function_filter.h"

#include <fnmatch.h>

#include <algorithm>
#include <cctype>

namespace wideshot::probe {

namespace {

struct NameParts
{
    std::size_t begin = 0; // after the return type
    std::size_t end = 0;   // before the last template arguments and the parameters
};

NameParts partsOfName(std::string_view name)
{
    constexpr std::string_view unnamed = "(anonymous namespace)::";

    NameParts parts{.end = std::string_view::npos};
    int depth = 0;
    for (std::size_t at = 0; at < name.size(); ++at) {
        const std::string_view rest = name.substr(at);
        if (rest.starts_with(unnamed)) {
            parts.begin += at == parts.begin ? unnamed.size() : 0;
            at += unnamed.size() - 1;
        } else if (rest.starts_with("decltype (")) {
            ++depth;
            at += rest.find('(');
        } else if (depth > 0) {
            depth += (rest[0] == '<' || rest[0] == '(' || rest[0] == '[') -
                     (rest[0] == '>' || rest[0] == ')' || rest[0] == ']');
        } else if (rest.starts_with("operator") && rest.size() > 8 && rest[8] != '_' &&
                   !std::isalnum(static_cast<unsigned char>(rest[8]))) {
            return {parts.begin, name.find('(', at + 9)};
        } else if (rest[0] == '(') {
            return {parts.begin, std::min(parts.end, at)};
        } else if (rest[0] == '<' || rest[0] == '[') {
            ++depth;
            parts.end = std::min(parts.end, at);
        } else if (rest[0] == ' ' || rest[0] == ':') {
            parts = {rest[0] == ' ' ? at + 1 : parts.begin, std::string_view::npos};
        }
    }
    return parts;
}

} // namespace

bool matchesAnyPattern(const std::string &name, std::string_view patterns)
{
    const NameParts parts = partsOfName(name);
    const std::string bare = name.substr(parts.begin, parts.end - parts.begin);
    while (!patterns.empty()) {
        const std::string pattern(patterns.substr(0, patterns.find('\n')));
        patterns.remove_prefix(std::min(pattern.size() + 1, patterns.size()));
        if (pattern == name || pattern == bare || fnmatch(pattern.c_str(), bare.c_str(), 0) == 0 ||
            fnmatch(pattern.c_str(), name.c_str() + parts.begin, 0) == 0)
            return true;
    }
    return false;
}

} // namespace wideshot::probe
