#pragma once

#include "model/analysis/breakdown/breakdown_tables.h"
#include "views/breakdown/scoped_breakdown.h"
#include "views/panel/table_panel.h"

namespace wideshot {

// Of one interval: by Interval, its main characteristics. Without rows if none is chosen. Throws Cancelled.
[[nodiscard]] std::shared_ptr<const Table> tableOfInterval(const ChosenInterval &chosen, BreakdownBy by,
                                                           const std::stop_token &stop);

// One of the tables of the chosen interval.
class IntervalTables : public TablePanel
{
    Q_OBJECT

public:
    explicit IntervalTables(Viewport &viewport);

    void setChosen(const ChosenInterval &chosen);
    void setKind(BreakdownBy by);
    void showIdealTime();
    // Goes to its first row, in the tables that have rows by processor.
    void seekLane(LaneId lane);

Q_SIGNALS:
    void laneChosen(wideshot::LaneId lane, bool isActivated);

protected:
    [[nodiscard]] Query query(const Scope &scope) override;
    [[nodiscard]] QString captionOf(const Scope &scope) const override;
    [[nodiscard]] QString emptyReason() const override;
    [[nodiscard]] bool canLead(const TableRow &row) const override;
    void lead(const TableRow &row, Lead how) override;

private:
    ChosenInterval m_chosen;
    BreakdownBy m_by = BreakdownBy::Interval;
};

} // namespace wideshot
