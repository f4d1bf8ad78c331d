#include "model/message_scope.h"

#include "model/messages.h"

namespace wideshot {

MessageScope::MessageScope(const Trace &trace, const Scope &scope, const NameSet *names)
    : m_trace(trace), m_range(scope.range), m_isInScope(trace.lanes.size()), m_names(names)
{
    for (const LaneId lane : scope.lanes)
        m_isInScope[lane] = true;
}

bool MessageScope::isNamed(LaneId from, std::size_t position) const
{
    const NameSet &names = *m_names;
    const Message sent = message(m_trace, from, position);
    const auto hasName = [&](const std::optional<State> &state) { return state && names[state->name]; };
    return (sent.detail.name && names[*sent.detail.name]) || hasName(sendingState(m_trace, sent)) ||
           hasName(receivingState(m_trace, sent));
}

} // namespace wideshot
