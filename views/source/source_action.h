#pragma once

#include "model/analysis/source_place.h"
#include "views/common/view_state.h"

#include <QAction>

#include <functional>

// How a view asks for the source of what it shows.
namespace wideshot {

struct SourceRequest
{
    std::shared_ptr<const Trace> trace;
    // Runs on a worker, so it must own what it uses. Empty while nothing is chosen.
    std::function<SourceSubject(const std::stop_token &)> subject;
};

// Answers the requests of all the widgets in the window whose child it is.
class SourceReceiver : public QObject
{
    Q_OBJECT

public:
    using QObject::QObject;

    virtual void open(const SourceRequest &request) = 0;
};

void requestSource(const QWidget &asker, const SourceRequest &request);

// The entry of a view's menu. The window's own entry, which has the key, looks for the view's.
class SourceAction : public QAction
{
    Q_OBJECT

public:
    SourceAction(QWidget *view, std::function<SourceRequest()> request);

    [[nodiscard]] QWidget &view() const { return m_view; }
    [[nodiscard]] SourceRequest request() const { return m_request(); }

private:
    QWidget &m_view;
    std::function<SourceRequest()> m_request;
};

// Of a state, an instant, or the call that sent a message.
[[nodiscard]] SourceSubject sourceSubjectOf(const Trace &trace, const Selection &selection);
[[nodiscard]] SourceRequest selectedSource(const ViewState &state);
// For a row or a frame that sums many states. Where its name has no place, the one that `longest` finds stands for all.
[[nodiscard]] SourceRequest summedSource(std::shared_ptr<const Trace> trace, SourceSubject sum,
                                         std::function<Selection(const std::stop_token &)> longest);

} // namespace wideshot
