#pragma once

#include "model/analysis/charts/histogram.h"
#include "views/common/latest_job.h"
#include "views/table/table_view.h"

#include <QWidget>

namespace wideshot {

class ElidedLabel;

// The states in some bins of a histogram, the longest first.
class InstanceList : public QWidget
{
    Q_OBJECT

public:
    struct Subject
    {
        Scope scope;
        NameId name = 0;
        ValueRange durations;
        QString durationText;

        bool operator==(const Subject &) const = default;
    };

    explicit InstanceList(std::shared_ptr<const Trace> trace);

    void setSubject(std::shared_ptr<const Trace> trace, bool keepsPlace, Subject subject);
    // That of the listed states.
    [[nodiscard]] const std::shared_ptr<const Trace> &trace() const { return m_trace; }
    // Goes to the next or the previous one, and at first to the longest, as soon as the list is there.
    void step(int direction);

    [[nodiscard]] TableView &view() const { return *m_view; }
    [[nodiscard]] bool isBusy() const { return m_job.isRunning() || m_view->pager().isBusy(); }

Q_SIGNALS:
    void instanceChosen(const wideshot::State &state);

private:
    void chooseRow(std::uint64_t row);

    std::shared_ptr<const Trace> m_trace;
    std::optional<Subject> m_subject;
    std::shared_ptr<const std::vector<Instance>> m_instances; // null until they are found
    std::optional<std::uint64_t> m_row;
    bool m_mustStep = false;
    ElidedLabel *m_heading;
    TableView *m_view;
    LatestJob m_job;
};

} // namespace wideshot
