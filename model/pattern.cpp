#include "model/pattern.h"

#include "model/text.h"
#include "model/trace.h"

#include <fmt/format.h>
#include <oneapi/tbb/parallel_for.h>
#include <re2/re2.h>

namespace wideshot {

namespace {

// In "\S" or "\D", the capital is syntax.
bool hasCapital(std::string_view expression)
{
    for (std::size_t index = 0; index < expression.size(); index += expression[index] == '\\' ? 2 : 1) {
        if (expression[index] >= 'A' && expression[index] <= 'Z')
            return true;
    }
    return false;
}

} // namespace

Pattern::Pattern(std::string_view expression) : m_literal(expression)
{
    RE2::Options options;
    options.set_log_errors(false);
    options.set_case_sensitive(hasCapital(expression));
    options.set_dot_nl(true);
    m_expression = std::make_shared<const RE2>(m_literal, options);
    // "char**" and "operator++" are bad repetitions, but good parts of a name.
    if (m_expression->error_code() == RE2::ErrorRepeatOp)
        m_expression = std::make_shared<const RE2>(RE2::QuoteMeta(m_literal), options);
    if (!m_expression->ok())
        throw PatternError(fmt::format("not a regular expression: {}", printable(m_expression->error())));
}

bool Pattern::matches(std::string_view text) const
{
    return text.find(m_literal) != std::string_view::npos || RE2::PartialMatch(text, *m_expression);
}

NameSet Pattern::matchingNames(const Trace &trace) const
{
    constexpr std::size_t namesPerTask = 4096;
    std::vector<std::uint8_t> found(trace.names.size());
    tbb::parallel_for(tbb::blocked_range<std::size_t>(0, found.size(), namesPerTask), [&](const auto &names) {
        // Threads that share an expression wait for its cache's lock.
        const Pattern own = names.size() == found.size() ? *this : Pattern(m_literal);
        for (std::size_t name = names.begin(); name < names.end(); ++name)
            found[name] = own.matches(trace.names[name].text) ? 1 : 0;
    });
    return {found.begin(), found.end()};
}

} // namespace wideshot
