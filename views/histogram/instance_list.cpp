#include "views/histogram/instance_list.h"

#include "model/analysis/charts/chart_tables.h"
#include "model/text.h"
#include "views/common/qt_text.h"
#include "views/panel/controls.h"
#include "views/panel/discard.h"
#include "views/panel/icons.h"
#include "views/table/table_grid.h"

#include <QAction>
#include <QBoxLayout>
#include <QToolButton>

namespace wideshot {

InstanceList::InstanceList(std::shared_ptr<const Trace> trace)
    : m_trace(std::move(trace)), m_heading(new ElidedLabel), m_view(new TableView)
{
    m_view->grid().setAccessibleName(tr("Calls in the chosen bins"));
    m_view->grid().setEmptyText(tr("No call in this range takes that long."));
    setFocusProxy(m_view);
    auto *bar = new QHBoxLayout;
    bar->setContentsMargins(8, 0, 6, 0);
    bar->setSpacing(2);
    bar->addWidget(m_heading, 1);
    const auto addButton = [&](const char *iconName, const QString &text, auto run) {
        auto *action = new QAction(icon(iconName), text, this);
        connect(action, &QAction::triggered, this, run);
        bar->addWidget(toolButton(action));
    };
    addButton("up", tr("Previous Call"), [this] { step(-1); });
    addButton("down", tr("Next Call"), [this] { step(1); });
    auto *layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(0);
    layout->addLayout(bar);
    layout->addWidget(m_view, 1);

    for (const auto went : {&TableView::rowChosen, &TableView::rowActivated})
        connect(m_view, went, this, [this] { chooseRow(*m_view->pager().current()); });
}

void InstanceList::setSubject(std::shared_ptr<const Trace> trace, bool keepsPlace, Subject subject)
{
    if (subject == m_subject)
        return;
    m_trace = std::move(trace);
    m_subject = std::move(subject);
    m_row.reset();
    m_mustStep = false;
    discard(std::exchange(m_instances, nullptr));
    m_job.start(
        [trace = m_trace, wanted = *m_subject](const std::stop_token &stop) {
            return std::make_shared<const std::vector<Instance>>(
                instancesOf(*trace, wanted.scope, nameSetOf(*trace, {&wanted.name, 1}), wanted.durations, stop));
        },
        [this, keepsPlace](std::shared_ptr<const std::vector<Instance>> instances) {
            m_instances = std::move(instances);
            m_heading->setFullText(
                tr("%1 of %2").arg(plainText(formatCountOf(m_instances->size(), "call")), m_subject->durationText));
            const bool steps = std::exchange(m_mustStep, false) && !m_instances->empty();
            if (!keepsPlace)
                m_view->pager().scrollTo(0);
            m_view->pager().setContent({instanceTable(m_trace, m_instances), "duration_s", true,
                                        steps ? std::optional<std::uint64_t>(0) : std::nullopt, keepsPlace});
            if (steps)
                chooseRow(0);
        });
}

void InstanceList::step(int direction)
{
    m_mustStep = !m_instances;
    if (!m_instances || m_instances->empty())
        return;
    const std::uint64_t count = m_instances->size();
    const std::uint64_t row = m_row ? (*m_row + count + direction) % count : 0;
    m_view->pager().setCurrent(row);
    chooseRow(row);
}

void InstanceList::chooseRow(std::uint64_t row)
{
    if (!m_instances || row >= m_instances->size())
        return;
    m_row = row;
    const Instance &instance = (*m_instances)[row];
    Q_EMIT instanceChosen(stateOfEvent(*m_trace, instance.stack, instance.enter));
}

} // namespace wideshot
