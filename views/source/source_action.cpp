#include "views/source/source_action.h"

#include <QWidget>

namespace wideshot {

void requestSource(const QWidget &asker, const SourceRequest &request)
{
    // A floating panel is a window of its own.
    const QWidget *top = &asker;
    while (top->parentWidget() != nullptr)
        top = top->parentWidget();
    if (auto *receiver = top->findChild<SourceReceiver *>(QString(), Qt::FindDirectChildrenOnly))
        receiver->open(request);
}

SourceAction::SourceAction(QWidget *view, std::function<SourceRequest()> request)
    : QAction(tr("Open Source i&n Editor"), view), m_view(*view), m_request(std::move(request))
{
    // Only to show the key: the widgets that list this action never have the focus themselves.
    setShortcut(Qt::CTRL | Qt::Key_U);
    setShortcutContext(Qt::WidgetShortcut);
    connect(this, &QAction::triggered, this, [this] { requestSource(m_view, m_request()); });
}

SourceSubject sourceSubjectOf(const Trace &trace, const Selection &selection)
{
    if (const auto *state = std::get_if<State>(&selection))
        return {.state = *state};
    if (const auto *sent = std::get_if<Message>(&selection))
        return {.state = sendingState(trace, *sent)};
    if (const auto *instant = std::get_if<InstantRef>(&selection)) {
        const Instants &instants = trace.lanes[instant->lane].instants;
        return {.name = static_cast<NameId>(instants.names[instant->position]),
                .arguments = static_cast<ArgumentsId>(instants.arguments[instant->position])};
    }
    return {};
}

SourceRequest selectedSource(const ViewState &state)
{
    if (std::holds_alternative<std::monostate>(state.selection) || std::holds_alternative<Scope>(state.selection))
        return {};
    return {state.trace, [trace = state.trace, selection = state.selection](const std::stop_token &) {
                return sourceSubjectOf(*trace, selection);
            }};
}

SourceRequest summedSource(std::shared_ptr<const Trace> trace, SourceSubject sum,
                           std::function<Selection(const std::stop_token &)> longest)
{
    auto subject = [trace, sum = std::move(sum), longest = std::move(longest)](const std::stop_token &stop) {
        SourceSubject whole = sum;
        if (trace->stateCount > 0 && !sourcePlaceOf(*trace, {sum.file, sum.line, sum.name}))
            whole.state = sourceSubjectOf(*trace, longest(stop)).state;
        return whole;
    };
    return {std::move(trace), std::move(subject)};
}

} // namespace wideshot
