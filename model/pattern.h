#pragma once

#include "model/types.h"

#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>

namespace re2 {
class RE2;
}

namespace wideshot {

struct Trace;

struct PatternError : std::runtime_error
{
    using std::runtime_error::runtime_error;
};

// A regular expression in RE2's syntax, matched anywhere in a text. Case is ignored unless it has a capital letter.
// A text that holds the pattern literally matches too, so that a name such as "main(int, char*)" can be pasted in.
class Pattern
{
public:
    // Throws PatternError, which says what is wrong.
    explicit Pattern(std::string_view expression);

    // Safe from any thread.
    [[nodiscard]] bool matches(std::string_view text) const;
    [[nodiscard]] NameSet matchingNames(const Trace &trace) const;

private:
    std::string m_literal;
    std::shared_ptr<const re2::RE2> m_expression;
};

} // namespace wideshot
